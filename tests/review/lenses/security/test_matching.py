"""Versions, records, and the two kinds of advisory source."""

import json
import zipfile

import pytest
import yaml

from protoagent_plugins.review.lenses.flow import worker_environment
from protoagent_plugins.review.lenses.security.osv import api as api_module
from protoagent_plugins.review.lenses.security.osv import local as osv_local
from protoagent_plugins.review.lenses.security.osv.advisories import advisories_of
from protoagent_plugins.review.lenses.security.osv.api import OsvApi
from protoagent_plugins.review.lenses.security.osv.local import OsvLocal
from protoagent_plugins.review.lenses.security.osv.packages import package_of
from protoagent_plugins.review.lenses.security.osv.records import Range, Record
from protoagent_plugins.review.lenses.security.osv.sources import chosen_source
from tests.support.osv import CRITICAL, osv_api, record, write_records
from tests.support.servers import Answer

LEFT = package_of("pkg:pypi/left@1.0")


def ids(matches):
    return {package.name: [it.id for it in found] for package, found in matches.records.items() if found}


def test_a_forgotten_source_is_off_in_tests():
    assert chosen_source("") == worker_environment()["PROTOAGENT_OSV"] == "off"


@pytest.mark.parametrize(
    ("ecosystem", "events", "inside", "outside"),
    [
        ("PyPI", "introduced=0 fixed=1.10", "1.9 1.10rc1 0.0.dev1", "1.10 1.10.0 1.10.post1"),
        ("PyPI", "fixed=3 introduced=2 fixed=1.5 introduced=1", "1 2.0 2.9", "0.9 1.5 1.9 3"),
        ("PyPI", "introduced=1 last_affected=1", "1.0", "0.9 1.0.1"),
        ("PyPI", "introduced=1 fixed=2 introduced=2 limit=3", "2 2.5", "3"),
        ("Go", "introduced=0 fixed=0.1.0", "v0.0.0-20190101000000-abcdef123456", "v0.1.0 v2.0.0+incompatible"),
        ("npm", "introduced=1.0.0 fixed=1.2.0", "1.2.0-beta.1", "1.0.0-rc.1 1.2.0+build"),
        ("Packagist", "introduced=0 fixed=2.4.3-p1", "2.4.3 v2.4.3-RC1", "2.4.3-p1 2.4.3-p2 2.4.4"),
        ("Maven", "introduced=2.0-beta9 fixed=2.15.0", "2.0 2.14.1", "2.0-alpha1 2.15.0"),
        ("Debian:12", "introduced=0 fixed=1:1.2-1+deb12u1", "9.0 1:1.2-1", "1:1.2-2"),
    ],
)
def test_ranges_follow_each_ecosystems_order(ecosystem, events, inside, outside):
    span = Range(events=[dict([it.split("=")]) for it in events.split()])
    assert [it for it in f"{inside} {outside}".split() if span.covers(ecosystem, it)] == inside.split()


@pytest.mark.parametrize(
    ("purl", "name", "expected"),
    [
        ("pkg:npm/%40scope/a@1.0.0?x=y#z", "", ("npm", "@scope/a", "1.0.0")),
        ("pkg:npm/JSONStream@1.0.0", "JSONStream", ("npm", "JSONStream", "1.0.0")),
        ("pkg:maven/org.a/b@1?type=jar", "", ("Maven", "org.a:b", "1")),
        ("pkg:golang/github.com/Big/x@v1.0.0", "", ("Go", "github.com/Big/x", "v1.0.0")),
        ("pkg:deb/debian/libssl3@3.0-1?distro=debian-12.1&upstream=openssl", "", ("Debian:12", "openssl", "3.0-1")),
        ("pkg:generic/zlib@1", "", ("", "zlib", "1")),
    ],
)
def test_a_purl_gives_osvs_names(purl, name, expected):
    package = package_of(purl, name)
    assert (package.ecosystem, package.name, package.version) == expected


def test_aliases_merge_and_withdrawn_records_are_skipped():
    records = [
        record("PYSEC-1", "left", None, aliases=["CVE-2026-1"]),
        record("GHSA-1", "left", "1.5", CRITICAL),
        record("OTHER-1", "left", "1.6", aliases=["GHSA-1", "CVE-2026-1"]),
        record("GHSA-2", "left", withdrawn="2026-02-01T00:00:00Z"),
        record("GHSA-3", "left", None, database_specific={"severity": "MODERATE"}),
    ]
    found = advisories_of(LEFT, [Record.model_validate(it) for it in records], {})
    assert [(it.id, it.aliases, it.cvss, it.rating, it.fix_version) for it in found] == [
        ("CVE-2026-1", ["GHSA-1", "OTHER-1", "PYSEC-1"], 9.8, "critical", "1.6"),
        ("GHSA-3", [], None, "medium", None),
    ]


def test_the_api_gets_batches_of_1000_and_only_unfinished_queries_again(server):
    hits = {"pkg:pypi/p0@1": ["A", "B", "C"], "pkg:pypi/p1000@1": ["A"]}
    osv = server(osv_api(hits, [record(it, "p0") for it in "ABC"], page=2))
    matches = OsvApi(osv.url).match([package_of(f"pkg:pypi/p{n}@1") for n in range(1001)])
    assert (ids(matches), matches.unchecked) == ({"p0": ["A", "B", "C"], "p1000": ["A"]}, [])
    assert [len(it.json()["queries"]) for it in osv.requests if it.method == "POST"] == [1000, 1, 1]
    assert sorted(it.path for it in osv.requests if it.method == "GET") == [f"/v1/vulns/{it}" for it in "ABC"]


def test_one_refused_query_does_not_lose_the_batch(server):
    osv = server(osv_api({"pkg:pypi/p8@1": ["A"]}, [record("A", "p8")], refuses=["pkg:pypi/p3@1"]))
    matches = OsvApi(osv.url).match([package_of(f"pkg:pypi/p{n}@1") for n in range(10)])
    assert (ids(matches), len(matches.records)) == ({"p8": ["A"]}, 9)
    assert matches.unchecked == ["OSV refused the query for pkg:pypi/p3@1."]


@pytest.mark.parametrize("reply", [Answer(b"", 503), Answer(b"<html>"), Answer({}), Answer({"results": []}), None])
def test_an_api_that_fails_checks_nothing_and_says_so(server, monkeypatch, reply):
    monkeypatch.setattr(api_module, "RETRY_PAUSES_S", (0,))
    matches = OsvApi(server(lambda _: reply).url).match([LEFT])
    assert not matches.records and "1 of 1 packages were not checked" in matches.unchecked[0]


def test_a_hit_whose_record_cannot_be_had_is_kept(server):
    matches = OsvApi(server(osv_api({LEFT.purl: ["A"]}, [])).url).match([LEFT])
    assert ids(matches) == {"left": ["A"]} and "go unscored" in matches.unchecked[0]


def test_an_unscored_hit_takes_its_alias_score(server):
    records = [record("PYSEC-1", "left", aliases=["CVE-1", "GHSA-0"]), record("CVE-1", "other", vector=CRITICAL)]
    matches = OsvApi(server(osv_api({LEFT.purl: ["PYSEC-1"]}, records)).url).match([LEFT])
    assert [it.cvss for it in advisories_of(LEFT, matches.records[LEFT], matches.aliased)] == [9.8]


def test_a_folder_is_indexed_once_and_follows_changes(tmp_path, monkeypatch):
    folder = write_records(tmp_path / "db", record("A", "Left"), record("B", "left", "0.5"))
    (folder / "C.yaml").write_text(yaml.safe_dump(record("C", "left", "1.10", withdrawn=None)).replace("'", ""))
    with zipfile.ZipFile(folder / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("D.json", json.dumps(record("D", "left")))
    source = OsvLocal(folder, tmp_path / "cache")
    found = source.match([LEFT]).records[LEFT]
    assert [(it.id, it.fix_version) for it in advisories_of(LEFT, found, {})] == [
        ("A", "2.0"),
        ("C", "1.10"),
        ("D", "2.0"),
    ]

    opened, read = [], osv_local.read_records
    monkeypatch.setattr(osv_local, "read_records", lambda path: opened.append(path.name) or read(path))
    (folder / "A.json").unlink()
    write_records(folder, record("B", "left", "10.0"))
    assert (ids(source.match([LEFT])), opened) == ({"left": ["A", "C", "D"]}, [])  # One review sees one state.
    assert (ids(OsvLocal(folder, tmp_path / "cache").match([LEFT])), opened) == ({"left": ["B", "C", "D"]}, ["B.json"])
    assert ids(OsvLocal(folder / "all.zip", tmp_path / "cache").match([LEFT])) == {"left": ["D"]}


def test_what_a_folder_cannot_answer_is_said(tmp_path):
    folder = write_records(tmp_path / "db", record("A", "left"))
    (folder / "cut.json").write_text('{"id": ')
    (folder / "deep.yaml").write_text("[" * 500)
    with zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.json", b" " * 20_000_000)
    matches = OsvLocal(folder, tmp_path / "cache").match([LEFT, package_of("pkg:npm/a@1.0.0")])
    assert list(matches.records) == [LEFT]
    for cause in ("bomb.zip (it unpacks to more than", "cut.json", "deep.yaml (past the limit", "no npm record"):
        assert cause in " ".join(matches.unchecked)
    assert "No such file" in OsvLocal(tmp_path / "typo", tmp_path / "cache").match([LEFT]).unchecked[0]
