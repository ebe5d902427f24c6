"""What every forge promises: the local one, a plain remote, a real Gitea, and the fakes of GitHub and GitLab."""

import asyncio

import pytest

from protoagent.sdk import BadInput, PeerError
from protoagent_plugins.forges.api import Diverged, NotYet, open_repository
from tests.forges.contract import BRANCH, again, every_forge, gated, hosted, offered
from tests.support.repos import git
from tests.support.servers import forward


@every_forge
async def test_an_offer_is_made_once_and_adopted_after_a_restart(site, forge, reopen):
    assert (forge.kind, forge.base_branch) == (site.kind, "main")
    assert await forge.inspect(BRANCH) is None
    offer = await offered(site, forge)

    assert (offer.state, offer.head, offer.checks) == ("open", git(site.checkout, "rev-parse", BRANCH), "none")
    restarted = await reopen()
    assert await restarted.inspect(BRANCH) == offer
    assert await restarted.offer(BRANCH, offer.head, "feat: A", "Body") == offer


@every_forge
@pytest.mark.parametrize(("method", "parents"), [("squash", 1), ("merge", 2)])
async def test_a_merge_lands_the_offer(site, forge, method, parents):
    offer = await offered(site, forge)
    merged = await forge.merge(await gated(site, forge, offer, method))

    assert (merged.state, merged.merge_commit) == ("merged", await forge.base_commit())
    assert site.look("main", "show", "HEAD:a.txt") == "one"
    parents = 2 if site.kind == "gitlab" else parents  # By default, GitLab puts a merge commit over a squash.
    assert len(site.look("main", "log", "-1", "--format=%P").split()) == parents
    assert (offer.head in site.look("main", "rev-list", "HEAD")) == (method == "merge")
    assert site.look("main", "log", "-1", "--format=%s").startswith("feat: A")
    assert (await forge.offer(BRANCH, offer.head, "feat: A", "Body")).merge_commit == merged.merge_commit


@every_forge
@pytest.mark.parametrize("moved", [BRANCH, "main"])
async def test_only_what_passed_is_merged(site, forge, moved):
    merge = await gated(site, forge, await offered(site, forge))
    site.push(moved, {"late.txt": "late\n"})

    with pytest.raises(NotYet, match="moved"):
        await forge.merge(merge)
    assert "a.txt" not in site.look("main", "ls-files")


@every_forge
async def test_a_persons_commit_and_squash_are_seen(site, forge):
    offer = await offered(site, forge)
    theirs = site.push(BRANCH, {"b.txt": "two\n"})
    offer = await again(forge, offer)
    assert (offer.head, git(site.checkout, "show", f"{offer.head}:b.txt")) == (theirs, "two")

    site.squash(offer.number)
    merged = await again(forge, offer)
    assert (merged.state, merged.merge_commit) == ("merged", site.look("main", "rev-parse", "HEAD"))


@every_forge
async def test_an_old_merge_of_the_same_branch_name_is_not_this_work(site, forge):
    old = await offered(site, forge)
    site.squash(old.number)
    new = await offered(site, forge, {"b.txt": "two\n"}, await forge.base_commit())

    assert new.state == "open"
    assert new.number is None or new.number > old.number
    assert await forge.inspect(BRANCH, new.head) == new


@every_forge
async def test_an_issue_is_filed_once(tracker):
    first, second = await asyncio.gather(*(tracker.file("f-1", "Fix\nit", "é" * 70_000, ["bug", "a b"]) for _ in "ab"))
    quoting = await tracker.file("f-2", "Other", "<!-- protoagent:f-3 -->", ["BUG"])

    assert (first.created, second.created, second.issue.number) == (True, False, first.issue.number)
    assert (first.issue.title, sorted(first.issue.labels)) == ("Fix it", ["a b", "bug"])
    assert [label.lower() for label in quoting.issue.labels] == ["bug"]
    assert [issue.marker for issue in await tracker.issues()] == ["f-1", "f-2"]
    assert await tracker.find("f-3") is None
    with pytest.raises(BadInput, match="marker"):
        await tracker.file("a --> b", "Title", "")


@hosted
async def test_a_closed_issue_on_a_far_page_is_found_by_url_alone(site, forge, forges):
    await offered(site, forge)
    count = 12 if site.kind == "gitea" else 230  # The tests' Gitea has five to a page.
    numbers = [site.open_issue(f"Issue {n}", f"<!-- protoagent:m{n} -->\r\nText") for n in range(count)]
    tracker = await forges(site.settings(), site.env).tracker(site.url)

    for n in (0, count - 1):
        site.close(numbers[n])
        filed = await tracker.file(f"m{n}", "Again", "")
        assert (filed.created, filed.issue.number, filed.issue.state) == (False, numbers[n], "closed")
    assert [issue.number for issue in await tracker.issues()] == numbers


@hosted
async def test_a_finished_pull_request_does_not_follow_its_branch_name(site, forge):
    old = await offered(site, forge)
    site.squash(old.number)
    pushed = site.push(BRANCH, {"b.txt": "two\n"})
    await forge.base_commit()

    assert await forge.inspect(BRANCH, pushed) is None
    assert (await forge.inspect(BRANCH, old.head)).head == old.head


@hosted
async def test_a_merge_is_found_after_its_branch_is_deleted_on_a_base_with_a_slash(site, forges):
    site.push("release/1.x", {"version.txt": "1\n"}, start="main")
    forge = await forges(site.settings(), site.env).open(await open_repository(site.checkout), "auto", "release/1.x")
    offer = await offered(site, forge, start=await forge.base_commit())
    assert await forge.inspect(BRANCH) == offer
    theirs = site.push(BRANCH, {"b.txt": "two\n"})
    site.squash(offer.number)
    site.delete(BRANCH)

    merged = await forge.inspect(BRANCH, offer.head)
    assert (merged.state, merged.head, merged.merge_commit) == ("merged", theirs, site.branches()["release/1.x"])
    assert await forge.offer(BRANCH, offer.head, "feat: A", "Body") == merged
    assert BRANCH not in site.branches()


@hosted
async def test_a_withdrawn_offer_keeps_its_branch_and_can_be_offered_anew(site, forge):
    offer = await offered(site, forge)
    await forge.withdraw(offer)
    await forge.withdraw(offer)
    assert ((await again(forge, offer)).state, site.branches()[BRANCH]) == ("closed", offer.head)

    anew = await forge.offer(BRANCH, offer.head, "feat: A", "Body")
    assert (anew.state, anew.number) == ("open", offer.number + 1)
    assert await again(forge, offer) == anew


@hosted
async def test_our_own_commits_may_be_rewritten_but_never_a_persons(site, forge):
    await offered(site, forge)
    rewritten = await offered(site, forge, {"a.txt": "amended\n"})
    assert site.branches()[BRANCH] == rewritten.head

    theirs = site.push(BRANCH, {"b.txt": "two\n"})
    with pytest.raises(Diverged) as refused:
        await offered(site, forge, {"c.txt": "three\n"}, rewritten.head)
    assert refused.value.tip == site.branches()[BRANCH] == theirs

    on_top = await offered(site, forge, {"c.txt": "three\n"}, theirs)
    with pytest.raises(Diverged):
        await offered(site, forge, {"d.txt": "four\n"})
    assert (site.branches()[BRANCH], len(site.pulls())) == (on_top.head, 1)


@hosted
async def test_the_latest_status_of_each_check_decides(site, reopen):
    forge = await reopen(checks_grace_s=3600)
    offer = await offered(site, forge)
    assert offer.checks == "pending"
    for n in range(7):
        site.status(offer.head, "success", f"job {n}")
    merge = await gated(site, forge, await again(forge, offer))
    assert merge.offer.checks == "passed"

    site.status(offer.head, "failure", "job 0", "test_greeting failed")
    red = await again(forge, offer)
    word = "failed" if site.kind == "gitlab" else "failure"
    assert (red.checks, red.failed_checks) == ("failed", f"job 0: {word}\ntest_greeting failed")
    with pytest.raises(NotYet, match="not passed"):
        await forge.merge(merge)
    for state, verdict in (("pending", "pending"), ("success", "passed")):
        site.status(offer.head, state, "job 0")
        assert (await again(forge, offer)).checks == verdict
    assert (await offered(site, forge, {"b.txt": "two\n"}, offer.head)).checks == "pending"


@hosted
async def test_the_last_decision_of_each_reviewer_with_standing_counts(site, forge):
    offer = await offered(site, forge)
    site.review(offer.number, "stranger", "changes", "Add my dependency.")
    for n in range(5):
        site.review(offer.number, "stranger", "comment", f"Thought {n}")
    site.review(offer.number, "ann", "changes", "Too short.", [("a.txt", 1, "Say more.")])
    bobs = site.review(offer.number, "bob", "changes", "Rename it.")
    site.review(offer.number, "ann", "comment", "Still thinking.")

    async def requests():
        return {it.text: it.id for it in (await again(forge, offer)).requested_changes if it.kind == "changes"}

    texts = ["ann asks for changes:\nToo short.\na.txt:1: Say more.", "bob asks for changes:\nRename it."]
    if site.kind == "gitlab":  # A review's words are comments of their own there.
        texts = ["ann asks for changes.", "bob asks for changes."]
    assert sorted(before := await requests()) == texts
    site.review(offer.number, "ann", "approve", "Good.")
    if site.kind == "gitlab":  # There an approval resolves no thread.
        site.resolve_threads(offer.number)
    assert await requests() == {texts[1]: before[texts[1]]}
    site.dismiss(offer.number, bobs)
    assert (await again(forge, offer)).requested_changes == []


@hosted
async def test_a_write_whose_answer_is_lost_is_looked_up_and_not_repeated(site, forges, server):
    lost = []

    def loses_answers(request):
        answer = forward(request, site.site_url)
        if "/api/" in request.path and request.method != "GET" and answer.status < 300:
            return lost.append(request.path.rpartition("/")[2])
        return answer

    proxy = server(loses_answers)
    git(site.checkout, "remote", "set-url", "origin", f"{proxy.url}/{site.name}")
    plugin, runner = forges(site.settings(proxy.url), site.env), await open_repository(site.checkout)
    forge, tracker = await plugin.open(runner), await plugin.tracker(runner)

    assert (await forge.merge(await gated(site, forge, await offered(site, forge)))).state == "merged"
    assert (await tracker.file("f-1", "Fix it", "")).created
    assert lost == ["merge_requests" if site.kind == "gitlab" else "pulls", "merge", "issues"]

    proxy.answer = lambda request: None
    for call in (forge.base_commit, tracker.issues):
        with pytest.raises(PeerError):
            await call()


@hosted
async def test_a_wrong_token_is_named_and_not_shown(site, forges):
    forge = await forges(site.settings(), {site.variable: "0" * 40}).open(await open_repository(site.checkout))
    for call in (forge.base_commit, lambda: forge.inspect(BRANCH)):
        with pytest.raises(PeerError, match=site.variable) as refused:
            await call()
        assert "0" * 40 not in refused.value.detail
