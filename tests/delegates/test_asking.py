from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.acp_agent import acp_coder
from tests.support.gateway import calls, says
from tests.support.waiting import eventually, stays

ASKS = {
    "ask": {"kind": "edit", "title": "Write a file", "locations": [{"path": "new.txt"}]},
    "then": [{"sh": 'echo "$PROTOAGENT_FEATURE_ID" > new.txt'}],
}


def questions(daemon):
    return daemon.ok("GET", "/api/approvals")["approvals"]


@pytest.fixture(scope="module")
def team(shared_daemons):
    delegates = [
        acp_coder(ASKS, name="coder", permissions="ask", stall_timeout_s=2),
        acp_coder(ASKS, {"sleep": 300}, name="hasty", permissions="ask", ask_timeout_s=0.3, stall_timeout_s=2),
        acp_coder({"sh": "(sleep 2; kill $PPID) >/dev/null &"}, ASKS, name="dies", permissions="ask"),
    ]
    config = {"delegates": delegates, "auth": {"pm_token": "narrow-token"}}
    return shared_daemons.team(config=config, auto_merge=True, token="team-token", process=True)


@pytest.fixture(scope="module")
def pm(shared_daemons, team):
    pm = shared_daemons.pm(follow=True)
    pm.ok("POST", "/api/fleet/remotes", {"name": "team", "url": team.url, "token": "narrow-token"})
    return pm


def test_a_team_waits_without_stalling_and_is_answered_from_its_pm(team, pm):
    feature_id = team.ready("Ask first")
    (asked,) = eventually(lambda: pm.call("portfolio_approvals")["approvals"])
    title = f"coder on {feature_id} asks for permission: Write a file (new.txt)"
    assert (asked["agent"], asked["title"]) == ("team", title)
    eventually(lambda: "waits for an answer" in str(pm.call("portfolio_board_read", board="team")))
    stays(lambda: questions(team), seconds=2.5)

    [news] = eventually(lambda: [it for it in pm.ok("GET", "/api/activity")["events"] if it["kind"] == "needs_answer"])
    assert (news["board"], news["data"]["approval"]) == ("team", asked["id"])
    assert f"team/{asked['id']}" in pm.cli("approvals").stdout
    assert pm.refusal("portfolio_answer", board="team", id=asked["id"], answer={"allow": "yes"})["code"] == "bad_answer"
    assert pm.cli("approvals", asked["id"], "allow=Yes").stdout.startswith("Answered")
    assert team.ok("GET", f"/api/approvals/{asked['id']}")["answered_by"] == "pm_token"
    team.reaches(feature_id, "done")
    assert (team.repo / "new.txt").read_text() == f"{feature_id}\n"


@pytest.mark.parametrize("decision", [{"decline": True}, {"answer": '{"allow": false}'}])
def test_no_and_a_refusal_both_deny(team, pm, decision):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(team.call, "delegate_to", target="coder", query="go")
        (asked,) = eventually(lambda: questions(team))
        pm.call("portfolio_answer", board="team", id=asked["id"], **decision)
    assert running.result()["reply"] == "<reject_once>"


def test_silence_denies_and_the_stall_clock_runs_again(team):
    assert "stalled, silent for 2 s: <reject_once>" in team.refusal("delegate_to", target="hasty", query="go")["detail"]


def test_the_question_goes_when_its_agent_dies(team):
    assert "killed by signal 15" in team.refusal("delegate_to", target="dies", query="go")["detail"]
    assert not questions(team)


def test_the_question_goes_with_a_killed_daemon_and_with_a_cancelled_feature(team, pm):
    feature_id = team.ready("Never answered")
    (first,) = eventually(lambda: questions(team))
    team.kill()
    assert "cannot be reached" in pm.call("portfolio_approvals")["errors"]["team"]
    team.start()
    assert team.ok("GET", f"/api/approvals/{first['id']}")["state"] == "withdrawn"

    eventually(lambda: questions(team))
    pm.call("portfolio_cancel_feature", board="team", feature_id=feature_id)
    eventually(lambda: not questions(team))


def test_a_pms_model_cannot_answer_for_the_person(daemons, gateway):
    gateway.script(calls("portfolio_answer", board="team", id="x", decline=True), says("I may not."))
    assert daemons.pm(config=gateway.config).cli("chat", "Allow it.").returncode == 0
    assert "not a tool that this turn may use" in gateway.results()[0]
