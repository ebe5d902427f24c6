"""SPDX 2, from JSON or tag-value."""

import re

from ..nodes import Node, Unreadable
from .sbom import Component, Sbom

_TAG = re.compile(r"[ \t]*(?:(\w+)[ \t]*:[ \t]*(?:<text>(.*?)</text>)?)?([^\n]*)\n", re.DOTALL)
_DOCUMENT_TAGS = {"SPDXVersion": "spdxVersion", "DataLicense": "dataLicense", "DocumentName": "name"}
_PACKAGE_TAGS = {
    "SPDXID": "SPDXID",
    "PackageVersion": "versionInfo",
    "PackageSupplier": "supplier",
    "PackageOriginator": "originator",
    "PackageLicenseConcluded": "licenseConcluded",
    "PackageLicenseDeclared": "licenseDeclared",
}


def asserted(text: str) -> str:
    return "" if text.upper().endswith("NOASSERTION") or text.upper() == "NONE" else text


def read_spdx2(path: str, root: Node) -> Sbom:
    sbom, made = Sbom(path, "SPDX", root.text("spdxVersion").removeprefix("SPDX-")), root.node("creationInfo")
    sbom.require(sbom.spec_version.startswith("2."), root.line, "spdxVersion is not SPDX-2.x")
    for key in ("SPDXID", "name", "dataLicense"):
        sbom.require(root.text(key), root.line, f"the document has no {key}")
    listed = root.get("packages") or []
    fits = isinstance(listed, list) and all(isinstance(it, Node) for it in listed)
    sbom.require(fits, root.line, "packages is not a list of objects")
    links = [
        (it.text("spdxElementId"), it.text("relationshipType").upper(), it.text("relatedSpdxElement"))
        for it in root.nodes("relationships")
    ]
    described = {*root.texts("documentDescribes"), *(to for _, kind, to in links if kind == "DESCRIBES")}
    described |= {one for one, kind, _ in links if kind == "DESCRIBED_BY"}
    unshipped = {one for one, kind, _ in links if kind in ("DEV_DEPENDENCY_OF", "TEST_DEPENDENCY_OF")}
    unshipped -= {one for one, kind, _ in links if kind in ("DEPENDENCY_OF", "RUNTIME_DEPENDENCY_OF")}
    for node in root.nodes("packages"):
        for key in ("name", "SPDXID"):
            sbom.require(node.text(key), node.line, f"a package has no {key}")
        component = _component(node)
        # Some tools say that the document describes every package; those are still dependencies.
        component.is_subject = len(described) == 1 and node.text("SPDXID") in described
        component.is_shipped = node.text("SPDXID") not in unshipped
        sbom.components.append(component)
    sbom.has_author, sbom.has_timestamp = bool(made.texts("creators")), bool(made.text("created"))
    sbom.has_relationships = bool(links or described)
    return sbom


def _component(node: Node) -> Component:
    external = [(it.text("referenceType").lower(), it.text("referenceLocator")) for it in node.nodes("externalRefs")]
    licence = asserted(node.text("licenseConcluded")) or asserted(node.text("licenseDeclared"))
    return Component(
        name=node.text("name"),
        version=asserted(node.text("versionInfo")),
        line=node.line,
        purl=next((locator for kind, locator in external if kind.endswith("purl")), ""),
        refs=set(node.texts("SPDXID")),
        has_supplier=bool(asserted(node.text("supplier")) or asserted(node.text("originator"))),
        has_other_identifier=any(kind.startswith(("cpe", "swid", "swh", "gitoid")) for kind, _ in external),
        licences=[licence] if licence else [],
    )


def read_tag_value(text: str) -> Node:
    """The document as its JSON form would have it."""
    made = Node(creators=[])
    root = Node(creationInfo=made, packages=[], relationships=[])
    current, next_line = root, 1
    for found in _TAG.finditer(text + "\n"):
        line, next_line = next_line, next_line + found[0].count("\n")
        tag, value = found[1], (found[2] or found[3]).strip()
        if found[3].startswith("<text>"):
            raise Unreadable("has a <text> that is never closed", line)
        if tag in ("PackageName", "FileName", "SnippetSPDXID", "LicenseID"):
            current = Node(name=value)
            current.line = line
            root["packages"] += [current] if tag == "PackageName" else []
        elif tag in _PACKAGE_TAGS:
            current.setdefault(_PACKAGE_TAGS[tag], value)
        elif tag in _DOCUMENT_TAGS:
            root[_DOCUMENT_TAGS[tag]] = value
        elif tag == "Creator":
            made["creators"].append(value)
        elif tag == "Created":
            made["created"] = value
        elif tag == "ExternalRef":
            keys = ("referenceCategory", "referenceType", "referenceLocator")
            current.setdefault("externalRefs", []).append(Node(zip(keys, value.split(), strict=False)))
        elif tag == "Relationship":
            keys = ("spdxElementId", "relationshipType", "relatedSpdxElement")
            root["relationships"].append(Node(zip(keys, value.split(), strict=False)))
    return root
