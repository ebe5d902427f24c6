"""Today's daemon opens what each released version wrote, and finds everything in it."""

import json
import re
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

from protoagent import __version__
from protoagent.storage.json_file import JsonFile
from protoagent_plugins.portfolio.work.files import LinkFiles
from tests.portfolio.test_mixed_fleets import TextTeam
from tests.support import flows, spawned
from tests.support.daemons import BOARD, Daemon
from tests.support.portfolio import titles
from tests.support.repos import make_repo
from tests.support.servers import Answer, serve
from tests.support.waiting import eventually
from tests.upgrades.states import STATES, restore

ROOT = Path(__file__).parents[2]
SOURCES = {
    ".".join([package, *path.relative_to(ROOT / folder).with_suffix("").parts]): path.read_text()
    for package, folder in (("protoagent", "protoagent"), ("protoagent_plugins", "plugins"))
    for path in (ROOT / folder).rglob("*.py")
}
ALL_SOURCE = "\n".join(SOURCES.values())
NEVER_LEFT_BEHIND = {
    "Address",  # It lasts only as long as a daemon.
    "IssueFile",  # No bundled plugin writes it.
    "_HandedOver",  # It lasts only through a restart.
}
DOCUMENTS = {
    "Announced": "team/boards/*/announced.json",
    "Archive": "pm/portfolio_archive/*/*board*.json",
    "Attempts": "pm/portfolio_text_dispatches.json",
    "Campaign": "pm/portfolio_campaigns/*.json",
    "Choice": "team/boards/*/repository.json",
    "Deliveries": "pm/review/delivered/*.json",
    "Intents": "pm/portfolio_dispatches.json",
    "Jobs": "pm/schedules.json",
    "LinkList": "pm/portfolio_links.json",
    "MemberList": "pm/members.json",
    "PluginList": "pm/plugins.json",
    "Remembered": "pm/portfolio_limits.json",
    "RemoteList": "pm/remotes.json",
    "Snapshot": "pm/portfolio_snapshots/default/*.json",
    "TeamList": "pm/portfolio_teams.json",
    "Variants": "pm/flows/variants.json",
    "WorkspaceState": "pm/members/standing/boards/*/indexes/*/state.json",
}


@pytest.fixture(scope="module", params=sorted(path.name for path in STATES.iterdir()))
def fleet(request, shared_daemons):
    state, folder = STATES / request.param, shared_daemons.folder / request.param
    with serve(TextTeam()) as older, serve(lambda _: Answer({}, 404)) as other:
        places = {"@ROOT@": str(folder), "@PYTHON@": sys.executable, "@OLDER_URL@": older.url, "@OTHER_URL@": other.url}

        def start(name):
            shared_daemons.all.append(daemon := Daemon(folder / "homes" / name, {}, token=f"dummy-{name}-token"))
            restore(state / name, daemon.home, places)
            places[f"@{name.upper()}_URL@"] = daemon.start().url
            return daemon

        for name in ("team", "kept", "standing"):
            make_repo(folder / "repos" / name)
        team, pm = start("team"), start("pm")
        ids = json.loads((state / "ids.json").read_text())
        yield SimpleNamespace(team=team, pm=pm, older=older.answer, state=state, **ids)
        pm.stop()
        team.stop()


def test_this_version_has_a_state_with_every_format():
    state = STATES / __version__
    documents = set(re.findall(r"class (\w+)\(Document\)", ALL_SOURCE))
    assert documents - NEVER_LEFT_BEHIND == DOCUMENTS.keys(), "have record.py write the new format, and name it here"
    assert [name for name, pattern in DOCUMENTS.items() if not list(state.glob(pattern))] == []
    databases = set(re.findall(r'"(\w+)\.sqlite3"', ALL_SOURCE))
    assert databases == {path.name.partition(".")[0] for path in state.rglob("*.sql")}


def test_a_team_has_its_board_keys_runs_tasks_and_conversations(fleet):
    team = fleet.team
    assert titles(team) == ["In the backlog", "Keyed", "Merged"]
    again = fleet.pm.call("portfolio_dispatch", board="team", title="Other", spec="Other.", key="a-key")
    assert (again["created"], again["feature"]["title"], again["feature"]["state"]) == (False, "Keyed", "done")
    progress = team.ok("GET", f"{BOARD}/features/{again['feature']['id']}/progress")
    assert progress["spend"]["runs"] == 1 and progress["timeline"]
    assert team.call("board_status")["paused"]
    assert "Hello to you." in str(team.rpc("GetTask", {"id": fleet.task})["result"])
    assert "Hello to you." in str(team.ok("GET", "/api/conversations/talk"))


def test_each_turn_says_how_it_ended(fleet):
    listed = fleet.team.call("list_conversations", scheduled=False)["conversations"]
    turns = {it["context_id"]: fleet.team.call("read_conversation", context_id=it["context_id"]) for it in listed}
    states = {name: [turn["state"] for turn in it["turns"]] for name, it in turns.items()}
    keeps_failures = fleet.state.name not in ("0.1.0", "0.2.0")
    assert states == {"talk": ["answered"], **({"broken": ["failed"]} if keeps_failures else {})}


def test_a_teams_journal_puts_back_a_board_that_is_rolled_back(fleet):
    board = fleet.team.home / "board" / "issues.jsonl"
    board.write_text(board.read_text().splitlines()[0] + "\n")
    assert titles(fleet.team.restart()) == ["In the backlog", "Keyed", "Merged"]


def test_a_pm_has_its_boards_links_and_baselines_and_sends_nothing_again(fleet):
    pm = fleet.pm
    eventually(lambda: all(spawned.answers(pm, name) for name in ("team", "older", "kept")))
    links = {link["from_feature"]: link["dispatched"] for link in pm.call("portfolio_plan")["links"]}
    assert links == {"released": True, "held": False}
    assert pm.call("portfolio_autodispatch")["dispatched"] == fleet.older.messages == []
    diff = pm.call("portfolio_diff")
    assert "team" not in {*diff["baselined"], *diff["changes"]} and not diff["errors"]
    assert [it["title"] for it in diff["changes"]["gone"]["cancelled"]] == ["A feature"]
    assert [it["team"] for it in pm.call("portfolio_teams")["teams"]] == ["kept"]


def test_a_pm_has_its_jobs_questions_plugins_flows_and_feed(fleet):
    pm = fleet.pm
    assert [it["id"] for it in pm.call("list_schedules")["jobs"]] == ["one-day"]
    assert [it["title"] for it in pm.ok("GET", "/api/approvals")["approvals"]] == ["Still there?"]
    assert "extra" in [it["id"] for it in pm.ok("GET", "/api/plugins")["plugins"]]
    assert pm.ok("GET", "/api/v1/flows/weekly")["slug"] == "weekly"
    execution = flows.execution(pm, fleet.execution)
    assert (execution["state"], execution["result"]["follow_up_filing"]["outcome"]) == ("SUCCEEDED", "filed")
    assert any("Merged" in str(it) for it in pm.ok("GET", "/api/activity?after=0&limit=1000")["events"])
    estate = make_repo(pm.home / "estate", {"a/go.mod": "module a\n"})
    ended = flows.reaches(pm, flows.trigger(pm, "portfolio-review", target_repo_path=str(estate), lenses=[]))
    assert ended["state"] == "SUCCEEDED"
    assert " ERROR " not in pm.log + fleet.team.log


def test_every_link_and_all_held_work_is_read(fleet, tmp_path):
    (tmp_path / "portfolio_links.json").write_text(text := (fleet.state / "pm/portfolio_links.json").read_text())
    stored, graph = json.loads(text), LinkFiles(tmp_path, "pm").load()
    assert list(graph.links) == [it["id"] for it in stored["links"]]
    work = [(it["key"], it["title"], it["spec"]) for it in stored.get("items", stored["links"])]
    assert [(it.key, it.title, it.spec) for it in graph.items.values()] == work


@pytest.mark.parametrize("name", [it for it in DOCUMENTS if it != "LinkList"])
async def test_each_json_file_is_read_with_nothing_dropped(fleet, name, tmp_path):
    (module,) = [path for path, text in SOURCES.items() if f"class {name}(Document)" in text]
    shape = getattr(import_module(module), name)
    for path in fleet.state.glob(DOCUMENTS[name]):
        (copy := tmp_path / path.name).write_text(re.sub(r"@\w+_URL@", fleet.team.url, path.read_text()))
        stored = json.loads(copy.read_text())
        assert (await JsonFile(copy, shape).read()).model_dump(mode="json", exclude_unset=True) == shape.upgrade(stored)
