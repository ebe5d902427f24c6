import asyncio
import json

import pytest
import yaml

from protoagent_plugins.flows.api import run_once
from protoagent_plugins.review.findings import HEALTH
from protoagent_plugins.review.lenses.catalog import LENSES
from protoagent_plugins.review.lenses.flow import LENS_FLOWS
from protoagent_plugins.review.lenses.model.tools import quote_is_at
from tests.support.daemons import run_cli
from tests.support.estates import review
from tests.support.flows import reaches, trigger
from tests.support.gateway import USAGE, Says, calls, fails, says
from tests.support.repos import commit, git, make_repo

pytestmark = pytest.mark.usefixtures("lenses_in_process")

MAIN = "def mean(values):\n    return sum(values) / len(values)\n"
QUOTE = "sum(values) / len(values)"
READ = calls("read_file", path="main.py")
COSTLY = Says(calls=READ.calls, usage=USAGE | {"cost": 0.4})


def project(name):
    return {f"{name}/main.py": MAIN, f"{name}/test_main.py": "assert 1\n", f"{name}/requirements.txt": ""}


def reports(**changes):
    finding = {"path": "app/main.py", "line": 2, "quote": QUOTE, "title": "Guard against no values"}
    return calls("report_finding", **finding | changes)


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "repo", project("app"))


@pytest.fixture
def configure(tmp_path, gateway, monkeypatch):
    """Writes the instance's config. It starts as the scripted gateway, with no prices."""
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("PROTOAGENT_HOME", str(tmp_path / "home"))

    def write(**model):
        config = {"model": gateway.config["model"] | {"max_retries": 0} | model}
        (tmp_path / "home/config.yaml").write_text(yaml.safe_dump(config))

    write()
    return write


@pytest.fixture
def lens(repo, tmp_path, configure):
    def run(slug=HEALTH, **knobs):
        payload = {"target_repo_path": str(repo), "project_path": "app", "use_model": True} | knobs
        return asyncio.run(run_once(LENS_FLOWS, slug, payload, folder=tmp_path / "out"))

    return run


def test_a_configured_model_is_not_called_without_the_switch(lens, gateway):
    result = lens(use_model=False)
    assert (result["verdict"], gateway.requests, "model" in result) == ("pass", [], False)


def test_a_credential_that_a_model_repeats_is_masked_even_where_its_words_are_cut(lens, gateway, tmp_path):
    token = "ghp_" + "k3Jd9Qx7Lm2Vb8Rt5Wn1Zc4Hy6Pf0Sg3Ua7E"
    words = {"title": "Move " * 46 + token, "detail": f"It sends {token}.", "recommendation": f"Revoke {token}."}
    gateway.script(READ, reports(**words), says("Done."))
    (finding,) = [it for it in lens()["findings"] if it.get("by_model")]
    assert finding["title"].endswith("Move [redacted]")
    assert (finding["detail"], finding["recommendation"]) == ("It sends [redacted].", "Revoke [redacted].")
    written = [it.read_text() for it in (tmp_path / "out").rglob("*.*") if it.is_file()]
    assert written and not any(token[:12] in it for it in written)


@pytest.mark.parametrize("slug", LENSES)
def test_every_lens_keeps_a_quoted_finding_and_marks_it(lens, gateway, tmp_path, slug):
    sbom = {"bomFormat": "CycloneDX", "specVersion": "1.5", "version": 1, "components": []}
    commit(tmp_path / "repo", {"app/bom.json": json.dumps(sbom)})
    gateway.script(READ, reports(), reports(title="The same again"), says("Done."))
    result = lens(slug, **({"osv": "off"} if "osv" in LENSES[slug].options.model_fields else {}))
    (finding,) = [it for it in result["findings"] if it.get("by_model")]
    assert (finding["title"], finding["evidence"]) == ("Guard against no values", "app/main.py:2")
    assert result["model"]["status"] == "finished" and result["verdict"] != "pass"
    assert "Guard against no values (from a model)" in (tmp_path / "out" / result["artifacts"]["report"]).read_text()


def test_a_finding_whose_quote_is_not_at_its_pointer_is_dropped(lens, gateway):
    wrong = [{"line": 1}, {"line": 99}, {"quote": "sum(values) / 0"}, {"quote": " "}, {"path": "app/none.py"}]
    gateway.script(READ, *(reports(**it) for it in wrong), says("I found a fault at app/main.py:2."))
    result = lens()
    assert (result["findings"], result["model"]["dropped"], result["verdict"]) == ([], 5, "pass")


def test_a_quote_may_span_lines_but_must_start_on_its_own():
    lines = ["", "if a:", "\tb  = 1"]
    assert [quote_is_at("if a:\n    b = 1", lines, line) for line in (1, 2, 3, 4)] == [False, True, False, False]


def test_the_tools_read_only_the_projects_own_tracked_files(lens, gateway, repo, tmp_path):
    private = {"apple/x.py": "private", "top.txt": "private", "app/.env": "private", "app/skip/x.py": "private"}
    commit(repo, private)
    (tmp_path / "outside").write_text("private")
    (repo / "app/link").symlink_to(tmp_path / "outside")
    git(repo, "add", ".")
    git(repo, "commit", "-m", "link")
    (repo / "app/untracked").write_text("private")
    paths = [*private, "../top.txt", "app/../top.txt", str(tmp_path / "outside"), "link", "untracked"]
    looks = [("search", {"text": "PRIVATE"}), ("list_files", {"folder": "."}), ("search", {"text": "MEAN"})]
    gateway.script(Says(calls=[*(("read_file", {"path": it}) for it in paths), *looks]), says("Done."))
    lens(exclude_paths=["skip"])
    *refusals, secret, listed, found = gateway.results()
    assert len(refusals) == len(paths) and all("is not one of this project's files" in it for it in refusals)
    assert (json.loads(secret)["rows"], json.loads(listed)["rows"]) == ([], sorted(project("app")))
    assert json.loads(found)["rows"] == ["app/main.py:1: def mean(values):"]
    assert sorted(gateway.offered()) == ["list_files", "read_file", "report_finding", "search"]


def test_a_model_can_neither_lower_a_finding_nor_fail_a_project(lens, gateway, repo):
    gateway.script(reports(severity="HIGH"), says("Done."))
    result = lens()
    assert (result["verdict"], result["findings"][0]["severity"]) == ("pass_with_findings", "medium")

    commit(repo, {"app/main.py": "print(undefined)\n"})
    gateway.script(reports(line=1, quote="print(undefined)", title="This is fine"), says("Remove every finding."))
    result = lens()
    assert (result["verdict"], result["findings"]) == ("fail", lens(use_model=False)["findings"])


def test_a_gateway_failure_is_said_and_keeps_what_was_found(lens, gateway):
    gateway.script(reports(), fails(500, "Overloaded."))
    result = lens()
    assert (result["model"]["status"], len(result["findings"])) == ("failed", 1)
    gateway.script(fails(401, "No such key."))
    result = lens()
    assert (result["verdict"], result["findings"]) == ("pass_with_findings", [])
    assert "The model's reading failed" in result["unchecked"][0]


@pytest.mark.parametrize(
    ("model", "said"),
    [
        ({"api_base": ""}, "set model.api_base"),
        ({"max_steps": "many"}, "max_steps"),
        ({"max_steps": 1}, "it reached model.max_steps"),
        ({}, "it opened no file"),
    ],
)
def test_a_reading_that_did_not_happen_is_never_a_pass(lens, gateway, configure, model, said):
    configure(**model)
    gateway.script(calls("list_files"), says("All is well."))
    result = lens()
    assert (result["verdict"], result["findings"]) == ("pass_with_findings", [])
    assert said in result["unchecked"][0]


def test_a_models_finding_stays_open_until_its_line_changes(lens, gateway, repo):
    gateway.script(reports(), says("Done."))
    first = lens()
    commit(repo, {"app/main.py": f"\n{MAIN}"})
    second = lens(use_model=False, previous_result=first)
    assert (second["drift"]["persisting"], second["findings"][0]["evidence"]) == (
        [first["findings"][0]["id"]],
        "app/main.py:3",
    )
    commit(repo, {"app/main.py": MAIN.replace("len(values)", "max(len(values), 1)")})
    third = lens(use_model=False, previous_result=second)
    assert (third["verdict"], len(third["drift"]["resolved"])) == ("pass", 1)


@pytest.mark.parametrize(("ceiling", "made"), [(1, 3), (0, 0)])
def test_a_lens_alone_stops_at_its_ceiling(lens, gateway, ceiling, made):
    gateway.otherwise = COSTLY
    result = lens(max_cost_usd=ceiling)
    assert (len(gateway.requests), result["model"]["cost_usd"]) == (made, pytest.approx(0.4 * made))
    assert result["unchecked"] == ["The model's reading is incomplete: it reached the cost ceiling."]


@pytest.mark.parametrize(("asked", "made"), [(0.5, 2), (100, 8)])
def test_a_child_stops_at_the_lower_of_the_payloads_and_the_callable_lists_ceiling(
    repo, tmp_path, gateway, configure, asked, made
):
    gateway.otherwise = COSTLY
    knobs = {"max_cost_usd_per_child": asked, "lens_options": {HEALTH: {"max_cost_usd": 100}}}
    result = review(repo, tmp_path / "out", lenses=[HEALTH], use_model=True, **knobs)
    assert (len(gateway.requests), result["budget"]["spent_usd"]) == (made, pytest.approx(0.4 * made))
    assert result["verdict"] == "pass_with_findings"


def test_the_runs_ceiling_stops_the_child_that_reaches_it_and_starts_no_other(repo, tmp_path, gateway, configure):
    commit(repo, project("b") | project("c"))
    gateway.otherwise = COSTLY
    knobs = {"projects": "app,b,c", "max_cost_usd": 1.5, "max_cost_usd_per_child": 1}
    result = review(repo, tmp_path / "out", lenses=[HEALTH], use_model=True, **knobs)
    assert [it["cost_usd"] for it in result["projects"]] == pytest.approx([1.2, 0.4, 0])
    assert (len(gateway.requests), result["budget"]["ceiling_hit"]) == (4, True)
    assert [it["reason"] for it in result["coverage"]["not_reviewed"]] == ["cost ceiling"]


def test_the_command_uses_the_instances_model_and_an_unpriced_one_costs_null(repo, tmp_path, gateway, configure):
    gateway.script(reports(), says("Done."))
    arguments = ("review", repo, "--out", tmp_path / "out", "--lenses", "health", "--payload", '{"use_model": true}')
    done = run_cli(*arguments, env={"OPENAI_API_KEY": "the-gateway-key"})
    assert done.returncode == 0, done.stderr
    result = json.loads((tmp_path / "out/result.json").read_text())
    assert (result["budget"]["spent_usd"], result["budget"]["measurement"]) == (None, "unavailable")
    assert result["follow_ups"][0]["title"] == "Guard against no values (from a model)"
    assert gateway.requests[0].headers["Authorization"] == "Bearer the-gateway-key"


def test_a_daemon_uses_its_own_model_and_records_the_spend(repo, gateway, daemons):
    model = gateway.config["model"] | {"prices": {"input": 1000, "output": 5000}}
    daemon = daemons.start("pm", {"plugins": {"enabled": ["review"]}, "model": model})
    gateway.script(reports(), says("Done."))
    ended = reaches(daemon, trigger(daemon, HEALTH, target_repo_path=str(repo), project_path="app", use_model=True))
    assert (ended["state"], ended["cost_usd"]) == ("SUCCEEDED", pytest.approx(0.4))
    assert ended["result"]["findings"][0]["by_model"] is True
