"""CycloneDX, from JSON or XML."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from ..nodes import Node
from .sbom import Component, Sbom, Statement, Target

_NOT_SOFTWARE = ("file", "data", "cryptographic-asset")
_TYPES = (
    *("application", "container", "device", "device-driver", "firmware", "framework", "library"),
    *("machine-learning-model", "operating-system", "platform", *_NOT_SOFTWARE),
)
_STATES = {"resolved": "fixed", "resolved_with_pedigree": "fixed", "exploitable": "affected"}


def read_cyclonedx(path: str, root: Node, spec_version: str) -> Sbom:
    sbom, metadata = Sbom(path, "CycloneDX", spec_version), root.node("metadata")
    sbom.require(re.fullmatch(r"1\.\d+", spec_version), root.line, "specVersion is missing or is not 1.x")
    subject = metadata.node("component")
    if subject:
        sbom.components.append(_component(subject))
        sbom.components[0].is_subject = True
    for node in (*_nested(subject, sbom), *_nested(root, sbom)):
        sbom.require(node.text("name"), node.line, "a component has no name")
        sbom.require(node.text("type") in _TYPES, node.line, "a component's type is missing or unknown")
        if node.text("type") not in _NOT_SOFTWARE and (node.text("name") or node.text("purl")):
            sbom.components.append(_component(node))
    makers = ("authors", "tools", "manufacturer", "manufacture", "supplier")
    sbom.has_author = any(metadata.get(key) for key in makers)
    sbom.has_timestamp = bool(metadata.text("timestamp"))
    sbom.has_relationships = bool(root.nodes("dependencies"))
    purls = {ref: it.purl for it in sbom.components for ref in it.refs if it.purl and not it.is_subject}
    sbom.statements = [_statement(path, it, purls) for it in root.nodes("vulnerabilities") if it.node("analysis")]
    return sbom


def _nested(parent: Node, sbom: Sbom) -> Iterator[Node]:
    listed = parent.get("components") or []
    fits = isinstance(listed, list) and all(isinstance(it, Node) for it in listed)
    sbom.require(fits, parent.line, "components is not a list of objects")
    for node in parent.nodes("components"):
        yield node
        yield from _nested(node, sbom)


def _component(node: Node) -> Component:
    group, name = node.text("group"), node.text("name") or node.text("purl")
    development = any(
        it.text("name").endswith(("package:development", "isDevRequirement")) and it.text("value") == "true"
        for it in node.nodes("properties")
    )
    return Component(
        name=f"{group}/{name}" if group else name,
        version=node.text("version"),
        line=node.line,
        purl=node.text("purl"),
        refs=set(node.texts("bom-ref")),
        has_supplier=any(node.get(key) for key in ("supplier", "manufacturer", "publisher", "author", "authors")),
        has_other_identifier=any(node.get(key) for key in ("cpe", "swid", "swhid", "omniborId")),
        licences=_licences(node) or _licences(node.node("evidence")),
        is_shipped=node.text("scope") != "excluded" and not development,
    )


def _licences(node: Node) -> list[str]:
    choices = node.nodes("licenses")
    named = [it.text("id") or it.text("name") or it.text("url") for choice in choices for it in choice.nodes("license")]
    return [*filter(None, named), *(text for choice in choices for text in choice.texts("expression"))]


def _statement(path: str, node: Node, purls: dict[str, str]) -> Statement:
    analysis, targets = node.node("analysis"), []
    for affected in node.nodes("affects"):
        ref = affected.text("ref")
        ref = unquote(ref.partition("#")[2]) if ref.startswith("urn:cdx:") else ref
        versions = tuple(it.text("version") or it.text("range") for it in affected.nodes("versions"))
        targets.append(Target(purls.get(ref, ref), versions))
    return Statement(
        names=frozenset(it.text("id").upper() for it in (node, *node.nodes("references"))),
        targets=tuple(targets),
        status=_STATES.get(analysis.text("state"), analysis.text("state")),
        justification=analysis.text("justification") or analysis.text("detail"),
        evidence=f"{path}:{node.line}",
        time=analysis.text("lastUpdated") or node.text("updated"),
    )
