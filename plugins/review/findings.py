"""What every lens reports in the same way, and all that the parent reads of a lens's result."""

from typing import Literal

from pydantic import Field

from protoagent.sdk import Model, omitted_if_empty

Severity = Literal["high", "medium", "low"]
Verdict = Literal["pass", "pass_with_findings", "fail"]
Depth = Literal["quick", "standard", "deep"]

SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")

DOCS, HEALTH, SECURITY = "docs-currency-review", "repo-code-health-review", "release-security-audit"
LENS_SCHEMAS = {
    DOCS: "preloop.review.docscurrency/v1",
    HEALTH: "preloop.review.codehealth/v1",
    SECURITY: "preloop.cra.releaseaudit/v1",
}

DISCLAIMER = (
    "This is an automated review of what the repository shows. It is not a certification, and not legal advice."
)


class Finding(Model):
    id: str
    """The same from run to run, and when its line moves. It holds the file's repository-relative path."""
    severity: Severity
    title: str
    """One line that says what is wrong, fit to be the title of an issue."""
    evidence: str
    """A repository-relative `path:line`."""
    detail: str = omitted_if_empty(default="")
    recommendation: str = omitted_if_empty(default="")
    by_model: bool = omitted_if_empty(default=False)


class Check(Model):
    name: str
    passed: bool
    skipped: bool = False
    details: str


class Assessment(Model):
    topic: str
    judgment: str


class LensReport(Model):
    """The keys of a lens's envelope that the parent relies on. An envelope has many more."""

    schema_id: str = Field(alias="schema")
    verdict: Verdict
    findings: list[Finding]
    """Every open finding, the most worth doing first."""
    unchecked: list[str] = []
    """What the lens could not check, a sentence each, for the report's cover."""
    counts: dict[str, object] = {}
