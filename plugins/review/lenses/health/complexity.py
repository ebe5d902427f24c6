"""Complex functions and copied blocks, as lizard measures them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import splitext
from typing import Any

import lizard
from lizard_ext.lizardduplicate import LizardExtension

from protoagent.sdk import digest, listed

from .code import Code, Gap, HealthFinding, Outcome, Source

MAX_COMPLEXITY = 15
SEVERE_COMPLEXITY = 30
HOT_COMMITS = 10
MIN_COPIED_LINES = 15
SEVERE_COPIED_LINES = 60
MIN_SAME_SHARE = 0.8

_READ_AS = {".mts": ".ts", ".cts": ".ts"}
_NOT_LOGIC = re.compile(r"(import|from|using|use|package|#include)\b|//|#|/?\*|\W*$")


@dataclass(frozen=True)
class _Block:
    source: Source
    start: int
    end: int

    @property
    def logic(self) -> list[str]:
        lines = (" ".join(it.split()) for it in self.source.lines[self.start - 1 : self.end])
        return [it for it in lines if not _NOT_LOGIC.match(it)]

    def trimmed(self) -> "_Block":
        """Without the licence and the imports that it may start with."""
        lines = range(self.start, min(self.end, len(self.source.lines)) + 1)
        start = next((n for n in lines if not _NOT_LOGIC.match(self.source.lines[n - 1].strip())), self.start)
        return _Block(self.source, start, self.end)


def complexity_and_copies(code: Code) -> Iterator[Outcome]:
    duplicates = LizardExtension()
    analyzer = lizard.FileAnalyzer(lizard.get_extensions([duplicates]))
    measured: dict[str, Source] = {}
    lacking = defaultdict(list)
    for source in (it for it in code.opened if not it.is_test):
        suffix = splitext(source.name)[1].lower()
        alias = f"{len(measured)}{_READ_AS.get(suffix, suffix)}"
        if lizard.get_reader_for(alias) is None:
            lacking[source.language].append(source.path)
            continue
        info = analyzer.analyze_source_code(alias, source.text)
        if not hasattr(info, "hash_nodes"):  # lizard gives up on deep nesting without raising.
            yield Gap("quality", f"lizard could not parse {source.name}.", (source.path,), lapse=True)
            continue
        measured[alias] = source
        list(duplicates.cross_file_process([info]))
        yield from (_complex(source, it) for it in info.function_list if it.cyclomatic_complexity > MAX_COMPLEXITY)
    for language, paths in lacking.items():
        yield Gap("quality", f"Complexity and duplication were not measured: lizard lacks {language}.", tuple(paths))
    groups = duplicates.get_duplicates()
    copies = _copies([[_Block(measured[it.file_name], it.start_line, it.end_line) for it in g] for g in groups])
    yield from {it.evidence: it for it in reversed(list(copies))}.values()  # The longest copy at each pointer.


def _complex(source: Source, function: Any) -> HealthFinding:
    score, name = function.cyclomatic_complexity, function.name.strip()
    named = bool(name) and "anonymous" not in name and "*global*" not in name
    severe = score >= SEVERE_COMPLEXITY or source.churn >= HOT_COMMITS
    changes = f" The file was changed in {source.churn} commits." if source.churn > 1 else ""
    return source.finding(
        "quality",
        "complexity",
        "medium" if severe else "low",
        function.start_line,
        f"Split {name if named else 'an unnamed function'} in {source.path}, whose complexity is {score}",
        "Move its branches into smaller functions that can be tested alone.",
        subject=name if named else None,
        detail=f"It has {score} paths in {function.nloc} lines; the limit is {MAX_COMPLEXITY}.{changes}",
        weight=score / MAX_COMPLEXITY,
    )


def _copies(groups: list[list[_Block]]) -> Iterator[HealthFinding]:
    """The longest first. A block that is mostly inside one already reported is the same copy."""
    reported: set[tuple[str, int]] = set()

    def places(block: _Block) -> set[tuple[str, int]]:
        return {(block.source.path, line) for line in range(block.start, block.end + 1)}

    for group in sorted(groups, key=lambda it: (it[0].start - it[0].end, -len(it), it[0].source.path, it[0].start)):
        first, *others = sorted((it.trimmed() for it in group), key=lambda it: (it.source.path, it.start))
        if len(set(first.logic)) < MIN_COPIED_LINES:
            continue
        copies = [it for it in others if _same_text(first, it) and len(places(it) & places(first)) <= 1]
        if any(len(places(it) & reported) < len(places(it)) / 2 for it in copies):
            reported.update(*map(places, [first, *copies]))
            yield _copy(first, copies)


def _same_text(first: _Block, other: _Block) -> bool:
    """lizard matches on shape alone, so any two tables of the same length look alike to it."""
    shared = Counter(first.logic) & Counter(other.logic)
    return shared.total() >= MIN_SAME_SHARE * max(len(first.logic), len(other.logic))


def _copy(first: _Block, copies: list[_Block]) -> HealthFinding:
    length, source = first.end - first.start + 1, first.source
    elsewhere = sorted({it.source.path for it in copies} - {source.path})
    where = f"shares with {listed(elsewhere, 1)}" if elsewhere else "repeats"
    places = listed((f"{it.source.path}:{it.start}" for it in copies), 8)
    found = source.finding(
        "quality",
        "duplicate",
        "medium" if len(first.logic) >= SEVERE_COPIED_LINES else "low",
        first.start,
        f"Merge the {length} lines that {source.path} {where}",
        "Keep one copy and call it from each place, so that a fix reaches them all.",
        subject=digest(max(first.logic, key=len))[:8],
        detail=f"The same or nearly the same lines are at {places}.",
        weight=len(first.logic) * len(copies) / (2 * MIN_COPIED_LINES),
    )
    return found.model_copy(update={"churn": max(it.source.churn for it in [first, *copies])})
