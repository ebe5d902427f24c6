"""The default advisory source: OSV's zips, downloaded and matched here."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from protoagent.sdk import utc_now
from protoagent_plugins.review.lenses.security.osv import downloads, local, sources
from protoagent_plugins.review.lenses.security.osv.downloads import OsvDownloads
from protoagent_plugins.review.lenses.security.osv.matching import match
from protoagent_plugins.review.lenses.security.osv.packages import package_of
from protoagent_plugins.review.lenses.security.osv.sources import chosen_source, clean_source
from tests.support.daemons import run_cli
from tests.support.estates import commit_on
from tests.support.osv import CRITICAL, component, cyclonedx, osv_downloads, record
from tests.support.servers import Answer

LEFT, PAD = package_of("pkg:pypi/left@1.0"), package_of("pkg:npm/pad@1.0.0")
SSL = package_of("pkg:deb/debian/libssl3@1.0-1?distro=debian-12&upstream=openssl")
RECORDS = [record("A", "left"), record("B", "pad", ecosystem="npm"), record("C", "openssl", ecosystem="Debian:12")]


def ids(matches):
    return sorted(it.id for found in matches.records.values() for it in found)


@pytest.fixture
def osv(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PROTOAGENT_HOME", str(tmp_path / "home"))
    return server(osv_downloads(*RECORDS, record("D", "other", ecosystem="Go")))


@pytest.fixture
def review(osv, tmp_path, monkeypatch):
    """Matches as a new review would, some days from now."""

    def run(days=0):
        monkeypatch.setattr(downloads, "utc_now", lambda: utc_now() + timedelta(days=days))
        return OsvDownloads(osv.url, tmp_path / "cache").match([LEFT])

    return run


def test_by_default_only_the_ecosystems_names_leave_the_machine(osv, monkeypatch):
    monkeypatch.setattr(sources, "PUBLIC_DOWNLOADS", osv.url)
    monkeypatch.delenv("PROTOAGENT_OSV")
    assert chosen_source("") == f"download:{osv.url}"
    matches = match(chosen_source(""), [LEFT, PAD, SSL])
    assert (ids(matches), matches.unchecked, matches.version) == (["A", "B", "C"], [], "2026-01-01T00:00:00Z")
    assert [(it.method, it.path, it.body) for it in osv.requests] == [
        ("GET", f"/{name}/all.zip", b"") for name in ("Debian", "PyPI", "npm")
    ]


def test_many_projects_load_an_ecosystem_once_even_when_it_is_missing(osv, monkeypatch):
    opened, read = [], local.read_records
    monkeypatch.setattr(local, "read_records", lambda path: opened.append(path) or read(path))
    for version in ("1.0", "1.1", "2.0"):
        matches = match(f"download:{osv.url}", [package_of(f"pkg:pypi/left@{version}"), package_of("pkg:gem/a@1")])
        assert (ids(matches), len(matches.records)) == ([] if version == "2.0" else ["A"], 1)
        assert re.fullmatch(r"OSV's RubyGems .*\(it answered 404\); packages left unchecked: 1\.", *matches.unchecked)
    assert (len(osv.requests), len(opened)) == (2, 1)


def test_lenses_side_by_side_share_one_download(osv, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: ids(OsvDownloads(osv.url, tmp_path / "cache").match([LEFT])), range(4)))
    assert (found, len(osv.requests)) == ([["A"]] * 4, 1)


def test_a_copy_serves_for_a_day_and_is_then_fetched_only_if_it_changed(osv, review, tmp_path):
    assert (ids(review()), ids(review(0.9)), len(osv.requests)) == (["A"], ["A"], 1)
    [copy] = tmp_path.rglob("all.zip")
    before = copy.stat()
    assert (ids(review(1.1)), ids(review(2)), len(osv.requests)) == (["A"], ["A"], 2)
    assert copy.stat().st_ino == before.st_ino
    osv.answer = osv_downloads(record("A", "left", withdrawn="2026-02-01T00:00:00Z"), record("E", "left"))
    assert ids(review(3)) == ["E"]
    copy.write_bytes(b"damaged")
    assert ids(review(3)) == ["E"]


@pytest.mark.parametrize(
    "reply", [None, Answer(b"", 503), Answer(b"<html>Sign in</html>"), Answer(b"PK", headers={"Content-Length": 99})]
)
def test_a_failed_download_is_said_and_never_replaces_the_last_copy(osv, review, reply):
    working, osv.answer = osv.answer, lambda _: reply
    blind = review()
    assert not blind.records and "packages left unchecked: 1" in blind.unchecked[0]
    broken, osv.answer = osv.answer, working
    assert review().unchecked == []
    osv.answer = broken
    old = review(2)
    assert ids(old) == ["A"] and re.search(r"any since \d{4}-\d\d-\d\d were not checked", *old.unchecked)


def test_a_zip_past_the_limit_is_refused_and_not_kept(review, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_ZIP_BYTES", 10)
    assert "over the limit" in review().unchecked[0]
    assert not [*tmp_path.rglob("*.zip"), *tmp_path.rglob("*.part")]


def test_a_source_that_names_downloads_is_never_taken_for_an_api():
    assert clean_source("Download: http://127.0.0.1:1/osv/") == "download:http://127.0.0.1:1/osv"
    assert clean_source(f"{sources.PUBLIC_DOWNLOADS}/") == f"download:{sources.PUBLIC_DOWNLOADS}"
    for typed in ("http://127.0.0.1:1/PyPI/all.zip", "download:ftp://127.0.0.1", "download:http://a:b@127.0.0.1"):
        with pytest.raises(ValueError, match="must"):
            clean_source(typed)


def test_the_projects_of_a_review_share_one_download(osv, tmp_path):
    osv.answer = osv_downloads(record("A", "left", vector=CRITICAL))
    files = {"requirements.txt": "left\n", "sbom.json": cyclonedx(component("left"))}
    commit_on(tmp_path / "repo", "2026-06-01", {f"{it}/{name}": text for it in "ab" for name, text in files.items()})
    done = run_cli("review", "repo", "--out=out", "--lenses=security", f"--osv=download:{osv.url}", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert [it["status"] for it in json.loads((tmp_path / "out/result.json").read_text())["projects"]] == [
        "failing"
    ] * 2
    assert [it.path for it in osv.requests] == ["/PyPI/all.zip"]
