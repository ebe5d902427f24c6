"""A statement in the docs that the code can bear out or contradict."""

import re
from dataclasses import dataclass
from typing import Literal

from protoagent.sdk import Model, digest, mask_credentials, one_line, shorten

from ...findings import Finding, Severity

ClaimType = Literal["command", "entry_point", "service", "dependency", "env_var", "link"]
Status = Literal["holds", "drifted", "not_checkable"]

SEVERITY_IF_ABSENT: dict[ClaimType, Severity] = {
    "command": "high",
    "entry_point": "high",
    "service": "medium",
    "dependency": "medium",
    "env_var": "medium",
    "link": "medium",
}


class Search(Model):
    pattern: str
    scope: str
    matches: list[str]


class Claim(Model):
    id: str
    type: ClaimType
    claim: str
    doc: str
    """The `path:line` that makes it."""
    status: Status
    code_shows: str
    evidence: str | None
    """Where the code shows that."""
    search: Search
    severity: Severity | None = None
    reason: str | None = None

    def as_finding(self) -> Finding:
        assert self.severity
        name = self.doc.rpartition(":")[0].rpartition("/")[2]
        verb = "links to" if self.type == "link" else "says"
        return Finding(
            id=self.id,
            severity=self.severity,
            title=f'{name} {verb} "{shorten(self.claim, 80)}", but {self.code_shows}',
            evidence=self.doc,
            detail=self.reason or "",
            recommendation="Correct the link, or remove it."
            if self.type == "link"
            else "Correct the docs or the code.",
        )


@dataclass(frozen=True)
class Statement:
    """A claim before it is judged. Its `words` name it, so they leave out arguments, values and line numbers."""

    type: ClaimType
    words: str
    path: str
    line: int
    pattern: str
    scope: str

    def holds(self, evidence: str) -> Claim:
        return self._claim("holds", "it is there", evidence, [evidence])

    def drifted(self, shows: str, evidence: str | None = None, reason: str = "", *, minor: bool = False) -> Claim:
        severity = "low" if minor else SEVERITY_IF_ABSENT[self.type]
        claim = self._claim("drifted", shows, evidence, [])
        return claim.model_copy(update={"severity": severity, "reason": mask_credentials(reason) or None})

    def not_checkable(self, reason: str) -> Claim:
        return self._claim("not_checkable", "unknown", None, []).model_copy(update={"reason": mask_credentials(reason)})

    def _claim(self, status: Status, shows: str, evidence: str | None, matches: list[str]) -> Claim:
        words = mask_credentials(self.words)
        slug = re.sub(r"[^a-z0-9]+", "-", words.lower()).strip("-")[:60]
        return Claim(
            id=f"docs:{self.type}:{self.path}:{slug}-{digest(words)[:6]}",
            type=self.type,
            claim=one_line(words),
            doc=f"{self.path}:{self.line}",
            status=status,
            code_shows=one_line(mask_credentials(shows)),
            evidence=evidence,
            search=Search(pattern=mask_credentials(self.pattern), scope=self.scope or ".", matches=matches),
        )
