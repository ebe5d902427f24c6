"""The parent's questions, fan-out, aggregation and files. The lenses here are scripted, so each ending can be had."""

import asyncio
import json
from datetime import UTC, date, datetime

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from protoagent.basics.errors import BadInput
from protoagent_plugins.flows.api import Answer, Child
from protoagent_plugins.review import parent
from protoagent_plugins.review.findings import DOCS, HEALTH, LENS_SCHEMAS, SECURITY
from protoagent_plugins.review.inventory import DiscoveredProject, Inventory
from protoagent_plugins.review.result import QuestionRow, Result, Selection
from protoagent_plugins.review.stages.aggregate import aggregate
from protoagent_plugins.review.stages.fan_out import plan_calls
from tests.support.estates import SCHEMA, commit_on, evidence, review

WHEN = datetime(2026, 7, 3, 12, 0, tzinfo=UTC)


def envelope(lens, project="p", severities=()):
    findings = [
        {"id": f"x:{project}/f:{n}", "severity": severity, "title": f"Fault {n}", "evidence": f"{project}/f:{n + 1}"}
        for n, severity in enumerate(severities)
    ]
    verdict = "fail" if "high" in severities else "pass_with_findings" if severities else "pass"
    return {"schema": LENS_SCHEMAS[lens], "verdict": verdict, "findings": findings}


class Bench:
    def __init__(self, folder):
        self.folder, self.out, self.repo = folder, folder / "out", folder / "repo"
        self.script = {}
        """For each project, its findings' severities, or an async function of the run."""
        self.answers, self.asked, self.ran = {}, [], []
        self.per_lens = 12

    def estate(self, *paths, sbom=()):
        files = {f"{path}/go.mod": "" for path in paths} | {f"{path}/bom.json": "" for path in sbom}
        commit_on(self.repo, "2026-06-01", files)

    def review(self, **knobs):
        listed = [{"flow": lens, "max_children": self.per_lens, "max_usd_per_child": 2.0} for lens in LENS_SCHEMAS]
        preset = self._preset("portfolio-review", callable_flows=listed)
        lenses = [(self._preset(lens), self._lens) for lens in LENS_SCHEMAS]
        return review(self.repo, self.out, lenses_run_by=lenses, preset=preset, ask=self._ask, **knobs)

    @property
    def report(self):
        return evidence(self.out, "portfolio-report.md")

    def _preset(self, slug, **more):
        path = self.folder / f"{slug}.yaml"
        path.write_text(
            yaml.safe_dump({"slug": slug, "name": slug, "description": slug, "timeout_seconds": 600, **more})
        )
        return path

    async def _lens(self, run):
        project = run.payload["project_path"]
        self.ran.append((project, run.flow, run.payload["depth"]))
        scripted = self.script.get(project, ())
        return await scripted(run) if callable(scripted) else envelope(run.flow, project, scripted)

    async def _ask(self, question):
        self.asked.append(question)
        given = self.answers.get(question.key, "unroutable")
        if isinstance(given, str):
            return Answer(status=given)
        return Answer(
            status="answered",
            answer=given(question) if callable(given) else given,
            answered_by="token",
            answered_at=WHEN,
        )


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def statuses(result):
    return {it["path"]: [(row["lens_status"], row["reason"]) for row in it["lenses"]] for it in result["projects"]}


def test_the_published_schema_is_current():
    assert json.loads(SCHEMA.read_text()) == Result.model_json_schema(mode="serialization"), "run make docs"


def test_a_small_healthy_estate_passes_unasked(bench):
    bench.estate("a", "b")
    result = bench.review()
    assert (result["verdict"], result["selection"]["source"], bench.asked) == ("pass", "auto_below_threshold", [])
    assert [(it["asked"], it["status"]) for it in result["questions"]] == [(False, "not_asked")] * 2
    assert (result["budget"]["spent_usd"], result["coverage"]["plan_completed"]) == (0.0, True)
    assert all((bench.out / path).is_file() for path in result["artifacts"].values())
    assert bench.review(lenses=[DOCS, "made-up"])["verdict"] == "pass_with_findings"
    assert bench.review(lenses=[])["verdict"] == bench.review(max_depth=0)["verdict"] == "pass_with_findings"


def test_both_questions_answered(bench):
    bench.estate("a", "b", "c", sbom=["b"])
    bench.script = {"a": ["low"] * 4 + ["high", "medium"], "b": ["medium"]}
    bench.answers["selection"] = {"selected": ["b", "a"], "depth": "deep", "max_cost_usd": 9, "author": "someone else"}
    bench.answers["follow_ups"] = lambda asked: {
        "approved": [asked.items[0]["id"]],
        "notes": {asked.items[0]["id"]: "Soon"},
    }
    result = bench.review(lenses=[DOCS, SECURITY], depth="quick", max_cost_usd=1)

    assert bench.asked[0].input_schema["properties"]["selected"]["items"]["enum"] == ["a", "b", "c"]
    assert sorted(bench.ran) == [("a", DOCS, "deep"), ("b", DOCS, "deep"), ("b", SECURITY, "deep")]
    assert [result["selection"][it] for it in ("source", "selected", "depth_source")] == ["human", ["a", "b"], "human"]
    assert (result["budget"]["max_cost_usd"], result["budget"]["ceiling_source"]) == (9, "human")
    assert [it["status"] for it in result["projects"]] == ["failing", "findings", "unknown"] and result[
        "verdict"
    ] == "fail"
    assert statuses(result)["a"] == [("ran", None), ("not_checkable", "no SBOM available")]
    assert result["coverage"]["not_reviewed"] == [{"path": "c", "reason": "not selected"}]

    first, *rest = result["follow_ups"]
    assert [(it["project"], it["severity"]) for it in result["follow_ups"]] == [
        *(("a", "high"), ("a", "medium"), ("a", "medium"), ("a", "low"), ("a", "low"), ("b", "medium"))
    ]
    assert (rest[1]["id"], rest[1]["evidence"]) == ("portfolio:a:add-sbom-generation", "a/go.mod:1")
    assert (first["status"], first["note"], first["approved_by"]) == ("approved", "Soon", "token")
    assert {it["status"] for it in rest} == {"unapproved"} and result["rollup"]["follow_ups_approved"] == 1
    assert len(evidence(bench.out, "findings.json")["findings"]) == 8
    assert json.loads((bench.out / result["projects"][1]["lenses"][0]["result_artifact"]).read_text()) == envelope(
        DOCS, "b", ["medium"]
    )


@pytest.mark.parametrize("ending", ["expired", "declined", "cancelled", "unroutable"])
def test_an_unanswered_selection_reviews_nothing(bench, ending):
    bench.estate("a", "b", "c")
    bench.answers["selection"] = ending
    result = bench.review()
    assert (bench.ran, len(bench.asked), result["follow_ups"], result["status"]) == ([], 1, [], "success")
    assert (result["questions"][0]["status"], result["selection"]["source"]) == (ending, "expired_default")
    assert (result["verdict"], result["coverage"]["plan_completed"]) == ("pass_with_findings", False)
    assert {it["status"] for it in result["projects"]} == {"unknown"}
    assert ("Nobody answered" in bench.report) == (ending == "expired")


def test_the_report_is_the_same_whatever_became_of_the_follow_ups(bench):
    bench.estate("a")
    bench.script["a"] = ["high"]
    seen = set()
    for answer in ("expired", "declined", {}, lambda asked: {"approved": [asked.items[0]["id"]]}):
        bench.answers["follow_ups"] = answer
        commit_on(bench.repo, "2026-06-02", {"PORTFOLIO.md": str(len(bench.asked))})
        [follow_up] = bench.review()["follow_ups"]
        assert (follow_up["status"] == "approved") == callable(answer)
        seen.add((follow_up["id"], bench.report, evidence(bench.out, "portfolio-report.html")))
    assert len(seen) == 1
    headings = [line for line in bench.report.splitlines() if line.startswith("## ")]
    assert headings[:3] == ["## What we checked", "## What we did not check", "## What you should do next week"]


def test_the_project_and_child_caps_are_coverage(bench):
    paths = [f"p{n:02}" for n in range(14)]
    bench.estate(*paths, sbom=paths)
    result = bench.review(projects=paths, lenses=[DOCS, HEALTH], max_projects=3, max_children=3)
    assert sorted(it[:2] for it in bench.ran) == [("p00", DOCS), ("p00", HEALTH), ("p01", DOCS)]
    assert [it["reason"] for it in result["coverage"]["not_reviewed"]] == ["child cap"] + ["project cap"] * 11
    assert [it["status"] for it in result["projects"][:3]] == ["healthy", "unknown", "unknown"]
    assert (len(result["fan_out"]["children_over_cap"]), result["coverage"]["plan_completed"]) == (25, False)

    result = bench.review(projects=paths, lenses=list(LENS_SCHEMAS), max_projects=99, max_children=99)
    assert (result["selection"]["project_cap"], result["fan_out"]["children_started"]) == (12, 25)


def test_a_child_that_fails_expires_or_is_refused_leaves_its_project_unknown(bench):
    async def crashes(run):
        raise BadInput("It broke.")

    async def hangs(run):
        await asyncio.sleep(60)

    async def other_schema(run):
        return envelope(HEALTH)

    bench.estate("a", "b", "c", "d", "e")
    bench.script, bench.per_lens = {"a": crashes, "b": hangs, "c": other_schema}, 4
    result = bench.review(projects="a,b,c,d,e", child_timeout_seconds=0.5)
    assert [rows[0][0] for rows in statuses(result).values()] == ["failed", "expired", "failed", "ran", "refused"]
    assert [it["status"] for it in result["projects"]] == ["unknown"] * 3 + ["healthy", "unknown"]
    counts = [result["rollup"][f"children_{it}"] for it in ("started", "succeeded", "failed", "refused", "expired")]
    assert (counts, len(result["fan_out"]["wait_expired"])) == ([5, 1, 2, 1, 1], 1)
    assert "It broke." in bench.report and len(evidence(bench.out, "children.json")["children"]) == 5


@pytest.mark.parametrize(("cost", "started", "spent"), [(1.5, 2, 3.0), (0.0, 4, 0.0), (None, 4, None)])
def test_no_child_starts_once_spend_crosses_the_ceiling(bench, cost, started, spent):
    async def spends(run):
        await run.add_cost(cost)
        return envelope(DOCS)

    bench.estate(*"abcd")
    bench.script = dict.fromkeys("abcd", spends)
    result = bench.review(projects=list("abcd"), max_cost_usd=2.5)
    assert (len(bench.ran), result["budget"]["spent_usd"], result["rollup"]["children_cost_usd"]) == (
        started,
        spent,
        spent,
    )
    assert (result["budget"]["ceiling_hit"], result["budget"]["stopped_after"]) == (
        (True, "b") if started == 2 else (False, None)
    )
    assert (result["budget"]["measurement"] == "unavailable") == (cost is None)


def test_a_large_estate_fits_with_true_counts(bench):
    paths = [f"services/project-number-{n:03}" for n in range(600)]
    bench.estate(*paths)
    bench.answers["selection"] = {"selected": [paths[-1]]}
    result = bench.review()
    assert 190_000 < (bench.out / "result.json").stat().st_size <= 200_000
    assert (len(bench.asked[0].items), result["discovery"]["count"], result["rollup"]["by_health"]["unknown"]) == (
        150,
        600,
        599,
    )
    kept = [it["path"] for it in result["projects"]]
    assert kept == [*paths[: len(kept) - 1], paths[-1]] and result["omitted"]["projects"] == 600 - len(kept)
    assert (
        len(evidence(bench.out, "inventory.json")["projects"])
        == len(evidence(bench.out, "result-whole.json")["projects"])
        == 600
    )


def test_paths_never_share_a_folder_and_stay_text(bench):
    hostile = "<img src=x>|`@team"
    bench.estate("a/b-c", "a-b/c", hostile)
    bench.script[hostile] = ["high"]
    result = bench.review(auto_select_threshold=9)
    assert len({it["lenses"][0]["result_artifact"] for it in result["projects"]}) == 3
    assert len(list(bench.out.glob("evidence/projects/*/*/result.json"))) == 3
    assert "<img" not in evidence(bench.out, "portfolio-report.html")
    assert "<img" not in MarkdownIt("js-default", {"html": True}).render(bench.report)


@pytest.mark.parametrize(
    ("knobs", "cause"),
    [
        ({"max_dept": 2}, "did you mean max_depth"),
        ({"as_of": "01/02/2024"}, "as_of"),
        ({"depth": "bottomless"}, "quick"),
    ],
)
def test_a_bad_knob_is_named(knobs, cause):
    with pytest.raises(BadInput, match=cause):
        parent.check({"target_repo_path": "x", **knobs}, {})


ENDINGS = st.sampled_from(
    ["pass"] * 6 + ["low", "high", "garbage", "FAILED", "EXPIRED", "CANCELLED", "TASK_STATE_REJECTED"]
)


@given(
    st.lists(st.tuples(st.sampled_from([True, True, False]), st.booleans()), max_size=3),
    st.lists(st.sampled_from(list(LENS_SCHEMAS)), unique=True),
    st.sampled_from([1, 2, 20, 20]),
    st.data(),
)
def test_nothing_unreviewed_is_ever_healthy_or_a_pass(shape, lenses, cap, data):
    projects = [DiscoveredProject.model_construct(path=f"p{n}", has_sbom=sbom) for n, (_, sbom) in enumerate(shape)]
    inventory = Inventory.model_construct(
        projects=projects, depth_cap_hit=False, include_paths_missing=[], as_of=date.min
    )
    selected = [f"p{n}" for n, (chosen, _) in enumerate(shape) if chosen]
    selection = Selection.model_construct(
        source="human", selected=selected, over_project_cap=selected[cap:], depth="quick"
    )
    calls, clean = plan_calls(projects, selection, lenses, cap), set()
    for call in (it for it in calls if not it.held_back):
        ending = data.draw(ENDINGS)
        result = (
            {"verdict": "pass"}
            if ending == "garbage"
            else envelope(call.lens, severities=[ending] * (ending in ("low", "high")))
        )
        call.child = Child(
            execution_id="x", flow=call.lens, state=ending if ending.isupper() else "SUCCEEDED", result=result
        )
        clean |= {(call.project, call.lens)} if ending == "pass" else set()
    question = QuestionRow(phase="selection", asked=True, status="answered")
    found = aggregate(inventory, selection, question, lenses, calls, lens_refused=False)

    healthy = [bool(lenses) and all((it.path, lens) in clean for lens in lenses) for it in projects]
    assert [it.status == "healthy" for it in found.projects] == healthy
    assert (found.verdict == "pass") == (bool(projects) and all(healthy))
