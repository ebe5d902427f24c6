"""The routes and the board_* tools of a real daemon."""

import json

import pytest

from tests.support.daemons import BOARD

FEATURE_KEYS = {
    str: "id title board_state bead_status closed_at spec acceptance_criteria design issue_type parent pr_url assignee "
    "difficulty verified_sha source_issue project repo base_branch",
    bool: "blocked dag_blocked cancelled archived foundation",
    int: "priority gens_spent",
    list: "files_to_modify depends_on open_depends_on labels attempts requirements",
}


@pytest.fixture(scope="module")
def team(shared_daemons):
    return shared_daemons.team(loop_enabled=False, token="team-token")


def post(team, path, **body):
    return team.ok("POST", BOARD + path, body)


def test_a_feature_has_every_field_of_the_contract(team):
    epic = post(team, "/epics", title="Epic")
    milestone = post(team, "/milestones", title="Milestone", epic_id=epic["id"])
    fields = {"title": "Whole", "spec": "S", "acceptance_criteria": "- One\r\n- Two", "design": "D", "priority": 1}
    fields |= {"files_to_modify": ["a.py"], "parent": milestone["id"], "difficulty": "small", "source_issue": "o/r#1"}
    feature = post(team, "/features", **fields)
    assert {name: feature[name] for name in fields} == fields
    assert all(type(feature[key]) is kind for kind, keys in FEATURE_KEYS.items() for key in keys.split())
    assert (feature["board_state"], feature["repo"], feature["base_branch"]) == ("backlog", str(team.repo), "main")
    assert feature["requirements"][1] == {"id": "r2", "text": "Two", "status": "open"}
    assert (milestone["parent"], milestone["issue_type"]) == (epic["id"], "epic")
    assert feature == team.call("board_get_feature", feature_id=feature["id"]) and feature in team.features()


def test_routes_move_a_feature_through_its_life(team):
    blocker = team.ready("Blocker")
    path = "/features/" + post(team, "/features", title="Life")["id"]
    assert team.ok("PATCH", BOARD + path, {"spec": "Now", "priority": "P1"})["priority"] == 1
    assert post(team, f"{path}/ready")["board_state"] == "ready"
    assert post(team, f"{path}/dep", depends_on=blocker)["dag_blocked"]
    assert team.ok("DELETE", f"{BOARD}{path}/dep", {"depends_on": blocker})["depends_on"] == []
    assert post(team, f"{path}/block", reason="Wait")["reason"] == "Wait"
    assert team.features()[0]["board_state"] == "blocked"
    assert post(team, f"{path}/unblock")["board_state"] == "ready"
    assert team.ok("GET", f"{BOARD}{path}/progress")["gens"] == []
    assert team.request("GET", f"{BOARD}{path}/log").status_code == 200
    assert post(team, f"{path}/cancel", reason="No")["cancelled"]
    assert team.ok("DELETE", BOARD + path)["bead_status"] == "tombstone"
    assert team.request("GET", BOARD + path).status_code == 404


def test_tools_move_a_feature_through_its_life(team):
    epic = team.call("board_create_epic", title="Tools")["id"]
    new = team.call("board_create_feature", title="By tool", spec="S", parent=epic, files_to_modify="a.py, b.py")
    assert team.feature(new["id"])["files_to_modify"] == ["a.py", "b.py"]
    for tool, state in [
        ("board_mark_ready", "ready"),
        ("board_block_feature", "blocked"),
        ("board_unblock_feature", "ready"),
        ("board_requeue_feature", "ready"),
        ("board_cancel_feature", "cancelled"),
    ]:
        assert team.call(tool, feature_id=new["id"]) == {"id": new["id"], "title": "By tool", "state": state}
    listed = {it["id"]: it["state"] for it in team.call("board_list", state="Canceled")["features"]}
    assert new["id"] in listed and set(listed.values()) == {"cancelled"}
    assert team.refusal("board_mark_ready", feature_id=epic)["code"] == "not_buildable"
    assert new["id"] in team.refusal("board_merge", feature_id=new["id"])["detail"]


def test_the_create_tool_answers_with_an_unfinished_twin_unless_forced(team):
    first = team.ready("Add  Login")
    assert team.ready("add login") == first != team.ready("add login", force=True)


def test_the_update_tool_ignores_blanks(team):
    feature_id = team.ready("Kept", files_to_modify="a.py")
    blanks = {"title": "", "spec": " ", "priority": "", "files_to_modify": "", "depends_on": []}
    team.call("board_update_feature", feature_id=feature_id, design="New", **blanks)
    feature = team.feature(feature_id)
    assert [feature[it] for it in ("title", "spec", "files_to_modify", "design")] == ["Kept", "Do it.", ["a.py"], "New"]


def test_a_batch_links_by_place_or_title_and_is_all_or_nothing(team):
    plan = [{"title": "B0", "spec": "s", "depends_on": ["b1"]}, {"title": "B1", "spec": "s", "files": "a.py"}]
    made = post(team, "/features/batch", plan=[*plan, {"title": "B2", "spec": "s", "depends_on": [0]}], mark_ready=True)
    ids, before = made["created_ids"], team.features()
    assert [it["open_depends_on"] for it in made["items"]] == [[ids[1]], [], [ids[0]]]
    plan[1]["depends_on"] = [0]
    assert team.request("POST", f"{BOARD}/features/batch", json={"plan": plan}).json()["code"] == "cycle"
    assert team.features() == before


def test_pause_and_resume_show_in_the_status(team):
    assert post(team, "/pause")["paused"] and team.call("board_status")["paused"]
    assert not post(team, "/resume")["paused"]


@pytest.mark.parametrize(
    "title",
    ["<script>x</script>", "a\nb\r\nc", "a\u2028b\x85c", "$(id) `id`", "\x1b[2J", "--force", '"},{"id":"x', "😀" * 125],
)
def test_any_title_stays_text_on_one_line_of_the_file(team, title):
    feature_id = team.ready(title, force=True)
    lines = (team.repo / ".beads/issues.jsonl").read_bytes().split(b"\n")
    assert json.loads(lines[-2])["title"] == team.feature(feature_id)["title"] == title


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("POST /features", {}, 400, "title is required"),
        ("POST /features", [], 400, "mapping"),
        ("POST /features", {"title": "a", "spek": "b"}, 400, "did you mean spec"),
        ("POST /features", {"title": "a" * 501}, 400, "500 bytes"),
        ("POST /features", {"title": "a\0"}, 400, "NUL"),
        ("POST /features", {"title": "a", "spec": "b" * 102_401}, 400, "100 KB"),
        ("POST /features", {"title": "a", "depends_on": "nope"}, 400, "nope"),
        ("POST /features", {"title": "a", "parent": "nope"}, 404, "nope"),
        ("POST /features/batch", {"plan": [{"title": "a"}] * 501}, 400, "500"),
        ("PATCH /features/{id}", {"spec": ""}, 400, "must keep a spec"),
        ("PATCH /features/{id}", {"priority": 5}, 400, "priority"),
        ("POST /features/nope/ready", None, 404, "nope"),
        ("POST /features/nope/cancel", None, 404, "nope"),
        ("GET /features?state=later", None, 400, "backlog"),
        ("GET /features?limit=-1", None, 400, "limit"),
        ("GET /changes?wait=nan", None, 400, "wait"),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_changes_nothing(team, route, body, status, cause):
    method, path = route.format(id=team.ready("Target")).split()
    before = (team.repo / ".beads/issues.jsonl").read_bytes()
    response = team.request(method, BOARD + path, json=body)
    assert response.status_code == status and cause in response.json()["detail"]
    assert (team.repo / ".beads/issues.jsonl").read_bytes() == before
