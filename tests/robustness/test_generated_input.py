"""Generated input at every route and tool. FUZZ_SEED and FUZZ_ROUNDS choose another or a longer run."""

import os
from random import Random

import pytest

from tests.support.daemons import BUNDLED
from tests.support.fuzzing import Fuzzer
from tests.support.generated import Confined
from tests.support.repos import make_repo
from tests.support.servers import Answer

SEED, ROUNDS = int(os.environ.get("FUZZ_SEED", 1)), int(os.environ.get("FUZZ_ROUNDS", 3))
TRIES = 4
MORE_TRIES = {"/a2a": 60, "/mcp": 12, "/console/{name}": 40}
PAGES = [
    *("", "approvals", "chat", "activity", "fleet", "fleet/discover", "schedules", "plugins", "reviews", "review"),
    *("flows", "overview", "team", "team/feature", "plan", "plan/preview", "board", "board/feature", "console.css"),
    *("daemon", "tools", "tool"),
]
ENV = {"no_proxy": "*", "PROTOAGENT_OSV": "off"}
REPLY = b'data: {"choices":[{"index":0,"delta":{"content":"Done."},"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n'
TIMES = [
    *("every 90m", "0 9 * * 1-5", "2999-01-01T00:00:00", "9999-12-31T23:59:59-23:59", "0001-01-01T00:00:00+23:59"),
    *("every 0s", f"every {'9' * 30}h", "every ٣h", "0 0 30 2 *", "*/0 * * * *", "² * * * *", "5-1 * * * 8", "@daily"),
]
SCHEMAS = [
    *({"type": "object"}, {"$ref": "#"}, {"$ref": "#/nowhere"}, {"$ref": "#/type/0", "type": "object"}, {"$id": "["}),
    *({"properties": {"a": it}} for it in ({"pattern": "("}, {"multipleOf": 0.5}, {"$ref": "#/properties"}, True)),
    *({"patternProperties": {"(": {}}}, {"pattern": "a{99999999999999999999}"}),
]


def ids_on(daemon, estate, round_number):
    """Fresh things to aim at, since the round before may have removed them."""
    if "/api/tools/ask_user" not in daemon.ok("GET", "/openapi.json")["paths"]:
        return {}
    asked = [
        daemon.request("POST", "/api/tools/ask_user", json={"question": "Go on?", "input_schema": it, "wait": False})
        for it in SCHEMAS
    ]
    questions = [it.json()["request_id"] for it in asked if it.status_code == 200]
    clone = daemon.ok("POST", "/api/v1/flows/presets/portfolio-review/clone", {"slug": f"clone-{round_number}"})
    execution = daemon.call(
        "run_flow", flow="portfolio-review", payload={"target_repo_path": str(estate), "lenses": []}
    )["id"]
    flows = ["portfolio-review", clone["slug"]]
    return {"/approvals": questions, "request_id": questions, "flow": flows, "/flows": flows, "/presets": flows} | {
        "/executions": [execution],
        "execution_id": [execution],
    }


def meaningful(fuzzer, team, estate, round_number):
    features = [team.call("board_create_feature", title=f"F{round_number}.{n}", spec="S")["id"] for n in range(4)]
    if fuzzer.daemon is not team:  # A PM with every plugin has a board of its own too.
        features += [fuzzer.daemon.ready(f"Own {round_number}.{n}") for n in range(3)]
    message = {"role": "ROLE_USER", "messageId": f"m{round_number}", "parts": [{"text": "Hello"}]}
    tasks = [fuzzer.daemon.rpc("SendMessage", {"message": message})["result"]["task"]["id"]]
    boards, words, odd = ["team", f"spare{round_number}"], ["word-0", "word-1"], fuzzer.values.odd
    tools = ["board_list", "list_schedules", "portfolio_rollup"]
    others = ids_on(fuzzer.daemon, estate, round_number)
    return {
        **dict.fromkeys(["feature_id", "/features", "depends_on", "parent", "epic_id"], features),
        **dict.fromkeys(["from_feature", "to_feature"], features + words),
        **dict.fromkeys(["board", "boards", "from_board", "to_board", "/board", "agent"], boards[:1]),
        **dict.fromkeys(["/jobs", "/conversations", "job_id", "context_id"], words),
        **dict.fromkeys(["tool", "/tools"], tools),
        **dict.fromkeys(["/remotes", "/fleet"], (boards[1], "word-0")),
        "name": [*words, *tools[:2], fuzzer.values.text],
        "/plugins": ["delegates", "review"],
        "/console": PAGES,
        "/evidence": ["inventory.json", "evidence/inventory.json", "result.json"],
        "taskId": tasks,
        "id": [*tasks * 3, features[0], *others.get("execution_id", [])],
        "target": ["coder"],
        "skill": ["create_feature"],
        "role": ["ROLE_USER", "user"],
        "when": TIMES,
        "timezone": ["UTC", "Asia/Tokyo", "Asia", "Asia/", fuzzer.values.text],
        "input_schema": SCHEMAS,
        "answer": [lambda: {"a": odd()}, lambda: {"answer": odd()}],
        "payload": [lambda: fuzzer.payload() | {"target_repo_path": str(estate), "lenses": []}],
        **others,
    }


@pytest.mark.parametrize("role", ["team", "pm"])
def test_no_route_or_tool_gives_500_or_logs_a_traceback(role, daemons, server, tmp_path):
    stranger = server(lambda _: Answer(REPLY, headers={"Content-Type": "text/event-stream"}))
    shared = {"model": {"api_base": stranger.url, "name": "fake"}, "a2a": {"push_allowed_hosts": ["127.0.0.1"]}}
    coder = '[ -z "$PROTOAGENT_FEATURE_ID" ] || echo built > "$PROTOAGENT_FEATURE_ID.txt"'
    target = team = daemons.team(coder=coder, token="dummy-team-token", env=ENV, config=shared)
    if role == "pm":
        target = daemons.pm(team, token="dummy-pm-token", env=ENV, config=shared | {"plugins": {"enabled": BUNDLED}})
    estate = make_repo(tmp_path / "estate", {f"{name}/package.json": "{}" for name in "abc"})
    paths = [str(estate), str(estate), str(tmp_path / "missing"), str(estate / "a" / "package.json")]
    fuzzer = Fuzzer(target, Random(SEED), Confined([stranger.url, stranger.url + "/a2a"], paths))
    for tool in ("restart_daemon", "stop_daemon"):  # They take no input, and would end the run.
        del fuzzer.operations["POST", f"/api/tools/{tool}"]

    for round_number in range(ROUNDS):
        target.add(team, name=f"spare{round_number}", url=f"{stranger.url}/{round_number}")
        fuzzer.values.known = meaningful(fuzzer, team, estate, round_number)
        for method, path in fuzzer.random.sample(sorted(fuzzer.operations), len(fuzzer.operations)):
            for _ in range(MORE_TRIES.get(path, TRIES)):
                fuzzer.try_once(method, path)

    print(f"{fuzzer.statuses.total()} requests: {dict(fuzzer.statuses)}")
    print(f"{len(fuzzer.accepted)} of {len(fuzzer.operations)} operations gave 200")
    logs = [path.read_text(errors="replace") for path in tmp_path.glob("homes/**/*.log")]
    assert not fuzzer.faults, "\n".join(fuzzer.faults)
    assert not any("Traceback" in log for log in logs)
    assert len(fuzzer.accepted) > len(fuzzer.operations) * 0.6, "the input no longer gets past validation"
    target.restart().ok("GET", "/api/scheduler/jobs")
    assert "unreadable" not in target.log and "mend it or move it away" not in target.log
