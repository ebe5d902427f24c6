"""SBOMs in every format."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protoagent_plugins.review.lenses.security.nodes import Unreadable
from protoagent_plugins.review.lenses.security.sboms.licences import forces
from protoagent_plugins.review.lenses.security.sboms.reading import NotChecked, read_sbom
from tests.support.osv import component, cyclonedx

PURL = "pkg:pypi/left@1.10"
XML = f"""<?xml version="1.0" encoding="UTF-8"?>
<bom xmlns="http://cyclonedx.org/schema/bom/1.5">
  <components>
    <component type="library">
      <supplier><name>Acme</name></supplier>
      <name>left</name>
      <version>1.10</version>
      <licenses><license><id>MIT</id></license></licenses>
      <purl>{PURL}</purl>
    </component>
  </components>
</bom>
"""
TAG_VALUE = f"""SPDXVersion: SPDX-2.3
DataLicense: CC0-1.0
SPDXID: SPDXRef-DOCUMENT
DocumentName: app
DocumentComment: <text>Not a package:
PackageName: quoted
</text>

PackageName: left
SPDXID: SPDXRef-1
PackageVersion: 1.10
PackageSupplier: Organization: Acme
PackageLicenseConcluded: NOASSERTION
PackageLicenseDeclared: MIT
ExternalRef: PACKAGE-MANAGER purl {PURL}

FileName: ./a.py
SPDXID: SPDXRef-2
"""
PACKAGE = {"SPDXID": "SPDXRef-1", "name": "left", "versionInfo": "1.10", "supplier": "Organization: Acme"}
PACKAGE |= {"licenseDeclared": "MIT", "externalRefs": [{"referenceType": "purl", "referenceLocator": PURL}]}
SPDX2 = {"spdxVersion": "SPDX-2.3", "SPDXID": "SPDXRef-DOCUMENT", "name": "app", "dataLicense": "CC0-1.0"}
GRAPH = [
    {"type": "CreationInfo", "specVersion": "3.0.1"},
    {"type": "software_Package", "spdxId": "urn:1", "name": "left", "software_packageVersion": "1.10"}
    | {"software_packageUrl": PURL, "suppliedBy": "urn:acme"},
    {"type": "Relationship", "relationshipType": "hasDeclaredLicense", "from": "urn:1", "to": ["urn:2"]},
    {"type": "simplelicensing_LicenseExpression", "spdxId": "urn:2", "simplelicensing_licenseExpression": "MIT"},
]
FORMATS = {
    "cyclonedx": cyclonedx(component("left", "1.10", description='a "name": } { \\')),
    "xml": XML,
    "tag-value": TAG_VALUE,
    "spdx2": json.dumps(SPDX2 | {"packages": [PACKAGE]}, indent=1),
    "spdx3": json.dumps({"@context": "https://spdx.org/rdf/3.0.1/spdx-context.jsonld", "@graph": GRAPH}, indent=1),
}


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\r"), ("utf-8-sig", "\r\n"), ("utf-16", "\n")])
@pytest.mark.parametrize("form", FORMATS)
def test_each_format_gives_the_component_and_the_line_of_its_name(form, encoding, ending):
    text = ending + FORMATS[form].replace("\n", ending)
    sbom = read_sbom("sbom", text.encode(encoding))
    (it,) = sbom.components
    assert (it.label, it.purl, it.licences, it.has_supplier, sbom.problems) == ("left 1.10", PURL, ["MIT"], True, [])
    assert text.split(ending)[it.line - 1].strip() in ('"name": "left",', "<name>left</name>", "PackageName: left")


def test_nested_and_repeated_components_are_read_once_each():
    inner = component("b", components=[component("c"), component("a", purl="pkg:pypi/A@1.0?x=y")])
    sbom = read_sbom("sbom", cyclonedx(component("a", components=[inner]), component("c")).encode())
    assert ([it.name for it in sbom.components], sbom.problems) == (["a", "b", "c"], [])


@pytest.mark.parametrize("rest", ["", ', "components": []', ', "components": null'])
def test_an_sbom_may_have_no_components(rest):
    sbom = read_sbom("sbom", f'{{"bomFormat": "CycloneDX", "specVersion": "1.4"{rest}}}'.encode())
    assert (sbom.components, sbom.problems) == ([], [])


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ("", "is empty", 1),
        ('{\n"a": 1,\n"b": \n', "not valid JSON", 3),
        ("[" * 100_000, "limit of 64", 1),
        ("<a>" * 100_000, "limit of 64", 1),
        ('{"name": "x"}', "neither CycloneDX nor SPDX", 1),
        ("<bom>\n<a></bom>", "not valid XML", 2),
        ("SPDXVersion: SPDX-2.3\nA: <text>open", "never closed", 2),
        ('\n<!DOCTYPE b [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><bom>&b;</bom>', "DOCTYPE", 2),
        ('<!DOCTYPE b [<!ENTITY a SYSTEM "beside.txt">]><bom>&a;</bom>', "DOCTYPE", 1),
    ],
    ids=lambda it: str(it)[:20],
)
def test_what_cannot_be_read_is_refused_with_a_cause(text, cause, line):
    with pytest.raises(Unreadable, match=cause) as refusal:
        read_sbom("sbom", text.encode())
    assert refusal.value.line == line


def test_syfts_own_format_is_not_checked_and_not_called_invalid():
    with pytest.raises(NotChecked, match="Syft"):
        read_sbom("sbom", b'{"artifacts": [], "descriptor": {"name": "syft"}}')


def test_the_limit_is_100_mb():
    data = FORMATS["cyclonedx"].encode().ljust(100_000_000)
    assert len(read_sbom("sbom", data).components) == 1
    with pytest.raises(NotChecked, match="limit of 100 MB"):
        read_sbom("sbom", data + b" ")


KEYS = "components name purl type licenses license metadata component packages externalRefs @graph vulnerabilities"
VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.just(PURL),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
)


@given(st.sampled_from(["cyclonedx", "spdx2", "spdx3"]), st.dictionaries(st.sampled_from(KEYS.split()), VALUES))
def test_values_of_the_wrong_type_never_crash_a_reader(form, damage):
    text = json.dumps(json.loads(FORMATS[form]) | damage, indent=1)
    sbom = read_sbom("sbom", text.encode())
    assert all(1 <= it.line <= text.count("\n") for it in (*sbom.components, *sbom.problems))


@pytest.mark.parametrize(
    ("expression", "forced"),
    [
        ("GPL-3.0", True),
        ("MIT OR GPL-3.0", False),
        ("(MIT OR Zlib) AND GPL-3.0", True),
        ("MIT OR Zlib AND GPL-3.0", False),
        ("MIT AND (GPL-2.0-or-later or Zlib)", False),
    ],
)
def test_a_licence_is_forced_only_when_no_choice_avoids_it(expression, forced):
    assert forces(expression, lambda it: it.startswith("GPL")) is forced
