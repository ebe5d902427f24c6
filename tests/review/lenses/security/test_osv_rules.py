"""A component is matched as OSV would match it, or is named as unchecked. Every source must agree."""

import sqlite3
from datetime import date

import pytest

from protoagent_plugins.review.lenses.security.osv import local
from protoagent_plugins.review.lenses.security.osv.packages import package_of
from protoagent_plugins.review.lenses.security.sboms.documents import Documents
from protoagent_plugins.review.lenses.security.sboms.reading import read_sbom
from protoagent_plugins.review.lenses.security.vuln_scan import scan
from protoagent_plugins.review.lenses.security.waivers import Waivers
from tests.support.osv import CRITICAL, HIGH, component, cyclonedx, osv_api, record, write_records
from tests.support.servers import Answer

SSL = "pkg:deb/debian/openssl@1.0-1?distro=debian-12"
SSL_QUERY = "Debian:12/openssl@1.0-1"


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PROTOAGENT_HOME", str(tmp_path / "home"))


@pytest.fixture(params=["folder", "api"])
def source(request, server, tmp_path):
    def make(records, hits):
        if request.param == "api":
            return server(osv_api(hits, records)).url
        return str(write_records(tmp_path / "db", *records))

    return make


def scanned(source, *purls, names=(), waive=()):
    components = [component(name, purl=purl) for name, purl in zip(names or purls, purls, strict=True)]
    waivers = Waivers(date(2026, 6, 1))
    waivers.add([{"id": it, "reason": "Unused.", "author": "team", "date": "2026-06-01"} for it in waive], "here")
    return scan(Documents(sboms=[read_sbom("sbom.json", cyclonedx(*components).encode())]), source, waivers)


def debian(id, fixed="2.0-1", **more):
    return record(id, "openssl", fixed, ecosystem="Debian:12", **more)


def test_a_go_subpath_is_part_of_the_module(source):
    records = [record(id, name, None, ecosystem="Go") for id, name in (("OLD", "x.io/a/chi"), ("V5", "x.io/a/chi/v5"))]
    hits = {"pkg:golang/x.io/a/chi@v5.0.0": ["OLD"], "pkg:golang/x.io/a/chi/v5@v5.0.0": ["V5"]}
    found = scanned(source(records, hits), "pkg:golang/x.io/a/chi@v5.0.0#v5")
    assert [(it.id, it.pkg) for it in found.rows] == [("V5", "x.io/a/chi/v5")]


def test_a_go_module_keeps_the_case_that_its_purl_lost(source):
    osv = source([record("A", "x.io/Big/toml", ecosystem="Go")], {"pkg:golang/x.io/Big/toml@v1.0.0": ["A"]})
    assert [it.id for it in scanned(osv, "pkg:golang/x.io/big/toml@v1.0.0", names=["x.io/Big/toml"]).rows] == ["A"]


@pytest.mark.parametrize(
    ("prefix", "release", "ecosystem"),
    [
        ("deb/debian", "debian-12", "Debian:12"),
        ("deb/ubuntu", "ubuntu-24.04", "Ubuntu:24.04:LTS"),
        ("apk/alpine", "3.20.1", "Alpine:v3.20"),
    ],
)
def test_a_binary_package_whose_source_is_unknown_is_unchecked(source, prefix, release, ecosystem):
    records = [record("A", "openssl", ecosystem=ecosystem), record("B", "bash", "0.5", ecosystem=ecosystem)]
    osv = source(records, {f"{ecosystem}/openssl@1.0": ["A"]})
    blind = scanned(osv, f"pkg:{prefix}/libssl3@1.0?distro={release}")
    assert (blind.rows, blind.checked, len(blind.not_rechecked)) == ([], 0, 1)
    assert "libssl3" in blind.unchecked[0] and "upstream=" in blind.unchecked[0]
    known = ["libssl3@1.0?upstream=openssl&", "bash@1.0?", "quiet@1.0?arch=source&"]
    found = scanned(osv, *(f"pkg:{prefix}/{it}distro={release}" for it in known))
    assert ([it.id for it in found.rows], found.checked, found.unchecked) == (["A"], 3, [])


def test_an_upstream_cve_names_scores_and_waives_the_advisory(source):
    records = [debian("DEBIAN-CVE-2026-1", upstream=["CVE-2026-1"]), record("CVE-2026-1", "other", vector=CRITICAL)]
    [row] = scanned(source(records, {SSL_QUERY: ["DEBIAN-CVE-2026-1"]}), SSL, waive=["CVE-2026-1"]).rows
    assert (row.id, row.aliases, row.cvss, row.waived) == ("CVE-2026-1", ["DEBIAN-CVE-2026-1"], 9.8, True)


def test_the_cves_of_one_notice_stay_apart_and_are_counted_once(source):
    records = [
        debian("DSA-1", vector=CRITICAL, upstream=["CVE-2026-1", "DEBIAN-CVE-2026-1", "CVE-2026-2"]),
        debian("DEBIAN-CVE-2026-1", vector=HIGH, upstream=["CVE-2026-1"]),
    ]
    osv = source(records, {SSL_QUERY: [it["id"] for it in records]})
    assert [(it.id, it.cvss, it.fix_version, it.waived) for it in scanned(osv, SSL, waive=["CVE-2026-1"]).rows] == [
        ("CVE-2026-2", 9.8, "2.0-1", False),
        ("CVE-2026-1", 7.5, "2.0-1", True),
    ]
    assert [it.waived for it in scanned(osv, SSL, waive=["DSA-1"]).rows] == [True, True]


def test_ubuntus_priority_rates_an_advisory_and_hides_no_score(source):
    def ubuntu(id, priority, **more):
        severity = [{"type": "Ubuntu", "score": priority}]
        return record(id, "zlib", ecosystem="Ubuntu:24.04:LTS", severity=severity, **more)

    records = [ubuntu("A", "high"), ubuntu("B", "negligible"), ubuntu("C", "medium", upstream=["CVE-2026-1"])]
    osv = source([*records, record("CVE-2026-1", "other", vector=CRITICAL)], {"Ubuntu:24.04:LTS/zlib@1": list("ABC")})
    rows = scanned(osv, "pkg:deb/ubuntu/zlib@1?distro=ubuntu-24.04").rows
    assert [(it.id, it.severity) for it in rows] == [("CVE-2026-1", "critical"), ("A", "high"), ("B", "low")]


def test_a_record_that_names_its_registry_still_matches(source):
    records = [record("A", "drupal/x", ecosystem="Packagist:https://packages.example/8")]
    osv = source(records, {"pkg:composer/drupal/x@1.0": ["A"]})
    assert [it.id for it in scanned(osv, "pkg:composer/drupal/x@1.0").rows] == ["A"]


@pytest.mark.parametrize("error", [{"error": {"code": 13}}, {"error": "x", "vulns": []}, {"code": 3, "message": "x"}])
def test_an_error_in_place_of_a_result_is_not_a_clean_package(server, error):
    found = scanned(server(lambda _: Answer({"results": [error, {}]})).url, "pkg:pypi/a@1", "pkg:pypi/b@1")
    assert (found.checked, found.unchecked) == (1, ["OSV refused the query for pkg:pypi/a@1."])


def test_a_version_that_cannot_be_ordered_is_not_counted_as_checked(tmp_path):
    folder = write_records(tmp_path / "db", record("A", "left", "trunk"), record("B", "left"))
    found = scanned(str(folder), "pkg:pypi/left@1.0")
    assert ([it.id for it in found.rows], found.checked, len(found.not_rechecked)) == (["B"], 0, 1)


def test_an_index_from_before_upstream_was_read_is_made_again(tmp_path):
    folder, package = write_records(tmp_path / "db", debian("A", upstream=["CVE-2026-1"])), package_of(SSL)
    local.OsvLocal(folder, tmp_path / "cache").match([package])
    with sqlite3.connect(*(tmp_path / "cache").glob("*.sqlite")) as index:
        index.executescript("UPDATE records SET body = json_remove(body, '$.upstream'); PRAGMA user_version = 1")
    index.close()
    [found] = local.OsvLocal(folder, tmp_path / "cache").match([package]).records[package]
    assert found.upstream == ["CVE-2026-1"]
