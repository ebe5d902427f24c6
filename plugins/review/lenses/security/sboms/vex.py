"""VEX statements: which of them speaks of an advisory in a component, and whether it clears it."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from univers.version_range import VersionRange

from ..nodes import Node, Unreadable, decode, read_json
from ..osv.packages import package_of
from .reading import NotAnSbom, read_sbom
from .sbom import Component, Sbom, Statement, Target


def read_vex(path: str, data: bytes) -> list[Statement]:
    """A document of its own: OpenVEX, CycloneDX or SPDX 3."""
    with suppress(NotAnSbom):
        return read_sbom(path, data).statements
    root = read_json(decode(data))
    if not (isinstance(root, Node) and isinstance(root.get("statements"), list)):
        raise Unreadable("is not OpenVEX, CycloneDX or SPDX 3")
    return [_openvex(path, it, root.text("timestamp")) for it in root.nodes("statements")]


def _openvex(path: str, node: Node, issued: str) -> Statement:
    vulnerability = node.node("vulnerability")
    names = [*node.texts("vulnerability"), *vulnerability.texts("name"), *vulnerability.texts("aliases")]
    refs = node.texts("subcomponents") or node.texts("products")
    for product in node.nodes("products"):
        parts = product.nodes("subcomponents") or [product]
        refs += [it.node("identifiers").text("purl") or it.text("@id") for it in parts]
    return Statement(
        names=frozenset(it.upper() for it in names),
        targets=tuple(Target(it) for it in refs),
        status=node.text("status").lower(),
        justification=node.text("justification") or node.text("impact_statement"),
        evidence=f"{path}:{vulnerability.line if vulnerability else node.line}",
        time=node.text("last_updated") or node.text("timestamp") or issued,
    )


def statement_on(
    names: set[str], component: Component, sbom: Sbom, statements: Sequence[Statement]
) -> Statement | None:
    """The latest. Of two as recent, the one that does not clear it."""
    if not (named := [it for it in statements if it.names & names]):
        return None
    candidates = [component, *(it for it in sbom.components if it.is_subject)]
    about = [it for it in named if any(_is(target, one) for target in it.targets for one in candidates)]
    return max(about, key=lambda it: (_time(it.time), not clears(it)), default=None)


def clears(statement: Statement) -> bool:
    if statement.status == "not_affected":
        return bool(statement.justification)
    return statement.status in ("fixed", "false_positive")


def _is(target: Target, component: Component) -> bool:
    if target.versions and not any(_holds(it, component.version) for it in target.versions):
        return False
    if target.ref in component.refs:
        return True
    named, own = package_of(target.ref, component.name), component.package
    return bool(named and own and (named.type, named.key) == (own.type, own.key) and named.version in ("", own.version))


def _holds(versions: str, version: str) -> bool:
    if not versions.startswith("vers:"):
        return versions == version
    with suppress(ValueError, TypeError):
        parsed = VersionRange.from_string(versions)  # type: ignore[no-untyped-call]
        return parsed.version_class(version) in parsed
    return False


def _time(text: str) -> datetime:
    with suppress(ValueError):
        time = datetime.fromisoformat(text)
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    return datetime.min.replace(tzinfo=UTC)
