"""What the analysers are given, and what they give back."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from protoagent.sdk import digest, mask_credentials, redact, shorten

from ...findings import Finding, Severity
from .kinds import is_test, language_of

Category = Literal["correctness", "quality", "performance", "dead_code", "test_shape", "ownership"]

SNIPPET_LINES = 3


class HealthFinding(Finding):
    category: Category
    rule: str
    snippet: str = ""
    churn: int = 0
    """How many commits changed the file."""
    weight: float = 1
    """Its size within its rule, such as a function's complexity over the limit. It only orders findings."""


@dataclass(frozen=True)
class Source:
    path: str
    """Relative to the repository."""
    name: str
    """Relative to the project."""
    text: str
    churn: int = 0
    whole: bool = True
    """False when `text` is only the start of a long file."""

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def size(self) -> int:
        return sum(1 for line in self.lines if line.strip())

    @property
    def language(self) -> str:
        return language_of(self.name) or ""

    @property
    def is_test(self) -> bool:
        return is_test(self.name)

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def finding(
        self,
        category: Category,
        rule: str,
        severity: Severity,
        line: int,
        title: str,
        recommendation: str,
        *,
        subject: str | None = None,
        detail: str = "",
        weight: float = 1,
    ) -> HealthFinding:
        """`subject` tells it from the rule's other findings in this file. By default that is the line's text."""
        line = min(max(line, 1), len(self.lines))
        if subject is None:
            subject = digest(*self.lines[line - 1].split())[:8]
        slug = re.sub(r"[^\w.@/]+", "-", f"{rule} {mask_credentials(subject)[:80]}").strip("-")
        shown = mask_credentials(redact("\n".join(self.lines[line - 1 : line - 1 + SNIPPET_LINES]))).split("\n")
        return HealthFinding(
            id=f"health:{category}:{self.path}:{slug}",
            severity=severity,
            title=title,
            evidence=f"{self.path}:{line}",
            detail=detail,
            recommendation=recommendation,
            category=category,
            rule=rule,
            snippet="\n".join(shorten(it.rstrip(), 160) for it in shown).rstrip(),
            churn=self.churn,
            weight=round(weight, 2),
        )


@dataclass(frozen=True)
class Gap:
    """Something that was not checked, and so is not passed."""

    category: Category
    reason: str
    paths: tuple[str, ...] = ()
    """The files that it concerns. None named means the whole project."""
    lapse: bool = False
    """Another run may have made this check, so an earlier finding of it cannot be called resolved."""


Outcome = HealthFinding | Gap


@dataclass
class Code:
    label: str
    """The project, as a title names it."""
    opened: list[Source]
    """The project's own code that fits the budget. Nothing else is judged."""
    texts: Mapping[str, Source]
    """Every text file of the project's, by its name. They are searched for mentions."""
    own: list[Source]
    """All of the project's own code, within the budget or not."""
    manifests: list[Source]
    tracked: frozenset[str]
    """Every path in the repository."""
    matches_outside: Callable[[str], bool]
    """Whether code elsewhere in the repository matches a POSIX extended regular expression."""
    nearest_npm_lock: Callable[[str], str]
    """The text of the lock file in a folder or above it; empty if there is none."""
    settings: list[Source] = field(default_factory=list)
    """The project's text that programs read and that is not code: manifests, lock files, CI, templates and the like."""
    outside: list[str] = field(default_factory=list)
    """The text of CI, compose and ignore files above the project."""
    tested_next_door: bool = False
    """The project's tests are in a folder beside it."""
    unsearched: list[str] = field(default_factory=list)
    """Code that could not be read, and so might mention anything."""

    def in_languages(self, languages: Iterable[str]) -> list[Source]:
        wanted = set(languages)
        return [it for it in self.opened if it.language in wanted]


def numbered(findings: Iterable[HealthFinding]) -> list[HealthFinding]:
    """Findings that share an id are told apart by their order in the file."""
    seen: Counter[str] = Counter()
    unique = []
    for finding in sorted(findings, key=lambda it: int(it.evidence.rpartition(":")[2])):
        seen[finding.id] += 1
        suffix = f"-{seen[finding.id]}" if seen[finding.id] > 1 else ""
        unique.append(finding.model_copy(update={"id": finding.id + suffix}))
    return unique
