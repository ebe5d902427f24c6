"""Review, approve, fix, merge and review again, with real daemons and the real docs lens."""

import json
import re

from protoagent.sdk import digest
from tests.support.daemons import run_cli
from tests.support.flows import question, reaches
from tests.support.repos import make_repo

FILES = {"web/package.json": '{"scripts": {"start": "x"}}', "web/README.md": "# Web\n\n```sh\nnpm run serve\n```\n"}

# It knows nothing but its brief, which must name the file and the command.
CODER = r"""
brief=$(cat)
file=$(printf '%s\n' "$brief" | sed -n 's/^- Evidence: `\(.*\):[0-9]*`$/\1/p')
printf '%s\n' "$brief" | grep -q 'npm run serve' && sed -i 's/npm run serve/npm run start/' "$file"
"""


def test_a_broken_command_is_found_filed_mended_and_reported_resolved(daemons, tmp_path):
    repo = make_repo(tmp_path / "estate", FILES)
    team = daemons.team("web", repo=repo, coder=CODER, auto_merge=True, db_path=str(tmp_path / "board"))
    pm = daemons.pm(team, token="a-long-token", config={"plugins": {"enabled": ["portfolio", "review"]}})
    clone = {"repositories": [{"url": str(repo)}], "follow_up_filing": {"enabled": True, "tracker": "board:web"}}
    pm.ok("POST", "/api/v1/flows/presets/portfolio-review/clone", {"slug": "weekly", "git_clone_config": clone})

    first = pm.ok("POST", "/api/v1/flows/weekly/trigger", {"payload": {}})["execution_id"]
    asked = question(pm, first)
    [follow_up] = [it["id"] for it in asked["items"]]
    pm.ok("POST", f"/api/approvals/{asked['id']}", {"answer": {"approved": [follow_up]}})
    result = reaches(pm, first)["result"]
    assert (result["verdict"], result["follow_up_filing"]["outcome"]) == ("fail", "filed")
    issue = result["follow_ups"][0]["filed_issue"]
    assert "reports `docs:" in team.reaches(issue["key"], "done")["acceptance_criteria"]
    same = pm.call("portfolio_dispatch", board="web", title="Another", spec="Another.", key=follow_up)
    assert (same["feature"]["id"], same["created"]) == (issue["key"], False)

    payload = {"previous_result": str(pm.home / "flows" / "executions" / first)}
    second = pm.ok("POST", "/api/v1/flows/weekly/trigger", {"payload": payload})["execution_id"]
    result = reaches(pm, second)["result"]
    [resolved] = result["drift"]["resolved"]
    assert (result["verdict"], resolved["follow_up_id"], resolved["filed_issue"]) == ("pass", follow_up, issue)
    report = pm.request("GET", f"/api/v1/executions/{second}/evidence/portfolio-report.md").text
    assert "0 new, 0 persisting, 1 resolved" in report and len(team.features()) == 1


def test_the_command_files_on_a_board_through_a_running_pm(daemons, tmp_path):
    repo = make_repo(tmp_path / "estate", FILES)
    team = daemons.team("web", repo=repo, db_path=str(tmp_path / "board"))
    pm = daemons.pm(team, token="a-long-token")

    def filed(board, home="home", token=pm.token):
        flags = ("--approve", "all", "--file-to", f"board:{board}", "--url", pm.url, "--token", token)
        env = {"PROTOAGENT_HOME": str(tmp_path / home)}
        done = run_cli("review", repo, "--out", tmp_path / "out", *flags, env=env)
        assert done.returncode == 0, done.stderr
        receipt = json.loads((tmp_path / "out" / "result.json").read_text())["follow_up_filing"]
        return receipt["reason"], done.stdout + done.stderr

    assert filed("web", token="not-the-token")[0] == "credentials_unavailable"
    reason, shown = filed("wbe")
    assert reason == "project_missing" and "was not filed: the PM has no board named wbe." in shown
    reason, shown = filed("web")
    [feature] = team.features()
    assert "Filed 1 on board web" in shown and feature["id"] in shown and feature["board_state"] == "ready"
    assert (filed("web", home="another")[0], len(team.features())) == ("already_filed", 1)
    pm.stop()
    assert filed("web", home="a-third")[0] == "tracker_unavailable"


class TwoRepositories:
    """They give one follow-up id, and file it on one board."""

    def __init__(self, daemons, folder, *names):
        self.folder, self.repos = folder, [make_repo(folder / it, FILES) for it in names]
        self.team = daemons.team("web", db_path=str(folder / "board"))
        self.pm = daemons.pm(self.team)

    def file(self, number, home="home"):
        flags = ("--approve", "all", "--file-to", "board:web", "--url", self.pm.url)
        env = {"PROTOAGENT_HOME": str(self.folder / home)}
        done = run_cli("review", self.repos[number], "--out", self.folder / "out", *flags, env=env)
        assert done.returncode == 0, done.stderr
        [row] = json.loads((self.folder / "out" / "result.json").read_text())["follow_up_filing"]["rows"]
        self.follow_up = row["id"]
        return row["outcome"], row["issue"]["key"]


def test_two_repositories_with_one_follow_up_id_get_a_feature_each(daemons, tmp_path):
    two = TwoRepositories(daemons, tmp_path, "ann/app", "bob/app")
    (first, one), (second, other) = two.file(0), two.file(1)
    assert (first, second, len({one, other})) == ("filed", "filed", 2)
    assert [two.file(number, "no-ledger") for number in (1, 0)] == [("already_filed", other), ("already_filed", one)]
    assert len(two.team.features()) == 2


def test_what_an_earlier_release_filed_counts_only_for_its_own_repository(daemons, tmp_path):
    two = TwoRepositories(daemons, tmp_path, "shop", "blog")
    _, feature = two.file(0, "no-ledger")
    spec = re.sub(r"- Repository id: .*\n", "", two.team.features()[0]["spec"])
    two.pm.call("portfolio_update_feature", board="web", feature_id=feature, spec=spec)
    mistaken = {"board:web": {two.follow_up: {"issue": {"key": feature, "url": None}, "run": ""}}}
    ledger = tmp_path / "home" / "review" / "delivered" / f"{digest(str(two.repos[1]))}.json"
    ledger.parent.mkdir(parents=True)
    ledger.write_text(json.dumps({"version": 1, "filed": mistaken}))
    assert two.file(0) == ("already_filed", feature)
    assert (two.file(1)[0], len(two.team.features())) == ("filed", 2)
    two.pm.stop()
    assert two.file(0) == ("already_filed", feature)


def test_a_cloned_lens_on_the_callable_list_runs_by_either_name(daemons, tmp_path):
    repo = make_repo(tmp_path / "estate", {"web/package.json": "{}"})
    pm = daemons.start("pm", {"plugins": {"enabled": ["review"]}})
    pm.ok("POST", "/api/v1/flows/presets/docs-currency-review/clone", {"slug": "my-docs"})
    pm.ok(
        "POST",
        "/api/v1/flows/presets/portfolio-review/clone",
        {"slug": "ours", "callable_flows": [{"flow": "my-docs"}]},
    )
    for lens in ("my-docs", "docs-currency-review"):
        payload = {"target_repo_path": str(repo), "lenses": [lens, "repo-code-health-review"]}
        done = reaches(pm, pm.ok("POST", "/api/v1/flows/ours/trigger", {"payload": payload})["execution_id"])
        [row] = done["result"]["projects"][0]["lenses"]
        assert (row["lens"], row["lens_status"]) == ("docs-currency-review", "ran")
        assert [it["lens"] for it in done["result"]["fan_out"]["lenses_refused"]] == ["repo-code-health-review"]
