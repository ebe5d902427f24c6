"""Tells an SBOM's format from its content, and reads it."""

import re

from ..nodes import Node, Unreadable, decode, read_json, read_xml
from .cyclonedx import read_cyclonedx
from .sbom import Sbom
from .spdx2 import read_spdx2, read_tag_value
from .spdx3 import read_spdx3

MAX_SBOM_BYTES = 100_000_000

_CYCLONEDX = "http://cyclonedx.org/schema/bom/"


class NotChecked(Unreadable):
    """The file may be a sound SBOM, but this lens cannot tell."""


class NotAnSbom(Unreadable):
    """Well-formed, and something else."""


def check_size(size: int) -> None:
    if size > MAX_SBOM_BYTES:
        raise NotChecked("is larger than the limit of 100 MB")


def read_sbom(path: str, data: bytes) -> Sbom:
    check_size(len(data))
    text = decode(data)
    start = text.lstrip()[:100]
    if start.startswith("<"):
        sbom = _from_xml(path, *read_xml(text))
    elif start.startswith(("{", "[")):
        sbom = _from_json(path, read_json(text))
    elif re.search(r"^[ \t]*SPDXVersion[ \t]*:", text, re.MULTILINE):
        sbom = read_spdx2(path, read_tag_value(text))
    elif start.startswith("version https://git-lfs"):
        raise NotChecked("is a Git LFS pointer, and not the file itself")
    else:
        raise Unreadable("is not JSON, XML or SPDX tag-value" if start else "is empty")
    sbom.merge_repeats()
    return sbom


def _from_xml(path: str, namespace: str, root: Node) -> Sbom:
    if namespace.startswith(_CYCLONEDX):
        return read_cyclonedx(path, root, namespace.removeprefix(_CYCLONEDX))
    if "spdxVersion" in root or "SpdxDocument" in root:
        raise NotChecked("is SPDX as XML; only JSON and tag-value are read")
    raise NotAnSbom("is XML without the CycloneDX namespace")


def _from_json(path: str, root: object) -> Sbom:
    if isinstance(root, Node):
        root = root.node("sbom") or root.node("predicate") or root  # GitHub's export; an in-toto statement.
    if isinstance(root, Node):
        if "bomFormat" in root or "specVersion" in root:
            sbom = read_cyclonedx(path, root, root.text("specVersion"))
            sbom.require(root.text("bomFormat") == "CycloneDX", root.line, "bomFormat is not CycloneDX")
            return sbom
        if "spdxVersion" in root:
            return read_spdx2(path, root)
        if any("spdx.org" in it for it in root.texts("@context")):
            return read_spdx3(path, root)
        if "artifacts" in root and "descriptor" in root:
            raise NotChecked("is in Syft's own format; save it as CycloneDX or SPDX")
    raise NotAnSbom("is JSON, but neither CycloneDX nor SPDX")
