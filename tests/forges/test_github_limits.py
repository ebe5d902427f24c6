"""Staying inside GitHub's limits. Hours pass on a clock that the tests move."""

import httpx
import pytest

from protoagent.sdk import PeerError
from protoagent_plugins.forges.github import KIND
from protoagent_plugins.forges.hosted.rate_limit import RateLimit
from tests.support.boxes import unconfined_box
from tests.support.github.limits import Limits, Use
from tests.support.repos import git
from tests.support.servers import Answer
from tests.support.waiting import eventually


class Client:
    """It waits as long as `RateLimit` says, and the fake's limits judge it."""

    def __init__(self):
        self.site, self.limit = Limits(), RateLimit("GitHub", KIND.site(KIND.settings()).limits)
        self.started = self.now = float(self.site.reset - 3600)

    def ask(self, status=200, writes=False):
        self.now += self.limit.wait_s(self.now, writes=writes) + 0.001
        answer = self.site.apply(Use(self.now, "core", writes), lambda: Answer(status=status))
        self.limit.note_request(self.now, writes=writes)
        headers = {name: str(value) for name, value in answer.headers.items()}
        assert not self.limit.refused(self.now, httpx.Response(answer.status, headers=headers, json=str(answer.body)))

    def poll(self, status):
        self.now += self.limit.wait_for_poll_s(self.now)
        for _ in range(7):
            self.ask(status)


def test_polls_that_all_bring_news_last_the_hour_and_leave_room_for_merges():
    client, least = Client(), 5000
    while client.now < client.started + 4000:
        client.poll(200)
        least = min(least, client.site.remaining["core"])
    assert 450 < least < 600


def test_polls_with_no_news_leave_room_in_each_minute():
    client = Client()
    for _ in range(200):
        client.poll(304)
    before = client.now
    for _ in range(60):
        client.ask(writes=True)
    assert client.now - before < 1 and 120 < before - client.started < 190


def test_reads_and_writes_in_a_rush_are_paced_and_the_501st_write_of_an_hour_is_not_sent():
    client = Client()
    for _ in range(500):
        client.ask(writes=True)
        for _ in range(8):
            client.ask(304)
    with pytest.raises(PeerError, match="limit on creating content is used up until"):
        client.ask(writes=True)
    client.ask()
    client.now = client.started + 3602
    client.ask(writes=True)


def test_the_teams_of_a_host_share_one_rate_limit(on_github, daemons, tmp_path):
    site, second = on_github, tmp_path / "second"
    git(tmp_path, "clone", "-q", site.checkout, second)
    git(second, "remote", "set-url", "origin", site.url)
    site.server.answer = lambda it: Answer({}, 429, {"Retry-After": 600}) if "/api/" in it.path else site.answer(it)
    command = ("up", site.checkout, second, "--coder", "echo x > x.txt")
    box = {"PROTOAGENT_BOX_ROOT": unconfined_box(tmp_path / "box", forges=site.settings())}
    pm = daemons.start("pm", command=command, env=site.env | box, process=True)

    for board in ("checkout", "second"):
        made = pm.call("portfolio_dispatch", board=board, title="Greet", spec="Say hello.")["feature"]
        asked = {"board": board, "feature_id": made["id"]}
        eventually(lambda asked=asked: "rate limit is used up" in str(pm.call("portfolio_feature", **asked)), 60)
    assert sum("/api/" in it.path for it in site.server.requests) == 1
