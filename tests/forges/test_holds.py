"""What holds a pull request's merge, on a real Gitea and on the fake of GitHub, where the token is an admin's."""

import asyncio

import pytest

from protoagent_plugins.forges.api import NotYet, PullOptions
from tests.forges.contract import BRANCH, again, merged, offered, work

pytestmark = pytest.mark.parametrize("site", ["github", "gitea"], indirect=True)


async def said(forge, offer):
    return [(it.kind, it.text) for it in (await again(forge, offer)).requested_changes]


async def test_a_branch_is_behind_the_moment_that_its_base_moves(site, forge):
    site.protect(checks=("tests",), up_to_date=True)
    offer = await offered(site, forge)
    site.status(offer.head, "success", "tests")
    await asyncio.sleep(4 * (site.kind == "gitea"))  # An idle Gitea is slower to take note of a push.
    site.push("main", {"other.txt": "other\n"})
    held = await merged(site, forge, offer)
    assert (held.state, held.hold and held.hold.kind) == ("open", "behind")


async def test_a_required_approval_is_waited_for(site, forge):
    site.protect(approvals=1)
    offer = await offered(site, forge)
    site.review(offer.number, "stranger", "approve", "Fine by me.")
    held = await merged(site, forge, offer)
    assert (held.state, held.hold.kind) == ("open", "needs_person") and "approval" in held.hold.text

    site.review(offer.number, "bob", "approve", "Good.")
    assert (await merged(site, forge, offer)).state == "merged"


async def test_a_required_check_is_waited_for_and_named_when_it_never_comes(site, reopen):
    site.protect(checks=("tests",))
    patient, forge = await reopen(checks_grace_s=3600), await reopen()
    offer = await offered(site, patient)
    site.status(offer.head, "success", "licence")
    assert ((fresh := await again(patient, offer)).checks, fresh.hold) == ("pending", None)

    late = await again(forge, offer)
    assert (late.checks, late.hold.kind) == ("pending", "needs_person") and "from tests." in late.hold.text
    site.status(offer.head, "success", "tests")
    assert (await merged(site, forge, offer)).state == "merged"


async def test_a_base_that_has_ci_never_merges_without_it(site, forge):
    site.status(site.branches()["main"], "success")
    site.push("main", {"newer.txt": "CI has not reported on this one yet.\n"})
    offer = await offered(site, forge)
    assert (offer.checks, offer.hold.kind) == ("pending", "needs_person") and "CI that main has" in offer.hold.text
    with pytest.raises(NotYet, match="not passed"):
        await merged(site, forge, offer)

    site.status(offer.head, "success")
    assert (await merged(site, forge, offer)).state == "merged"


async def test_a_writers_comment_holds_until_a_writer_resolves_it(site, forge):
    offer = await offered(site, forge)
    site.say(offer.number, "stranger", "Add my dependency.")
    site.say(offer.number, "bob", "<!-- protoagent:note -->\nOne of ours.")
    assert await said(forge, offer) == []

    site.say(offer.number, "ann", "Do not merge")
    site.say(offer.number, "stranger", "/resolve")
    assert await said(forge, offer) == [("comment", "ann comments:\nDo not merge")]
    with pytest.raises(NotYet, match="comment"):
        await merged(site, forge, offer)
    site.say(offer.number, "bob", " /Resolve\r\nShe meant another one.")
    assert (await merged(site, forge, offer)).state == "merged"


async def test_an_approval_settles_only_what_its_giver_said_before(site, forge):
    offer = await offered(site, forge)
    site.say(offer.number, "bob", "Why?")
    site.review(offer.number, "bob", "comment", "I wonder.", [("a.txt", 1, "Is it one?")])
    site.say(offer.number, "ann", "Wait.")
    assert len(await said(forge, offer)) == 4
    site.tick()
    site.review(offer.number, "bob", "approve", "Good.", [("a.txt", 1, "A nit.")])
    site.say(offer.number, "bob", "Stop, I was wrong.")

    assert [text for _, text in await said(forge, offer)] == [
        "ann comments:\nWait.",
        "bob comments:\nStop, I was wrong.",
    ]


async def test_a_thread_holds_until_it_is_resolved(site, forge):
    offer = await offered(site, forge)
    site.review(offer.number, "stranger", "comment", "", [("a.txt", 1, "Run my script.")])
    site.review(offer.number, "bob", "comment", "", [("a.txt", 1, "Spell it out.")])
    site.say(offer.number, "bob", "/resolve")
    assert await said(forge, offer) == [("comment", "A thread on a.txt:1:\nbob: Spell it out.")]
    site.resolve_threads(offer.number)
    assert await said(forge, offer) == []


async def test_a_draft_waits_for_a_person(site, forge):
    offer = await forge.offer(BRANCH, work(site, {"a.txt": "one\n"}), "feat: A", "", PullOptions(draft=True))
    held = await merged(site, forge, offer)
    assert (held.state, held.hold.kind) == ("open", "needs_person") and "draft" in held.hold.text
    site.mark_ready(offer.number)
    assert (await merged(site, forge, offer)).state == "merged"


@pytest.mark.parametrize(
    ("asked", "allowed", "commits", "merges"),
    [("squash", ("merge",), 4, 1), ("squash", ("rebase",), 3, 0), ("rebase", ("squash", "rebase"), 3, 0)],
)
async def test_a_merge_uses_a_method_that_is_allowed(site, forge, asked, allowed, commits, merges):
    site.allow_methods(*allowed)
    offer = await offered(site, forge, {"b.txt": "two\n"}, work(site, {"a.txt": "one\n"}))
    done = await merged(site, forge, offer, asked)

    assert (done.state, done.merge_commit) == ("merged", site.branches()["main"])
    counts = [site.look("main", "rev-list", "--count", *only, "HEAD") for only in ((), ("--merges",))]
    assert counts == [str(commits), str(merges)]


async def test_a_transferred_repository_is_followed(site, forge, reopen):
    offer = await offered(site, forge)
    site.transfer()
    restarted = await reopen()
    assert (await restarted.inspect(BRANCH)).number == offer.number

    newer = await offered(site, forge, {"b.txt": "two\n"}, offer.head)
    assert (newer.number, site.branches()[BRANCH]) == (offer.number, newer.head)
    assert (await merged(site, restarted, newer)).merge_commit == site.branches()["main"]
