"""SPDX 3.0, from JSON-LD in the form that the specification's schema fixes."""

from ..nodes import Node
from .sbom import Component, Sbom, Statement, Target
from .spdx2 import asserted

_PACKAGES = ("software_Package", "ai_AIPackage", "dataset_DatasetPackage")
_VEX_STATUS = {
    "doesNotAffect": "not_affected",
    "fixedIn": "fixed",
    "affects": "affected",
    "underInvestigationFor": "under_investigation",
}


def read_spdx3(path: str, root: Node) -> Sbom:
    graph = root.nodes("@graph") or [root]
    by_id = {_id(node): node for node in graph}
    made = [it for node in graph for it in (node, node.node("creationInfo")) if it.text("specVersion")]
    sbom = Sbom(path, "SPDX", made[0].text("specVersion") if made else "3")
    sbom.require(made, root.line, "there is no CreationInfo with a specVersion")
    roots = {it for node in graph for it in node.texts("rootElement")}
    components = {}
    for node in graph:
        sbom.require(_type(node), node.line, "an element has no type")
        if _type(node) in _PACKAGES:
            sbom.require(_id(node), node.line, "a package has no spdxId")
            components[_id(node)] = component = _component(node)
            sbom.components.append(component)
    if len(described := roots & set(components)) == 1:
        components[described.pop()].is_subject = True
    for node in graph:
        kind, source = node.text("relationshipType"), node.text("from")
        if kind not in ("hasConcludedLicense", "hasDeclaredLicense"):
            sbom.has_relationships |= bool(kind)
        elif source in components:
            components[source].licences += filter(None, (_licence(it, by_id) for it in node.texts("to")))
        if kind in _VEX_STATUS:
            sbom.statements.append(_statement(path, node, by_id.get(source, Node()), components))
    sbom.has_author, sbom.has_timestamp = (any(it.get(key) for it in made) for key in ("createdBy", "created"))
    return sbom


def _id(node: Node) -> str:
    return node.text("spdxId") or node.text("@id")


def _type(node: Node) -> str:
    return node.text("type") or node.text("@type")


def _identifiers(node: Node) -> dict[str, str]:
    return {it.text("identifier"): it.text("externalIdentifierType") for it in node.nodes("externalIdentifier")}


def _component(node: Node) -> Component:
    identifiers = _identifiers(node)
    purl = node.text("software_packageUrl") or next((it for it in identifiers if identifiers[it] == "packageUrl"), "")
    return Component(
        name=node.text("name") or purl,
        version=asserted(node.text("software_packageVersion")),
        line=node.line,
        purl=purl,
        refs={_id(node)},
        has_supplier=bool(node.get("suppliedBy") or node.get("originatedBy")),
        has_other_identifier=bool(identifiers),
    )


def _licence(ref: str, by_id: dict[str, Node]) -> str:
    text = by_id.get(ref, Node()).text("simplelicensing_licenseExpression") or ref.rpartition("/")[2]
    return "" if text.endswith(("NoAssertionLicense", "NoneLicense")) else asserted(text)


def _statement(path: str, node: Node, vulnerability: Node, components: dict[str, Component]) -> Statement:
    refs = node.texts("security_assessedElement") or node.texts("to")
    return Statement(
        names=frozenset(it.upper() for it in (vulnerability.text("name"), *_identifiers(vulnerability))),
        targets=tuple(Target(ref) for ref in refs if ref in components),
        status=_VEX_STATUS[node.text("relationshipType")],
        justification=node.text("security_justificationType") or node.text("security_impactStatement"),
        evidence=f"{path}:{node.line}",
        time=node.text("security_modifiedTime") or node.text("security_publishedTime"),
    )
