"""Licences that are missing, denied, or that bind whoever ships the component."""

import re
from collections.abc import Callable, Iterator, Sequence

from protoagent.sdk import counted, listed

from ....findings import Finding
from ..ids import finding
from ..osv.packages import SYSTEM_TYPES
from .sbom import Component, Sbom

_BINDING = re.compile(r"(A?GPL|SSPL|BUSL|Elastic|CC-BY-NC|PolyForm)(?![a-uw-z])", re.IGNORECASE)
_COPYLEFT_TEXT = re.compile(r"\s*GNU (AFFERO )?GENERAL PUBLIC LICENSE", re.IGNORECASE)


def forces(expression: str, is_bad: Callable[[str], bool]) -> bool:
    """Whether every choice that an SPDX expression offers includes a bad licence. AND binds tighter than OR."""
    levels = [[False]]
    for token in map(str.strip, re.split(r"([()]|\s(?:AND|OR)\s)", expression.replace("/", " OR "), flags=re.I)):
        if token == "(":
            levels.append([False])
        elif token == ")" and levels[1:]:
            inner = all(levels.pop())
            levels[-1][-1] |= inner
        elif token.upper() == "OR":
            levels[-1].append(False)
        elif token and token.upper() != "AND":
            levels[-1][-1] |= is_bad(token)
    return any(map(all, levels))


def _binds(licence: str) -> bool:
    return bool(_BINDING.match(licence)) and not re.search(r"with|exception|\bCPE\b", licence, re.IGNORECASE)


def licence_findings(sbom: Sbom, denied: Sequence[str], own_licence: str) -> Iterator[Finding]:
    """`own_licence` is the text of the project's. System packages are programs beside the project, not parts of it."""
    shipped = [it for it in sbom.dependencies if it.is_shipped]
    libraries = [it for it in shipped if it.package and it.package.type not in (*SYSTEM_TYPES, "github")]
    starts = tuple(it.lower() for it in denied)
    refused = _forced(shipped, lambda licence: licence.lower().startswith(starts))
    if refused:
        title = f"Replace {_named(refused)} in {sbom.path}: the licence is on the denied list"
        yield finding("licence", sbom.path, refused[0].line, "denied", "high", title, detail=_detail(refused))
    is_copyleft = _COPYLEFT_TEXT.match(own_licence) or _forced([it for it in sbom.components if it.is_subject], _binds)
    if not is_copyleft and (bound := [it for it in _forced(libraries, _binds) if it not in refused]):
        title = f"Check that the copyleft or restricted licence of {_named(bound)} suits this release"
        yield finding("licence", sbom.path, bound[0].line, "restricted", "low", title, detail=_detail(bound))
    if bare := [it for it in libraries if not it.licences]:
        title = f"Record licences in {sbom.path}: none is given for {counted(len(bare), 'component')}"
        detail = f"{listed(sorted(it.label for it in bare), 10)}."
        yield finding("licence", sbom.path, bare[0].line, "missing", "low", title, detail=detail)


def _forced(components: Sequence[Component], is_bad: Callable[[str], bool]) -> list[Component]:
    """Several entries usually mean a choice, so one that is acceptable is enough."""
    return [it for it in components if it.licences and all(forces(one, is_bad) for one in it.licences)]


def _named(components: Sequence[Component]) -> str:
    return listed(sorted({it.name for it in components}), 3)


def _detail(components: Sequence[Component]) -> str:
    return f"{listed(sorted(f'{it.label} ({it.licences[0][:60]})' for it in components), 20)}."
