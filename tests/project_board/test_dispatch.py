"""The create_feature skill over A2A."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.boards import jsonl, records_in, save
from tests.support.daemons import BOARD


@pytest.fixture(scope="module")
def team(shared_daemons):
    return shared_daemons.team(loop_enabled=False, token="team-token", process=True)


def send(team, **data):
    parts = [{"text": "Create it."}, {"data": {"skill": "create_feature", "title": "Work", "spec": "Do it.", **data}}]
    return team.rpc("SendMessage", {"message": {"role": "ROLE_USER", "messageId": str(uuid.uuid4()), "parts": parts}})


def dispatch(team, **data):
    task = send(team, **data)["result"]["task"]
    text, answer = task["artifacts"][0]["parts"]
    assert task["status"]["state"] == "TASK_STATE_COMPLETED" and answer["data"]["feature"]["id"] in text["text"]
    return answer["data"]


def test_a_dispatch_makes_a_ready_feature_with_every_field(team):
    fields = {"acceptance_criteria": "- Works", "files_to_modify": ["a b.py"], "priority": 0, "foundation": True}
    answer = dispatch(team, key="whole", from_a_newer_pm=1, **fields)
    feature = team.feature(answer["feature"]["id"])
    assert answer == {"feature": {"id": feature["id"], "title": "Work", "state": "ready"}, "created": True}
    assert {name: feature[name] for name in fields} == fields


def test_a_key_gives_the_same_feature_after_done_cancel_delete_and_a_kill(team):
    ids = {key: dispatch(team, key=key)["feature"]["id"] for key in ("open", "merge", "cancel", "delete")}
    team.call("board_cancel_feature", feature_id=ids["cancel"])
    team.ok("DELETE", f"{BOARD}/features/{ids['delete']}")
    file = team.repo / ".beads/issues.jsonl"
    records = records_in(file)
    records[ids["merge"]] |= {"status": "closed", "labels": []}
    save(file, jsonl(*records.values()))
    for killed in (False, True):
        if killed:
            team.kill()
            team.start()
        for key, state in zip(ids, ("ready", "done", "cancelled", "cancelled"), strict=True):
            feature = {"id": ids[key], "title": "Work", "state": state}
            assert dispatch(team, key=key, title="Another title") == {"feature": feature, "created": False}
    assert records_in(file) == records


def test_concurrent_sends_of_one_key_make_one_feature(team):
    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(lambda _: dispatch(team, key="race", title="Raced"), range(12)))
    (feature,) = [it for it in team.features() if it["title"] == "Raced"]
    assert {it["feature"]["id"] for it in answers} == {feature["id"]}
    assert sum(it["created"] for it in answers) == 1


@pytest.mark.parametrize(
    ("bad", "cause"),
    [({"spec": " "}, "spec"), ({"title": "é" * 251}, "500 bytes"), ({"priority": 7}, "priority")],
)
def test_a_refusal_is_a_json_rpc_error_and_does_not_use_up_the_key(team, bad, cause):
    assert cause in send(team, key=cause, **bad)["error"]["message"]
    assert dispatch(team, key=cause)["created"] is True
