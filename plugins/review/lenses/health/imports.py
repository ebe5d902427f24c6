"""Relative imports in JavaScript and TypeScript that lead to no file."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath, splitext

from .. import foreign
from .code import Code, HealthFinding
from .kinds import SCRIPTS, language_of
from .patterns import matches_in_code

_IMPORT = r"""\b(?:from +|import +|(?:require|import)\( *(?=[^()+\n]*\)))['"](\.\.?/[\w./@-]*[\w@-])['"]"""
_MADE_BY_A_BUILD = re.compile(
    r"(^|/)(\.\w+|lib|pkg|gen|types)/|(env|config|secrets?|credentials|exports|version)\b", re.I
)


def broken_imports(code: Code) -> Iterator[HealthFinding]:
    sources = [it for it in code.in_languages(SCRIPTS) if not re.search(r"(^|/)templates?/", it.name)]
    if not sources:
        return
    known = {form for path in code.tracked for form in _forms(path)}
    by_lower = {it.lower(): it for it in sorted(known)}
    notes = "\n".join([*code.outside, *(it.text for it in code.texts.values() if not language_of(it.name))])
    for source in sources:
        for found in re.finditer(_IMPORT, source.text):
            target = normpath(join(dirname(source.path), found[1]))
            if not known.isdisjoint([target, splitext(target)[0]]) or target == ".":
                continue
            other_case = by_lower.get(target.lower())
            if not other_case and _is_made_later(target, found[1], notes, code.tracked):
                continue
            guarded = re.search(r"\btry\s*\{[^}]*$", source.text[max(found.start() - 300, 0) : found.start()])
            if guarded or all(it.start() != found.start() for it in matches_in_code(_IMPORT, source)):
                continue
            problem = "differs from the file's name in letter case" if other_case else "is not in the repository"
            yield source.finding(
                "correctness",
                "broken-import",
                "medium",
                source.line_at(found.start()),
                f"Fix the import of {found[1]} in {source.path}, which {problem}",
                f"Spell it as in {other_case}, or it fails on Linux."
                if other_case
                else "Add the file or mend the path.",
                subject=found[1],
            )


def _forms(path: str) -> set[str]:
    """What an import may call the file: with or without its suffixes, or by its folder."""
    folder, name = dirname(path), basename(path)
    forms = {path, splitext(path)[0], splitext(splitext(path)[0])[0]}
    return forms | {folder} if name.startswith("index.") or name == "package.json" else forms


def _is_made_later(target: str, written: str, notes: str, tracked: frozenset[str]) -> bool:
    """By a build or by the reader, as an ignore file, a script or the docs will say; or it is in a submodule."""
    parts = [part for part in written.split("/") if part.strip(".")]
    above = [target[: found.start()] for found in re.finditer("/|$", target)]
    return bool(
        target.startswith("..")
        or target.endswith(".json")  # Keys and local settings, which the reader makes.
        or foreign.by_name(f"{'/'.join(parts)}/")
        or foreign.by_name(f"{basename(target)}.js")
        or _MADE_BY_A_BUILD.search("/".join(parts))
        or not tracked.isdisjoint(above)
        or any(
            re.search(rf"(^|[\s/'\"`]){re.escape(splitext(part)[0])}([./]\S*)?['\"`]?$", notes, re.M) for part in parts
        )
        or (parts and f"{splitext(parts[-1])[0]}." in notes)
    )
