"""Teams and PMs that speak only the older, text form."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protoagent_plugins.project_board.api import Work
from protoagent_plugins.project_board.service.dispatch_text import dispatch_text, is_dispatch_text, read_dispatch_text
from tests.support.daemons import BOARD
from tests.support.portfolio import hold
from tests.support.servers import Answer
from tests.support.waiting import eventually, stays


class TextTeam:
    """Serves /features and nothing else of a board, and answers a message as a model would, in prose."""

    def __init__(self):
        self.features, self.messages = [], []
        self.act = self.create

    def add(self, title, state="ready", **more):
        feature = {"id": f"up-{len(self.features) + 1}x", "title": title, "board_state": state, "priority": 2}
        self.features.append(feature | {"attempts": [], "pr_url": "", "archived": False, "spec": "S", **more})
        return feature["id"]

    def create(self, title):
        return f"Done! I made {self.add(title)}."

    def __call__(self, request):
        if request.path.startswith(f"{BOARD}/features"):
            shown = [it for it in self.features if "include_archived=true" in request.path or not it["archived"]]
            return Answer({"features": shown})
        if request.path != "/a2a":
            return Answer({"detail": "Not Found"}, 404)
        [part] = request.json()["params"]["message"]["parts"]
        self.messages.append(part["text"])
        if (said := self.act(re.search(r"^Title: (.*)", part["text"], re.MULTILINE)[1])) is None:
            return None
        task = {"id": "t", "status": {"state": "TASK_STATE_COMPLETED"}, "artifacts": [{"parts": [{"text": said}]}]}
        return Answer({"jsonrpc": "2.0", "id": 1, "result": {"task": task}})


@pytest.fixture
def managed(daemons, server):
    def start(**settings):
        team, pm = TextTeam(), daemons.pm(**{"text_dispatch_grace_s": 0.1} | settings)
        pm.ok("POST", "/api/fleet/remotes", {"name": "old", "url": server(team).url})
        return pm, team

    return start


def test_a_board_with_only_features_is_rolled_up_and_diffed(managed):
    pm, team = managed()
    team.add("Ancient", "closed", archived=True)
    team.add("Waits", dag_blocked=True, attempts=[1, 2])
    team.add("Goes")
    [row] = pm.call("portfolio_rollup")["boards"]
    assert (row["counts"], len(row["blocked"]), len(row["stuck"])) == ({"ready": 2, "done": 1}, 1, 1)
    pm.call("portfolio_diff")
    team.features[1]["board_state"] = "done"
    team.features.pop()
    assert list(pm.call("portfolio_diff")["changes"]["old"]) == ["merged", "removed"]


def test_a_text_dispatch_counts_only_once_it_shows_on_the_board(managed):
    pm, team = managed()
    team.add("Search", "done")
    call = {"board": "old", "title": "Search", "spec": "S", "key": "k"}
    team.act = lambda _: "Done! I made up-1x."
    assert "does not show the feature" in pm.refusal("portfolio_dispatch", **call)["detail"]

    team.act = team.create
    made = pm.call("portfolio_dispatch", **call)
    assert (made["feature"], made["created"]) == ({"id": "up-2x", "title": "Search", "state": "ready"}, True)
    assert not pm.call("portfolio_dispatch", **call | {"key": "another"})["created"]
    team.features[1]["board_state"] = "done"
    assert pm.restart().call("portfolio_dispatch", **call)["feature"]["id"] == "up-2x"

    team.act = lambda title: team.create(f"Implement {title}")
    assert pm.call("portfolio_dispatch", board="old", title="Export", spec="S")["feature"]["id"] == "up-3x"
    assert (len(team.messages), len(team.features)) == (3, 3)


@pytest.mark.processes
def test_the_board_is_looked_at_before_a_retry(managed):
    pm, team = managed(text_dispatch_grace_s=30)
    hold(pm, "next", team.add("Blocker", "done"), board="old", on="old")
    asked, go_on = threading.Event(), threading.Event()
    team.act = lambda title: (asked.set(), go_on.wait(30), team.create(title))[-1]
    with ThreadPoolExecutor() as pool:
        pool.submit(pm.request, "POST", "/api/tools/portfolio_autodispatch")
        assert asked.wait(30)
        pm.kill()
        retry = pool.submit(pm.start().call, "portfolio_autodispatch")
        stays(lambda: not retry.done())
        go_on.set()
    assert [it["feature"] for it in retry.result()["dispatched"]] == ["up-2x"]
    assert len(team.messages) == 1


def test_follow_polls_such_a_board_and_stops_spending_its_tokens(managed):
    pm, team = managed(follow=True, poll_interval_s=0.1)
    hold(pm, "next", team.add("Blocker"), board="old", on="old")
    team.act = lambda _: "I would rather not."
    stays(lambda: not team.messages)
    team.features[0]["board_state"] = "done"
    eventually(lambda: "the next is in an hour" in pm.log)
    assert len(team.messages) == 3
    team.act = team.create
    eventually(lambda: pm.call("portfolio_autodispatch")["dispatched"])


def test_a_text_only_dispatch_makes_a_ready_feature_with_no_model(daemons):
    team = daemons.team()

    def send(message_id, *lines):
        opening = "Use the project_board plugin: board_create_feature and then board_mark_ready."
        text = "\n".join([opening, *lines, "Report back with the id."])
        return team.rpc(
            "SendMessage", {"message": {"role": "ROLE_USER", "messageId": message_id, "parts": [{"text": text}]}}
        )

    lines = (
        "Title: Add search",
        "Spec: One\nTitle: two\nReport three",
        "Acceptance criteria: - a\n- b",
        "Files to modify: a.py, b.py",
    )
    task = send("m1", *lines)["result"]["task"]
    [made] = team.features()
    assert task["status"]["state"] == "TASK_STATE_COMPLETED" and made["id"] in task["artifacts"][0]["parts"][0]["text"]
    assert [made[it] for it in ("board_state", "title", "spec", "acceptance_criteria", "files_to_modify")] == [
        *("ready", "Add search", "One\nTitle: two\nReport three", "- a\n- b", ["a.py", "b.py"])
    ]
    send("m2", *lines)
    send("m3", "Title: Add search", "Spec: Something else")
    assert len(team.features()) == 2
    assert "spec" in send("m4", "Title: No spec")["error"]["message"]


prose = st.lists(st.sampled_from(["a", "b c", "Title: x", "Spec: y", "Report z", "é"]), min_size=1).map("\n".join)


@given(st.sampled_from(["T", "Spec: T"]), prose, st.just("") | prose, st.lists(st.sampled_from(["a.py", "b c.py"])))
def test_the_words_read_back_as_the_work(title, spec, criteria, files):
    work = Work(title=title, spec=spec, acceptance_criteria=criteria, files_to_modify=files)
    assert is_dispatch_text(dispatch_text(work)) and read_dispatch_text(dispatch_text(work)) == work
