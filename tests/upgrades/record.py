"""Run a small fleet and keep its state under states/VERSION: `python -m tests.upgrades.record`.

Do it once for each release, and never change the states of an earlier one.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from protoagent import __version__
from tests.portfolio.test_mixed_fleets import TextTeam
from tests.support import flows, spawned
from tests.support.a2a import saying
from tests.support.campaigns import BUMP, CampaignAt, make_remote
from tests.support.daemons import Daemons
from tests.support.gateway import fails, says, serve_gateway
from tests.support.portfolio import hold
from tests.support.repos import make_repo
from tests.support.servers import serve
from tests.support.waiting import eventually
from tests.upgrades.states import STATES, save

ESTATE = {"web/package.json": '{"scripts": {"start": "x"}}', "web/README.md": "# Web\n\n```sh\nnpm run serve\n```\n"}
NEEDS = ["bump", {"approval": "Go on?"}]
FOR_YEARS = 10**9


def work_across_boards(pm, team):
    pm.call("portfolio_diff")
    first = spawned.send(pm, "team", "Merged")
    waiting = team.call("board_create_feature", title="In the backlog", spec="Later.")["id"]
    hold(pm, "released", first, board="older", on="team")
    hold(pm, "held", waiting, board="team", on="team")
    team.reaches(first, "done")
    eventually(lambda: any(link["dispatched"] for link in pm.call("portfolio_plan")["links"]))
    keyed = pm.call("portfolio_dispatch", board="team", title="Keyed", spec="Once.", key="a-key")["feature"]["id"]
    team.reaches(keyed, "done")
    pm.call("portfolio_pause", boards="team")
    pm.call("portfolio_diff")


def spawn_teams(pm, folder):
    for name in ("gone", "kept"):
        spawned.spin_up(pm, name, make_repo(folder / "repos" / name), coder="false", auto_dispose=False)
    spawned.drain(pm, "gone")
    pm.call("portfolio_teardown_team", name="gone")


def leave_work_blocked(pm, folder):
    repo = make_repo(folder / "repos" / "standing")
    pm.call("portfolio_up", repos=str(repo), coder="echo half > half.txt; false", max_coders=2)
    spawned.reaches(pm, "standing", spawned.send(pm, "standing"), "blocked")


def run_a_campaign(pm, folder):
    make_remote(folder, "changed")
    campaign = CampaignAt(pm, folder)
    campaign.apply(BUMP | {"repos": ["changed.git"]}, BUMP | {"id": "next", "repos": ["changed.git"], "needs": NEEDS})
    campaign.rests("waiting")
    campaign.do("abort")
    campaign.rests("aborted")


def review(pm, folder):
    estate = make_repo(folder / "estate", ESTATE)
    clone = {"repositories": [{"url": str(estate)}], "follow_up_filing": {"enabled": True, "tracker": "board:older"}}
    pm.ok("POST", "/api/v1/flows/presets/portfolio-review/clone", {"slug": "weekly", "git_clone_config": clone})
    execution = flows.trigger(pm, "weekly")
    asked = flows.question(pm, execution)
    pm.ok("POST", f"/api/approvals/{asked['id']}", {"answer": {"approved": [it["id"] for it in asked["items"]]}})
    assert flows.reaches(pm, execution)["result"]["follow_up_filing"]["outcome"] == "filed"
    return execution


def record(daemons, gateway, older):
    folder = daemons.folder
    board = str(folder / "homes" / "team" / "board")
    team = daemons.team(
        coder=spawned.BUILDS, auto_merge=True, db_path=board, token="dummy-team-token", config=gateway.config
    )
    config = {"plugins": {"enabled": ["portfolio", "review"]}, "flows": {"keep_days": 36500}}
    pm = daemons.pm(team, token="dummy-pm-token", config=config, follow=True)
    pm.ok("POST", "/api/fleet/remotes", {"name": "older", "url": older.url})
    work_across_boards(pm, team)
    spawn_teams(pm, folder)
    leave_work_blocked(pm, folder)
    run_a_campaign(pm, folder)
    gateway.script(says("Hello to you."))
    task = team.rpc("SendMessage", saying("Hello.", contextId="talk"))["result"]["task"]["id"]
    gateway.script(fails(402, "Out of credit"))
    team.call("send_message", text="Still there?", context_id="broken")
    eventually(lambda: team.call("read_conversation", context_id="broken")["turns"][0]["state"] == "failed")
    ids = {"task": task, "execution": review(pm, folder)}
    pm.call("ask_user", question="Still there?", timeout_seconds=FOR_YEARS, wait=False)
    pm.call("schedule_task", when="2999-01-01T00:00:00Z", tool="portfolio_rollup", job_id="one-day")
    plugin = make_repo(folder / "plugin", {"protoagent.plugin.yaml": "id: extra\n", "plugin.py": ""})
    pm.ok("POST", "/api/plugins/install", {"url": str(plugin)})
    team.stop()
    pm.refusal("portfolio_dispatch", board="team", title="Unanswered", spec="The team is down.")
    pm.stop()

    places = {"@ROOT@": str(folder), "@PYTHON@": sys.executable, "@TEAM_URL@": team.url, "@OLDER_URL@": older.url}
    for member in json.loads((pm.home / "members.json").read_text())["members"]:
        places[f"dummy-{member['name']}-token"] = member["token"]
    target = STATES / __version__
    shutil.rmtree(target, ignore_errors=True)
    for daemon in (pm, team):
        save(daemon.home, target / daemon.name, places)
    (target / "ids.json").write_text(json.dumps(ids, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, serve_gateway() as model, serve(TextTeam()) as text_team:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=scratch, PROTOAGENT_BOX_ROOT=scratch, PROTOAGENT_OSV="off")
        started = Daemons(Path(scratch).resolve(), process=True)
        try:
            record(started, model, text_team)
        finally:
            started.close()
