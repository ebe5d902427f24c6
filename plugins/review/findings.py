"""What every lens reports in the same way, and all that the parent reads of a lens's result."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from protoagent.sdk import Model, counted, mask_credentials, omitted_if_empty, one_line, shorten

Severity = Literal["high", "medium", "low"]
Verdict = Literal["pass", "pass_with_findings", "fail"]
Depth = Literal["quick", "standard", "deep"]

SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")

DOCS, HEALTH, SECURITY = "docs-currency-review", "repo-code-health-review", "release-security-audit"
REFERRALS = "referrals"
LENS_SCHEMAS = {
    DOCS: "preloop.review.docscurrency/v1",
    HEALTH: "preloop.review.codehealth/v1",
    SECURITY: "preloop.cra.releaseaudit/v1",
}

DISCLAIMER = (
    "This is an automated review of what the repository shows. It is not a certification, and not legal advice."
)


def _quoting(limit: int) -> AfterValidator:
    """Masking comes first, since a credential that is cut short is no longer recognised."""
    return AfterValidator(lambda text: shorten(one_line(mask_credentials(text)), limit) if text else text)


class Finding(Model):
    """Its words may quote the repository, so they are masked here. Give them whole."""

    id: str
    """The same from run to run, and when its line moves. It holds the file's repository-relative path."""
    severity: Severity
    title: Annotated[str, _quoting(250)]
    """One line that says what is wrong, fit to be the title of an issue."""
    evidence: str
    """A repository-relative `path:line`."""
    detail: Annotated[str, _quoting(2000)] = omitted_if_empty(default="")
    recommendation: Annotated[str, _quoting(2000)] = omitted_if_empty(default="")
    by_model: bool = omitted_if_empty(default=False)


class Referral(Finding):
    """A secret or a weak workflow, from the check of the whole repository. It has a pointer, and never a value."""

    project: str | None = None
    """The innermost project that holds its file."""

    @property
    def is_urgent(self) -> bool:
        """A credential outside tests, or a workflow that is open to attack."""
        return self.severity == "high" or (self.severity == "medium" and self.id.startswith("security:secret:"))

    @property
    def advice(self) -> str:
        """The title without its file, and so the same for all that need the same mend."""
        return self.title.replace(f" in {self.evidence.rpartition(':')[0]}", "", 1)


class Referrals(Model):
    findings: list[Referral] = []
    """The urgent ones first."""
    counts: dict[Severity, int] = {}
    urgent: int = 0
    files_searched: int = 0
    workflows_audited: int = 0
    waived: int = 0
    unchecked: list[str] = []
    failure: str = ""
    """Why the check did not run to its end."""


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
    checked_nothing: str = ""
    """Why the lens found nothing to check. The spec still calls that a pass, and people must not read it as one."""
    counts: dict[str, object] = {}


def lens_words(verdict: Verdict, findings: int, unchecked: int, checked_nothing: bool) -> str:
    """How one lens left one project."""
    if verdict == "fail":
        return "fail"
    if findings:
        return counted(findings, "finding") + ", partly checked" * bool(unchecked)
    return "nothing checked" if checked_nothing else "pass" if verdict == "pass" else "partly checked"
