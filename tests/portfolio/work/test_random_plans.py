"""Random links, edits, removals, merges and reverts on a real PM and two teams, with replies that get lost.

The test plays both teams' loops: it merges a feature whenever its team does not hold it.
"""

import random
import re
from collections import Counter

import pytest

from tests.support.beads import close, close_as_merged
from tests.support.servers import forward
from tests.support.waiting import eventually

STEPS = 60
REVERTED = f"merged: commit {'c' * 40} (reverted)"


class World:
    def __init__(self, daemons, server, seed, tamper):
        self.random, self.losses, self.lossy = random.Random(seed), random.Random(seed), True
        self.teams = {name: daemons.team(name) for name in ("a", "b")}
        self.pm = daemons.pm(follow=True)
        for team in self.teams.values():
            self.pm.add(team, url=server(lambda request, team=team: self._relay(tamper(request), team)).url)
        self.specs = {}
        """By title, the spec that was last accepted."""
        self.names, self.links, self.dropped = {}, {}, set()
        """Each title's board:name, and each link's two titles."""

    def _relay(self, request, team):
        answer = forward(request, team.url)
        return None if request.path == "/a2a" and self.lossy and self.losses.random() < 0.4 else answer

    def accepted(self, tool, **arguments):
        response = self.pm.request("POST", f"/api/tools/{tool}", json=arguments)
        assert response.status_code != 500
        return response.json() if response.status_code == 200 else None

    def features(self):
        found = [it | {"team": team} for team in self.teams.values() for it in team.features()]
        twice = [title for title, times in Counter(it["title"] for it in found).items() if times > 1]
        assert not twice, f"sent twice: {twice}"
        return {it["title"]: it for it in found}

    def pick(self, most=1):
        return self.random.sample(sorted(self.names), min(most, len(self.names)))

    def target(self, title):
        return dict(zip(("board", "feature_id"), self.names[title].split(":"), strict=True))

    def dispatch(self):
        title, board = f"T{len(self.specs)}", self.random.choice("ab")
        self.specs[title], self.names[title] = "S", f"{board}:{self.teams[board].ready(title, 'S')}"

    def hold(self):
        title, board, blockers = (
            f"T{len(self.specs)}",
            self.random.choice("ab"),
            self.pick(self.random.choice((1, 1, 2))),
        )
        self.specs[title], self.names[title] = "S", f"{board}:{title}"
        assert self._link(title, blockers, title=title, spec="S")

    def link(self):
        """Mostly a newer one waits, so that most links are no cycle."""
        *blockers, waiter = sorted(self.pick(2), key=lambda it: int(it[1:]) + self.random.randrange(4))
        if waiter not in self.dropped:
            self._link(waiter, blockers)

    def _link(self, waiter, blockers, /, **work):
        board, name = self.names[waiter].split(":")
        named = [self.names[it] for it in blockers]
        made = self.accepted("portfolio_link", from_board=board, from_feature=name, blockers=named, **work)
        if made:
            self.links |= {it["id"]: (waiter, blocker) for it, blocker in zip(made["links"], blockers, strict=True)}
        return made

    def unlink(self):
        if self.links:
            del self.links[link := self.random.choice(list(self.links))]
            self.accepted("portfolio_link", remove=link)

    def edit(self):
        [title], spec = self.pick(), f"S{self.random.random()}"
        if self.accepted("portfolio_update_feature", **self.target(title), spec=spec):
            self.specs[title] = spec

    def cancel(self):
        [title] = self.pick()
        if self.accepted("portfolio_cancel_feature", **self.target(title)):
            self.dropped.add(title)

    def autodispatch(self):
        self.accepted("portfolio_autodispatch")

    def merge(self):
        features = self.features()
        free = [title for title, it in sorted(features.items()) if it["state"] == "ready" and not it["reason"]]
        for title in self.random.sample(free, min(2, len(free))):
            assert not (unmet := self.unmerged_blockers(title, features)), f"{title} merged before {unmet}"
            close_as_merged(features[title]["team"], features[title]["id"])

    def revert(self):
        """The PM learns of it a moment later, so the holds are waited for."""
        if merged := [it for _, it in sorted(self.features().items()) if it["ending"] == "merged"]:
            close((it := self.random.choice(merged))["team"], it["id"], REVERTED)
            self.pm.call("portfolio_plan")
            self.lossy = False
            self.autodispatch()
            self.lossy = True
            eventually(lambda: not self.unheld(), 5, explain=lambda: f"could have merged before: {self.unheld()}")

    def unheld(self):
        features = self.features()
        ready = (title for title, it in features.items() if it["state"] == "ready" and not it["reason"])
        return [title for title in ready if self.unmerged_blockers(title, features)]

    def unmerged_blockers(self, title, features):
        blockers = (blocker for waiter, blocker in self.links.values() if waiter == title)
        return [it for it in blockers if features.get(it, {}).get("ending") != "merged"]

    def check_nothing_is_lost(self):
        self.lossy = False
        assert self.pm.call("portfolio_autodispatch")["errors"] == []
        held, features = {it["title"]: it for it in self.pm.call("portfolio_plan")["held"]}, self.features()
        for title, spec in self.specs.items():
            if title in self.dropped:
                assert title not in held and features.get(title, {"state": "cancelled"})["state"] == "cancelled"
            else:
                assert (title in held) != (title in features), f"{title} is lost"
                assert (held | features)[title]["spec"].split("\n")[0] == spec, f"an edit of {title} is lost"
        for title in held:
            assert self.unmerged_blockers(title, features) or not held[title]["blockers"], f"{title} is stuck"
        return features


def play(daemons, server, seed, tamper=lambda request: request):
    world = World(daemons, server, seed, tamper)
    weights = {"dispatch": 2, "hold": 4, "link": 3, "unlink": 2, "edit": 3, "merge": 7, "autodispatch": 2}
    weights |= {"cancel": 0.5, "revert": 0.7}
    opening = ["dispatch"] * 6 + ["hold"] * 8 + ["link"] * 6 + ["merge", "autodispatch"] * 2
    for move in opening + world.random.choices(list(weights), list(weights.values()), k=STEPS):
        getattr(world, move)()
        if world.random.random() < 0.03:
            world.pm.restart()
    for _ in range(5):
        world.autodispatch()
        world.merge()
    return world.check_nothing_is_lost()


@pytest.mark.parametrize("seed", range(4))
def test_no_work_is_lost_sent_twice_or_merged_before_a_blocker(daemons, server, seed):
    features = play(daemons, server, seed)
    assert sum("This work was held" in it["spec"] for it in features.values()) >= 2


def replacing(old, new):
    def tamper(request):
        request.body = re.sub(old, lambda _: new(), request.body)
        return request

    return tamper


@pytest.mark.parametrize(
    ("tamper", "complaint"),
    [
        (replacing(rb'"key": "held-', lambda: f'"key": "{random.random()}'.encode()), "sent twice"),
        (replacing(rb'"reason": "Its PM[^"]*', lambda: b'"reason": "'), "merged before"),
        (replacing(rb'"spec": "S0', lambda: b'"spec": "Other'), "is lost"),
    ],
    ids=["keys", "holds", "edits"],
)
def test_each_check_can_fail(daemons, server, tamper, complaint):
    with pytest.raises(AssertionError, match=complaint):
        play(daemons, server, 0, tamper)
