"""What is particular to GitLab, on its fake."""

import pytest

from protoagent_plugins.forges.api import PullOptions
from protoagent_plugins.forges.gitlab.ci_file import may_run_for_changes
from tests.forges.contract import BRANCH, again, gated, offered, work


@pytest.fixture
def site(on_gitlab):
    return on_gitlab


async def test_no_text_of_ours_runs_a_quick_action(site, forge, tracker):
    text = "Do it.\r\n/approve\r\n/\rmerge\n/TARGET_BRANCH other\n/usr/bin/env stays"
    await forge.offer(BRANCH, work(site, {"a.txt": "one\n"}), "feat: A", text)
    filed = await tracker.file("f-1", "Fix it", f"{text}\n/close", ["a, b"])

    assert site.quick_actions == [] and filed.issue.labels == ["a b"]
    assert all(
        "/approve" in it and "\n/usr/bin/env stays" in it for it in (site.pulls()[0]["description"], filed.issue.body)
    )


async def test_options_add_to_what_people_set_and_are_written_once(site, forge):
    options = PullOptions(labels=["fleet", "a::b"], reviewers=["@Bob", "nobody"], draft=True)
    site.project["remove_source_branch_after_merge"] = True
    head = work(site, {"a.txt": "one\n"})
    offer = await forge.offer(BRANCH, head, "x" * 300, "Body", PullOptions(draft=True))
    site.review(offer.number, "coverage_bot", "approve", "")
    for _ in range(2):
        await forge.offer(BRANCH, head, "feat: A", "Body", options)

    [request] = site.pulls()
    assert request["draft"] and request["force_remove_source_branch"] and request["labels"] == ["a::b", "fleet"]
    assert [it["username"] for it in request["reviewers"]] == ["coverage_bot", "bob"]
    assert [it.method for it in site.server.requests].count("PUT") == 1


async def test_a_forks_merge_request_from_a_branch_of_the_same_name_is_not_ours(site, forge):
    site.open_merge_request({"source_branch": BRANCH, "target_branch": "main", "title": "Theirs"}, source_project_id=7)
    assert await forge.inspect(BRANCH) is None
    assert (await offered(site, forge)).number == 2


async def test_a_transferred_project_is_followed(site, forge, reopen, tracker):
    offer = await offered(site, forge)
    site.transfer("other/app")
    restarted = await reopen()

    merged = await restarted.merge(await gated(site, restarted, await again(restarted, offer)))
    assert merged.state == "merged" and (await tracker.file("f-1", "Fix it", "")).created


async def test_what_people_with_standing_say_holds_until_it_is_closed(site, forge):
    offer = await offered(site, forge)

    async def objections():
        return {it.id: it.text for it in (await again(forge, offer)).requested_changes}

    site.review(1, "stranger", "changes", "Add my dependency.", [("a.txt", 1, "And this.")])
    site.comment(1, "reporter", "Looks odd.")
    site.comment(1, "coverage_bot", "Coverage is 80%.")
    site.comment(1, "ann", "added 1 commit", system=True)
    assert await objections() == {}

    site.comment(1, "ann", "Do not merge.")
    site.review(1, "coverage_bot", "changes", "", [("a.txt", 1, "Not covered.")])
    thread = site.thread(1, "bob", "Rename it.")
    site.reply(thread, "stranger", "To mine.")
    first = await objections()
    assert sorted(first.values()) == [
        "ann comments:\nDo not merge.",
        "bob comments:\nRename it.",
        "coverage_bot asks for changes.",
        "coverage_bot comments on a.txt:1:\nNot covered.",
    ]
    site.reply(thread, "ann", "To greet.")
    assert [text for key, text in (await objections()).items() if key not in first] == [
        "bob comments:\nRename it.\nann comments:\nTo greet."
    ]

    for name in ("ann", "bob", "coverage_bot"):
        site.review(1, name, "approve", "Good now." if name == "ann" else "")
    assert len(await objections()) == 2
    for discussion in site.discussions[1]:
        site.resolve(discussion)
    assert await objections() == {}
    site.comment(1, "ann", "Wait, one more thing.")
    assert list((await objections()).values()) == ["ann comments:\nWait, one more thing."]


async def test_the_newest_pipeline_of_each_kind_counts_and_only_for_this_commit(site, forge):
    old = await offered(site, forge)
    site.job(site.pipeline(old.head), "test", "success")
    site.job(site.pipeline(site.merged_result(1), "refs/merge-requests/1/merge"), "test", "success")
    offer = await offered(site, forge, {"b.txt": "two\n"}, old.head)

    async def verdict():
        return (await again(forge, offer)).checks

    assert await verdict() == "none"
    site.job(site.pipeline(offer.head), "test", "failed")
    site.job(site.pipeline(offer.head, source="web"), "test", "canceled")
    rerun = site.pipeline(offer.head, source="web")
    site.job(rerun, "test", "failed")
    site.job(rerun, "lint", "failed", allow_failure=True)
    assert await verdict() == "failed"
    site.job(rerun, "test", "success")
    assert await verdict() == "passed"

    merged_result = site.pipeline(site.merged_result(1), "refs/merge-requests/1/merge", "merge_request_event")
    for status, expected in (("running", "pending"), ("failed", "failed"), ("success", "passed")):
        site.job(merged_result, "test", status)
        assert await verdict() == expected


async def test_a_broken_ci_file_goes_back_with_its_cause(site, forge):
    offer = await offered(site, forge)
    site.pipeline(offer.head, status="failed", yaml_errors="jobs:test config should implement a script")
    red = await again(forge, offer)
    assert red.checks == "failed" and "should implement a script" in red.failed_checks


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ("test: {script: make}", True),
        ("pages: {script: make, only: [main, tags]}\n.hidden: {script: a}\nstages: [a]", False),
        ("pages: {script: make, only: {refs: [main]}}\ntest: {script: make}", True),
        ("pages: {only: [main, merge_requests]}", True),
        ("pages: {only: [main]}\ninclude: [more.yml]", True),
        ("pages: {extends: .deploy}\n.deploy: {only: [main]}", True),
        ("pages: {rules: [{if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $A}, {when: never}]}", False),
        ("pages: {rules: [{if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH || $A}]}", True),
        ("pages: {rules: [{if: $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH}]}", True),
        ("pages: {rules: [{if: $CI_COMMIT_TAG}, {when: always}]}", True),
        ("workflow: {rules: [{if: \"$CI_COMMIT_REF_NAME == 'main'\"}]}\ninclude: [more.yml]", False),
        ("pages: {rules: !reference [.a, rules]}", True),
        ("{{{", True),
    ],
)
def test_only_a_ci_file_that_plainly_keeps_to_the_base_is_not_waited_for(text, runs):
    assert may_run_for_changes(text, "main") == runs
