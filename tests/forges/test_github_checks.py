"""Check runs, suites and workflows on the fake of GitHub."""

import pytest

from protoagent.sdk import PeerError
from protoagent_plugins.forges.github_style.workflows import Change, starts
from tests.forges.contract import again, gated, offered

WORKFLOWS = ".github/workflows"
CHECKS, ACTIONS = ("/check-",), ("/actions/",)

any_token = pytest.mark.parametrize("forbidden", [(), CHECKS, ACTIONS], ids=["classic", "no checks", "no actions"])


@pytest.fixture
def site(on_github):
    return on_github


@pytest.fixture
async def offer(site, forge):
    return await offered(site, forge)


async def checks(forge, offer):
    return (await again(forge, offer)).checks


@any_token
async def test_a_broken_workflow_fails_with_no_run_to_show_for_it(site, forge, offer, forbidden):
    site.site.forbidden = forbidden
    site.status(offer.head, "success")
    site.suite(offer.head, ended_as="failure")
    red = await again(forge, offer)
    assert red.checks == "failed" and "Its file may be invalid." in red.failed_checks


@any_token
async def test_a_skipped_run_passes_nothing_while_ci_is_queued(site, forge, offer, forbidden):
    site.site.forbidden = forbidden
    site.suite(offer.head, app="listens-only")
    site.suite(offer.head, workflow="label.yml").run("label", "skipped")
    ci = site.suite(offer.head)
    assert await checks(forge, offer) == "pending"
    ci.run("tests", "success")
    assert await checks(forge, offer) == "passed"


@any_token
@pytest.mark.parametrize("old", ["failure", "cancelled"])
async def test_the_newest_run_of_a_name_counts(site, forge, offer, forbidden, old):
    site.site.forbidden = forbidden
    site.suite(offer.head).run("tests", old)
    newer = site.suite(offer.head).run("tests", "success")
    assert ((green := await again(forge, offer)).checks, green.hold) == ("passed", None)
    for rerun, verdict in ((None, "pending"), ("failure", "failed")):
        newer.run("tests", rerun)
        assert await checks(forge, offer) == verdict


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ("failure", {"workflow": "other.yml"}, "failed"),
        ("failure", {"event": "push"}, "failed"),
        ("cancelled", {"event": "push"}, "passed"),
    ],
)
async def test_a_job_of_the_same_name_in_another_run_hides_no_failure(site, forge, offer, first, second, verdict):
    site.suite(offer.head).run("build", first)
    site.suite(offer.head, **second).run("build", "success")
    assert await checks(forge, offer) == verdict


async def test_a_rerun_does_not_ask_actions_again(site, forge, offer):
    suite = site.suite(offer.head).run("tests", "success")
    assert await checks(forge, offer) == "passed"
    site.server.requests.clear()
    suite.run("tests", None)
    assert await checks(forge, offer) == "pending" and not any("/actions/" in it.path for it in site.server.requests)


async def test_a_newer_skipped_run_hides_no_failure(site, forge, offer):
    site.suite(offer.head).run("tests", "failure")
    site.suite(offer.head).run("tests", "skipped")
    assert await checks(forge, offer) == "failed"


@pytest.mark.parametrize("state", ["action_required", "cancelled", "a suite"])
async def test_a_run_that_needs_a_person_calls_no_coder(site, forge, offer, state):
    if state == "a suite":
        site.suite(offer.head, ended_as="action_required")
    else:
        site.suite(offer.head).run("deploy", state)
    held = await again(forge, offer)
    assert (held.checks, held.failed_checks, held.hold.kind) == ("pending", "", "needs_person")
    assert ("ci.yml (action_required)" if state == "a suite" else f"deploy ({state})") in held.hold.text


@pytest.mark.parametrize("forbidden", [(), CHECKS])
async def test_the_end_of_a_red_jobs_log_is_read_once_and_without_the_token(site, forge, offer, forbidden):
    site.site.forbidden = forbidden
    lines = [*(f"collected {n}" for n in range(40_000)), f"\x1b[31mFAILED\x1b[0m test_comma with {site.token}"]
    lines += ["##[error]Process completed with exit code 1.", *["Post job cleanup."] * 900]
    log = "".join(f"2026-01-01T00:00:00.1234567Z {it}\r\n" for it in lines)
    site.suite(offer.head).run("tests", "failure", log=log).run("lint", "failure")

    text = (await again(forge, offer)).failed_checks
    assert "collected 39999\nFAILED test_comma with " in text and "exit code 1." in text and "lint: failure" in text
    assert len(text) < 7100 and "cleanup" not in text and site.token not in text
    assert (await again(forge, offer)).failed_checks == text
    assert ["authorization" in it.headers for it in site.site.storage.requests] == [False]


async def test_each_workflow_that_the_change_starts_must_report(site, forge):
    files = {"ci.yml": "on: pull_request", "off.yml": "on: [push]", "night.yml": "on: {schedule: []}"}
    files["docs.yml"] = "on: {pull_request: {paths: ['docs/**']}}"
    site.push("main", {f"{WORKFLOWS}/{name}": text for name, text in files.items()})
    site.disabled_workflows = ["off.yml"]
    offer = await offered(site, forge, start=await forge.base_commit())
    site.status(offer.head, "success", "licence")
    held = await again(forge, offer)
    assert held.checks == "pending" and f"No result has come from {WORKFLOWS}/ci.yml." in held.hold.text

    ci = site.suite(offer.head).run("tests", "success")
    assert await checks(forge, offer) == "passed"
    site.statuses.clear()
    ci.run("tests", "skipped")
    assert "the CI that main has" in (await again(forge, offer)).hold.text


async def test_runs_that_only_the_base_gets_are_not_waited_for(site, forge):
    base = site.push("main", {f"{WORKFLOWS}/deploy.yml": "on: {push: {branches: [main]}}"})
    site.suite(base, workflow="deploy.yml", event="push").run("deploy", "success")
    offer = await offered(site, forge)
    assert (offer.checks, offer.hold) == ("none", None)


@pytest.mark.parametrize("ruleset", [False, True])
async def test_a_token_that_cannot_read_checks_leaves_another_apps_to_github(site, forge, ruleset):
    site.site.forbidden = CHECKS
    site.protect(checks=("theirs",), ruleset=ruleset)
    offer = await offered(site, forge)
    assert offer.hold.kind == "needs_person" and "through Actions" in await forge.check_access()
    theirs = site.suite(offer.head, app="other-ci").run("theirs", "success").run("optional", "failure")
    assert "may not read" in (await again(forge, offer)).hold.text

    theirs.run("optional", "success")
    assert (await forge.merge(await gated(site, forge, offer))).state == "merged"


async def test_a_token_that_can_see_no_ci_is_told_what_it_needs(site, forge):
    site.site.forbidden = CHECKS + ACTIONS
    with pytest.raises(PeerError, match="give it read access to Actions"):
        await forge.check_access()
    offer = await offered(site, forge)
    assert offer.checks == "pending" and offer.hold.needs_person and "read access to Actions" in offer.hold.text
    site.site.forbidden = ()
    assert (await again(forge, offer)).hold is None


@pytest.mark.parametrize(
    ("events", "started"),
    [
        ("push", True),
        ("[workflow_dispatch, pull_request]", True),
        ("\n  pull_request:\n", True),
        ("pull_request_target", False),
        ("{pull_request: {types: [closed]}}", False),
        ("{pull_request: {branches: [1.10]}}", True),
        ("{pull_request: {branches: ['[12].[0-9]+']}}", True),
        ("{pull_request: {branches-ignore: ['1.*']}}", False),
        ("{push: {branches: ['*']}}", False),
        ("{push: {branches: ['**', '!feat/**']}}", False),
        ("{push: {branches: ['feat/*']}}", True),
        ("{push: {tags: ['v*']}}", False),
        ("{push: {paths: ['**/README.md']}}", True),
        ("{push: {paths: ['*.py']}}", False),
        ("{push: {paths-ignore: ['**.md']}}", True),
        ("{push: {paths-ignore: ['**.md', 'src/**']}}", False),
        ("{push: {paths: ['+']}}", False),
        ("{unclosed", False),
    ],
)
def test_what_starts_a_workflow(events, started):
    assert starts(f"\ufeffon: {events}\r\n", Change("feat/bd-1", "1.10", ["README.md", "src/a.py"])) == started
