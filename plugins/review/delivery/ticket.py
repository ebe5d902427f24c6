"""One follow-up as a unit of work that can be picked up without following a link. Others' text stays text."""

import re
from dataclasses import dataclass

from protoagent.sdk import digest, fenced, one_line, printable, shorten

from ..estate.repository import identity
from ..findings import Finding
from ..markdown import code, text
from ..reports.cover import LENS_NAMES
from ..result import FollowUp

MAX_TITLE_BYTES = 500
MAX_QUOTE = 4000

_SBOM_ADVICE = (
    "The project has no SBOM, so its dependencies could not be checked. Make its build generate one, in CycloneDX or "
    "SPDX, and commit it in the project's folder (as bom.json, for example)."
)


@dataclass(frozen=True)
class Ticket:
    follow_up: FollowUp
    finding: Finding | None
    """None for a missing SBOM, which no lens reports."""
    repository: str
    """As people know it: its URL, or its folder's name."""
    repository_identity: str
    commit: str | None
    approved_by: str | None
    note: str

    @property
    def title(self) -> str:
        whole = shorten(one_line(self.follow_up.full_title), 250)
        return whole.encode()[:MAX_TITLE_BYTES].decode(errors="ignore")

    @property
    def spec(self) -> str:
        it, finding = self.follow_up, self.finding
        facts = {
            "Priority": it.severity,
            "Project": code(it.project),
            "Evidence": code(it.evidence),
            "Repository": code(self.repository),
            "Repository id": code(self._repository_id),
            "Commit reviewed": code(self.commit or "") or "none",
            "Approved by": code(self.approved_by or "") or "not recorded",
            "Execution": code(it.child_execution_id or "") or "none",
            "Follow-up id": code(it.id),
        }
        parts = [
            f"A portfolio review of {self._lens} found: {text(it.title)}",
            "\n".join(f"- {name}: {value}" for name, value in facts.items()),
            "## The same is needed at\n\n" + "\n".join(f"- {code(at)}" for at in it.also_at) if it.also_at else "",
            _quoted("What the review saw", finding.detail) if finding else "",
            _quoted("What to do", finding.recommendation) if finding else f"## What to do\n\n{_SBOM_ADVICE}",
            _quoted("The approver's note", self.note),
        ]
        return "\n\n".join(filter(None, parts))

    @property
    def done_when(self) -> str:
        it = self.follow_up
        if self.finding:
            mended = f"This is no longer true at {code(it.evidence)} (the line may have moved): {text(it.title)}"
            mended += "\n- Nor is it true at any of the other places listed above." * bool(it.also_at)
            again = f"The next review of {self._lens} in {code(it.project)} reports {code(self.finding.id)} resolved."
        else:
            mended = f"The build of {code(it.project)} generates an SBOM, and the project's folder holds it."
            again = f"The next review can check the {self._lens} of {code(it.project)}."
        return f"- {mended}\n- {again}\n- The project's existing checks still pass, and nothing unrelated is changed."

    @property
    def body(self) -> str:
        return f"{self.spec}\n\n## Done when\n\n{self.done_when}\n"

    def is_for_the_repository_in(self, spec: str) -> bool:
        """Whether a spec that was filed earlier is of the same repository. Not all have the line with its id."""
        if filed_id := _fact("Repository id", spec):
            return filed_id == self._repository_id
        return identity(_fact("Repository", spec)) == identity(one_line(self.repository))

    @property
    def _repository_id(self) -> str:
        return digest(self.repository_identity)[:12]

    @property
    def _lens(self) -> str:
        return LENS_NAMES[self.follow_up.lens]


def _fact(name: str, spec: str) -> str:
    found = re.search(rf"^- {name}: (`+) ?(.+?) ?\1\s*$", spec, re.MULTILINE)
    return found[2] if found else ""


def _quoted(heading: str, words: str) -> str:
    shown = shorten(printable("\n".join(words.splitlines()), keep="\n\t"), MAX_QUOTE)
    return f"## {heading}\n\n{fenced(shown)}" if shown.strip() else ""
