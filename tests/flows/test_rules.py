"""The engine's rules, which are the same with and without a daemon."""

import asyncio
import subprocess
import sys

import pytest

from protoagent.sdk import BadInput, NotFound
from protoagent_plugins.flows.api import Answer, Ceilings, run_once
from tests.flows.plugins.sample.plugin import FLOWS, Done
from tests.support.flows import flow_daemon, outcomes, reaches, trigger
from tests.support.postgres import running_postgres
from tests.support.workers import Crew

LIMITS = {"max_children": 4, "max_parallel": 1, "max_tree_usd": 5}
NEVER = {"until": "no-such-file"}


@pytest.fixture(scope="module")
def daemon(shared_daemons):
    return flow_daemon(shared_daemons, **LIMITS)


@pytest.fixture(scope="module")
def workers(tmp_path_factory):
    with running_postgres() as postgres, Crew(tmp_path_factory.mktemp("crew"), postgres, **LIMITS) as crew:
        crew.start("a")
        yield crew.daemon


@pytest.fixture(params=["once", "daemon", "workers"])
def run(request, tmp_path):
    if request.param != "once":
        started = request.getfixturevalue(request.param)
        return lambda **payload: reaches(started, trigger(started, **payload))["result"]
    limits = Ceilings(**LIMITS)
    return lambda **payload: asyncio.run(run_once(FLOWS, "parent", payload, folder=tmp_path, ceilings=limits))


def costing(*usd):
    return {"payload": {"costs": list(usd)}}


def test_refusals_are_answers_and_use_up_no_place(run):
    result = run(calls=[{"flow": "other"}, {"flow": "ghost"}, {"payload": {"bad": 1}}, *[{"flow": " Worker"}] * 5])
    refusals = ["flow_not_callable", "flow_not_found", "bad_payload"]
    assert outcomes(result) == [*refusals, *["SUCCEEDED"] * 4, "children_exceeded"]
    first = result["children"][0]
    assert (first["state"], first["execution_id"], first["cost_usd"]) == ("TASK_STATE_REJECTED", None, None)
    assert "worker, parent" in first["detail"]


def test_a_callable_entry_caps_its_own_children(run):
    result = run(calls=[*[{"flow": "parent"}] * 3, {}])
    assert outcomes(result) == ["SUCCEEDED", "SUCCEEDED", "flow_children_exceeded", "SUCCEEDED"]


def test_flows_nest_two_deep_even_with_one_slot(run):
    def nest(call):
        return {"flow": "parent", "payload": {"calls": [call]}}

    second = run(calls=[nest(nest({}))])["children"][0]["result"]["children"][0]
    assert (second["state"], outcomes(second["result"])) == ("SUCCEEDED", ["depth_exceeded"])


def test_the_entry_lowers_a_childs_ceiling_and_never_raises_it(run):
    result = run(calls=[{"max_cost_usd": 9}, {"max_cost_usd": 0.5}, {}])
    assert [child["result"]["ceiling"] for child in result["children"]] == [2, 0.5, 2]


def test_no_child_starts_once_the_runs_ceiling_is_reached(run):
    result = run(ceiling=0.3, calls=[costing(0.1), costing(0.2), costing(0.1), costing(0.1)])
    assert outcomes(result) == ["SUCCEEDED", "SUCCEEDED", "cost_exceeded", "cost_exceeded"]


def test_the_trees_ceiling_counts_grandchildren_and_cannot_be_raised(run):
    spender = {"flow": "parent", "payload": {"calls": [costing(2), costing(2)]}}
    result = run(ceiling=100, cost=1, calls=[spender, {}])
    assert outcomes(result) == ["SUCCEEDED", "tree_cost_exceeded"]
    assert result["children"][0]["cost_usd"] == 4


def test_a_child_cannot_raise_its_own_ceiling(run):
    greedy = {"flow": "parent", "max_cost_usd": 1, "payload": {"ceiling": 4, "cost": 1, "calls": [{}]}}
    assert outcomes(run(calls=[greedy])["children"][0]["result"]) == ["cost_exceeded"]


def test_free_work_fits_under_a_ceiling_of_zero(run):
    assert [child["cost_usd"] for child in run(ceiling=0, calls=[{}, costing(0)])["children"]] == [0, 0]


def test_an_unknown_cost_stays_unknown_and_its_known_part_counts(run):
    result = run(ceiling=1, calls=[costing(None, 1), {}])
    assert (result["children"][0]["cost_usd"], outcomes(result)) == (None, ["SUCCEEDED", "cost_exceeded"])


def test_a_child_that_spends_on_past_its_ceiling_fails(run):
    (child,) = run(calls=[costing(1.5, 1, 1, 1)])["children"]
    assert (child["state"], child["reason"], child["cost_usd"]) == ("FAILED", "cost_exceeded", 3.5)


def test_a_failed_and_a_slow_child_leave_the_rest(run):
    result = run(calls=[{"payload": {"fail": "No SBOM."}}, {"payload": NEVER, "timeout_s": 0.2}, {"label": "last"}])
    assert [child["state"] for child in result["children"]] == ["FAILED", "EXPIRED", "SUCCEEDED"]
    assert outcomes(result)[:2] == ["no_input", "timed_out"]
    assert (result["children"][0]["detail"], result["children"][2]["label"]) == ("No SBOM.", "last")


async def test_the_default_is_25_children(tmp_path):
    result = await run_once(FLOWS, "parent", {"calls": [{}] * 26}, folder=tmp_path)
    assert outcomes(result) == ["SUCCEEDED"] * 25 + ["children_exceeded"]


async def test_without_a_daemon_or_a_callback_a_question_is_unroutable(tmp_path):
    lines = []
    config = {"git_clone_config": {"depth": 2}}
    result = await run_once(FLOWS, "parent", {"ask": 9}, folder=tmp_path, config=config, progress=lines.append)
    assert (result["answer"]["status"], lines) == ("unroutable", ["Looking around."])
    assert result["config"] == {"git_clone_config": {"branch": "main", "depth": 2}}
    assert (tmp_path / "evidence/deep/report é.md").exists()


async def test_a_callbacks_answer_is_checked_and_can_expire(tmp_path):
    async def answered(status, answer, delay=0, seconds=30):
        async def ask(question):
            await asyncio.sleep(delay)
            return Answer(status=status, answer=answer)

        given = (await run_once(FLOWS, "parent", {"ask": seconds}, folder=tmp_path, ask=ask))["answer"]
        return given["status"], given["answer"]

    pick = {"selected": ["api"]}
    assert await answered("answered", pick) == ("answered", {**pick, "author": "local"})
    assert await answered("declined", pick) == ("declined", {})
    assert await answered("answered", pick, delay=60, seconds=0.05) == ("expired", {})
    with pytest.raises(BadInput, match="does not fit"):
        await answered("answered", {"selected": ["other"]})


async def test_the_top_flows_error_is_raised(tmp_path):
    with pytest.raises(NotFound, match="No SBOM"):
        await run_once(FLOWS, "worker", {"fail": "No SBOM."}, folder=tmp_path)
    with pytest.raises(BadInput, match="bad key"):
        await run_once(FLOWS, "worker", {"bad": 1}, folder=tmp_path)


@pytest.mark.parametrize("fault", ["raises", "returns nothing", "returns an object", "starts inside a step"])
async def test_a_fault_in_a_childs_code_fails_only_that_child(tmp_path, fault):
    async def faulty(run):
        if fault == "raises":
            raise KeyError("oops")
        if fault == "starts inside a step":
            await run.step("outer", lambda: run.start("worker", {}), Done)
        return None if fault == "returns nothing" else {"value": object() if "object" in fault else 1}

    result = await run_once([FLOWS[0], (FLOWS[1][0], faulty)], "parent", {"calls": [{}]}, folder=tmp_path)
    assert outcomes(result) == ["flow_crashed"]


def test_the_api_loads_nothing_heavy():
    code = "import sys, protoagent_plugins.flows.api; print({'dbos', 'aiohttp'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
