"""Faults that generated input found."""

import pytest

from tests.support.daemons import BUNDLED


@pytest.fixture(scope="module")
def daemon(shared_daemons):
    return shared_daemons.start("odd", {"plugins": {"enabled": BUNDLED}})


@pytest.mark.parametrize("version", ["1.0", "0.3"])
def test_a_json_rpc_id_that_is_true_is_not_echoed(daemon, version):
    answer = daemon.ok("POST", "/a2a", {"jsonrpc": "2.0", "id": True, "method": "x"}, headers={"A2A-Version": version})
    assert (answer["id"], answer["error"]["code"]) == (None, -32601)


@pytest.mark.parametrize("path", ["/healthz", "/nowhere"])
def test_an_expect_header_that_is_not_utf8_is_refused(daemon, path):
    response = daemon.request("GET", path, headers={"Expect": b"\xff"})
    assert (response.status_code, response.json()["code"]) == (417, "bad_request")
    assert daemon.request("GET", "/healthz", headers={"Expect": "100-Continue"}).status_code == 200


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ({"$ref": "#/type"}, 1),
        ({"$ref": "#/required/x"}, 1),
        ({"$ref": "#/default"}, 1),
        ({"$ref": "#/default/inner"}, "a"),
        ({"multipleOf": 0.5}, 10**400),
    ],
    ids=["text", "index", "unknown type", "pattern", "overflow"],
)
def test_a_schema_that_cannot_be_applied_leaves_the_question_open(daemon, rule, value):
    default = {"type": "odd", "inner": {"pattern": "("}}
    schema = {"type": "object", "required": ["a"], "properties": {"a": rule}, "default": default}
    path = "/api/approvals/" + daemon.call("ask_user", question="Go on?", input_schema=schema, wait=False)["request_id"]
    assert daemon.request("POST", path, json={"answer": {"a": value}}).json()["code"] == "bad_schema"
    daemon.ok("POST", path, {"decline": True})
    assert daemon.call("get_answer", request_id=path.rpartition("/")[2])["status"] == "declined"


def test_a_schema_that_cannot_be_checked_is_refused(daemon):
    schema = {"pattern": "a{99999999999999999999}"}
    assert daemon.refusal("ask_user", question="Go on?", input_schema=schema, wait=False)["code"] == "bad_schema"
