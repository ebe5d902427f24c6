"""What only GitHub does, and how the client meets a site that misbehaves."""

import time

import pytest

from protoagent.sdk import PeerError
from protoagent_plugins.forges.api import NotYet, open_repository
from tests.support.repos import commit, git
from tests.support.servers import Answer

BRANCH = "feat/bd-1"


@pytest.fixture
def plugin(on_github, forges):
    return forges(on_github.settings(), on_github.env)


@pytest.fixture
async def forge(on_github, plugin):
    return await plugin.open(await open_repository(on_github.checkout))


@pytest.fixture
async def tracker(on_github, plugin):
    return await plugin.tracker(on_github.url)


@pytest.fixture
def head(on_github):
    return commit(on_github.checkout, {"a.txt": "one\n"})


def answers_first(site, *answers):
    waiting = list(answers)
    site.server.requests.clear()
    site.server.answer = lambda request: waiting.pop(0) if waiting else site.answer(request)


async def test_check_runs_count_along_with_statuses(on_github, forge, head):
    await forge.offer(BRANCH, head, "A", "x" * 70_000)
    on_github.status(head, "success")
    suite = on_github.suite(head, app="other-ci")
    for n in range(120):
        suite.run(f"job {n}", ("success", "neutral", "skipped")[n % 3])
    assert (await forge.inspect(BRANCH)).checks == "passed"
    suite.run("last", None)
    assert (await forge.inspect(BRANCH)).checks == "pending"

    suite.run("last", "timed_out", "Slow.", [{"path": "a.txt", "start_line": 1, "message": "Here."}])
    red = await forge.inspect(BRANCH)
    assert (red.checks, red.failed_checks) == ("failed", "last: timed_out\na.txt:1: Here.\nSlow.")


async def test_a_review_that_arrives_in_the_middle_of_a_poll_is_read_whole(on_github, forge, head):
    offer = await forge.offer(BRANCH, head, "A", "")

    def answer(request):
        if "/reviews" in request.path and not on_github.reviews.get(offer.number):
            on_github.review(offer.number, "critic[bot]", "changes", "Unsafe.", [("a.txt", 1, "Escape this.")])
        return on_github.answer(request)

    on_github.server.answer = answer
    [review] = (await forge.inspect(BRANCH)).requested_changes
    assert review.text.endswith("Unsafe.\na.txt:1: Escape this.")


async def test_a_poll_with_no_news_costs_no_quota(on_github, forge, head):
    offer = await forge.offer(BRANCH, head, "A", "")
    await forge.inspect(BRANCH, head, offer.number)
    on_github.server.requests.clear()
    left = dict(on_github.site.limits.remaining)

    assert await forge.inspect(BRANCH, head, offer.number) == offer
    assert on_github.server.requests and on_github.site.limits.remaining == left


async def test_an_unchanged_full_page_does_not_hide_the_next(on_github, tracker):
    for n in range(100):
        on_github.open_issue(f"Issue {n}")
    assert len(await tracker.issues()) == 100
    on_github.open_issue("One more")
    assert len(await tracker.issues()) == 101


async def test_a_merge_is_found_without_merge_commit_sha(on_github, forge, head):
    offer = await forge.offer(BRANCH, head, "A", "")
    on_github.squash(offer.number)
    landed = on_github.pull_details[1].pop("merge_commit_sha")
    on_github.push("main", {"later.txt": "later\n"})
    assert (await forge.inspect(BRANCH, head, offer.number)).merge_commit == landed


async def test_the_lease_keeps_a_commit_pushed_at_the_last_moment(on_github, forge, head):
    await forge.offer(BRANCH, head, "A", "")
    theirs = []

    def pushes_first(request):
        if "git-receive-pack" in request.path:
            on_github.server.answer = on_github.answer
            theirs.append(on_github.push(BRANCH, {"b.txt": "two\n"}))
        return on_github.answer(request)

    on_github.server.answer = pushes_first
    with pytest.raises(NotYet, match="moved"):
        await forge.offer(BRANCH, commit(on_github.checkout, {"c.txt": "three\n"}), "A", "")
    assert [on_github.branches()[BRANCH]] == theirs


async def test_a_short_rate_limit_is_waited_out(on_github, tracker):
    answers_first(on_github, Answer({}, 403, {"Retry-After": 1}))
    assert await tracker.issues() == []
    assert len(on_github.server.requests) == 2


@pytest.mark.parametrize("kind", ["retry-after", "primary", "secondary", "bare"])
async def test_nothing_is_sent_during_a_long_rate_limit(on_github, tracker, kind):
    refusals = {
        "retry-after": Answer({}, 429, {"Retry-After": 600}),
        "primary": Answer({}, 403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 600}),
        "secondary": Answer({"message": "You have exceeded a secondary rate limit."}, 403),
        "bare": Answer(b"", 429),
    }
    answers_first(on_github, refusals[kind])
    for _ in range(3):
        with pytest.raises(PeerError, match="rate limit is used up until"):
            await tracker.issues()
    assert len(on_github.server.requests) == 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer(b"<html>Sign in</html>"), "not JSON"),
        (Answer({"a": 1}), "a list was expected"),
        (Answer([{"number": "x"}]), "makes no sense"),
        (Answer(b"Bad gateway", 502), "502"),
        (Answer({"message": "Not Found", "errors": 5}, 404), "check the token in GITHUB_TOKEN"),
        (Answer(status=304), "not JSON"),
    ],
)
async def test_a_bad_answer_is_a_peer_error(on_github, tracker, answer, cause):
    answers_first(on_github, answer)
    with pytest.raises(PeerError, match=cause):
        await tracker.issues()


async def test_a_write_that_times_out_is_looked_up(on_github, forges):
    tracker = await forges(on_github.settings(request_timeout_s=2), on_github.env).tracker(on_github.url)

    def hangs_after_writing(request):
        answer = on_github.answer(request)
        return answer if request.method == "GET" else on_github.server.closing.wait() and None

    on_github.server.answer = hangs_after_writing
    assert (await tracker.file("f-1", "Fix it", "")).issue.number == len(on_github.items) == 1


async def test_the_token_goes_to_no_other_origin(on_github, forge, tracker, server):
    elsewhere = server(lambda request: Answer([]))
    answers_first(on_github, Answer(status=301, headers={"Location": "/api/v3/repos/ann/app/issues"}))
    assert await tracker.issues() == []
    answers_first(on_github, Answer([], headers={"Link": f'<{elsewhere.url}/issues?page=2>; rel="next"'}))
    assert await tracker.issues() == []

    git(on_github.checkout, "config", f"url.{elsewhere.url}/.insteadOf", f"{on_github.site_url}/")
    assert await forge.base_commit() == on_github.branches()["main"]

    on_github.server.answer = lambda request: Answer(status=301, headers={"Location": elsewhere.url + request.path})
    for call in (tracker.issues, forge.base_commit):
        with pytest.raises(PeerError):
            await call()
    assert elsewhere.requests == []


async def test_issues_are_listed_with_no_type_which_github_reads_as_an_issue_type(on_github, tracker):
    on_github.open_issue("One")
    assert [it.title for it in await tracker.issues()] == ["One"]
    assert not any("type=" in it.path for it in on_github.server.requests)


async def test_polls_of_a_transferred_repository_cost_no_redirects(on_github, forge, head):
    offer = await forge.offer(BRANCH, head, "A", "")
    on_github.transfer()
    await forge.inspect(BRANCH)
    on_github.server.requests.clear()
    assert await forge.inspect(BRANCH, head, offer.number) == offer
    assert all("/bob/app" in it.path for it in on_github.server.requests)
