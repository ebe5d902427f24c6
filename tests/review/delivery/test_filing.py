import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from markdown_it import MarkdownIt

from protoagent_plugins.review.estate.repository import identity
from tests.support.daemons import run_cli
from tests.support.estates import evidence
from tests.support.flows import reaches
from tests.support.github import refusal
from tests.support.repos import git
from tests.support.servers import forward
from tests.support.waiting import eventually

BROKEN = {
    f"{project}/{name}": text
    for project in ("api", "web")
    for name, text in {
        "package.json": '{"scripts": {"test": "x"}}',
        "README.md": "```sh\nnpm run deploy\n```\n",
    }.items()
}


def outcomes(receipt):
    return [row["reason"] or row["outcome"] for row in receipt["rows"]]


def test_each_approved_follow_up_is_one_issue_for_ever(estate, server):
    proxy = server(lambda request: forward(request, estate.site.site_url))
    estate.reach_at(proxy.url)
    estate.answer = lambda ids: {
        "approved": [ids[2], ids[0], ids[0]],
        "notes": {ids[0]: "Before Friday"},
        "author": "x",
    }
    result = estate.review(file={})
    receipt, issues, first = result["follow_up_filing"], estate.issues(), result["follow_ups"][0]
    assert {key: value for key, value in receipt.items() if key != "rows"} == {
        "outcome": "filed",
        "reason": "",
        "considered": 2,
        "filed": 2,
        "already_filed": 0,
        "failed": 0,
        "not_filed": 0,
        "tracker": estate.site.kind,
        "project": estate.site.name,
    }
    assert [it["title"] for it in issues] == [f"{it['project']}: {it['title']}" for it in result["follow_ups"][::2]]
    assert {it["name"] for it in issues[0]["labels"]} == {"preloop", "portfolio-review", "follow-up", "priority:high"}
    facts = (first["id"], first["evidence"], first["child_execution_id"], result["git"]["commit"], estate.site.name)
    assert all(it in issues[0]["body"] for it in (*facts, "Before Friday", "Approved by: `token`", "## Done when"))
    assert first["filed_issue"] == {"key": f"{estate.site.name}#1", "url": issues[0]["html_url"]}
    assert ([it["filed"] for it in result["follow_ups"]], result["rollup"]["issues_filed"]) == ([True, False, True], 2)
    assert evidence(estate.out, "findings.json")["follow_ups"] == result["follow_ups"]

    proxy.requests.clear()
    again = estate.review(file={})
    assert (again["follow_up_filing"]["outcome"], again["follow_up_filing"]["reason"]) == (
        "nothing_filed",
        "already_filed",
    )
    assert (again["follow_ups"][0]["filed_issue"], proxy.requests) == (first["filed_issue"], [])

    estate.lose_the_ledger()
    estate.site.close(1)
    estate.answer = lambda ids: {"approved": ids}
    assert (outcomes(estate.filed()), len(estate.issues())) == (["already_filed", "filed", "already_filed"], 3)


def test_one_tracker_error_does_not_stop_the_other_rows(estate, server):
    def refuse_one(request):
        return request.path.endswith("/issues") and b"api: Two" in request.body and refusal(422, "Not this one")

    proxy = server(lambda request: refuse_one(request) or forward(request, estate.site.site_url))
    estate.reach_at(proxy.url)
    result = estate.review(file={})
    receipt = result["follow_up_filing"]
    assert (receipt["outcome"], receipt["filed"], receipt["failed"]) == ("partial", 2, 1)
    assert [(it["title"], it["filed"]) for it in result["follow_ups"] if not it["filed"]] == [("Two", False)]
    assert "tracker_error" in outcomes(receipt) and "Not this one" not in json.dumps(result)
    proxy.answer = lambda request: forward(request, estate.site.site_url)
    assert (sorted(outcomes(estate.filed())), len(estate.issues())) == (["already_filed"] * 2 + ["filed"], 3)


def test_two_commands_at_once_open_one_pull_request_and_file_each_issue_once(estate):
    estate.push(BROKEN)
    flags = ("--approve", "all", "--publish", "--file-to", "Forge")
    with ThreadPoolExecutor() as pool:
        done = pool.map(lambda out: run_cli("review", estate.site.checkout, "--out", estate.folder / out, *flags), "ab")
    shown = "".join(it.stdout for it in done)
    results = [json.loads((estate.folder / out / "result.json").read_text()) for out in "ab"]
    assert sorted(it["report_publication"]["outcome"] for it in results) == ["published", "unchanged"]
    assert sorted(it["follow_up_filing"]["filed"] for it in results) == [0, 2]
    [pull], issues = estate.site.pulls(), estate.issues()
    assert len(issues) == 2 and all(it["html_url"] in shown for it in (pull, *issues))
    assert "PORTFOLIO.md is unchanged" in shown and "2 filed before" in shown


@pytest.mark.processes
def test_a_daemon_that_is_killed_in_each_step_delivers_once(on_gitea, daemons, server):
    estate, arrived, traps = on_gitea, threading.Event(), ["/pulls", "/issues", "/issues"]

    def lose_an_answer(request):
        answer = forward(request, estate.site.site_url)
        if traps and request.method == "POST" and request.path.endswith(traps[0]):
            traps.pop(0)
            arrived.set()
            return proxy.closing.wait() and None
        return answer

    proxy = server(lose_an_answer)
    estate.push(BROKEN)
    estate.reach_at(proxy.url)
    daemon = daemons.start("pm", {"plugins": {"enabled": ["review"]}, "forges": estate.site.settings(proxy.url)})
    clone = {"report_publication": {"enabled": True}, "follow_up_filing": {"enabled": True}}
    daemon.ok("POST", "/api/v1/flows/presets/portfolio-review/clone", {"slug": "ours", "git_clone_config": clone})
    run = daemon.ok("POST", "/api/v1/flows/ours/trigger", {"payload": {"target_repo_path": str(estate.site.checkout)}})
    [asked] = eventually(lambda: daemon.ok("GET", "/api/approvals")["approvals"], 90, explain=lambda: daemon.log)
    daemon.ok("POST", f"/api/approvals/{asked['id']}", {"answer": {"approved": [it["id"] for it in asked["items"]]}})
    for _ in range(3):
        assert arrived.wait(90), daemon.log
        arrived.clear()
        daemon.kill()
        daemon.start()
    result = reaches(daemon, run["execution_id"])["result"]
    [pull], issues = estate.site.pulls(), estate.issues()
    assert result["publication"]["pr_url"] == pull["html_url"]
    assert [it["filed_issue"]["url"] for it in result["follow_ups"]] == [it["html_url"] for it in issues]
    assert (result["report_publication"]["outcome"], result["follow_up_filing"]["filed"]) == ("published", 2)


def test_two_repositories_with_the_same_ids_share_a_tracker(on_github):
    estate = on_github
    assert estate.filed()["filed"] == 3
    git(estate.site.checkout, "remote", "set-url", "origin", f"{estate.site.site_url}/ann/other.git")
    assert estate.filed()["reason"] == "project_missing"
    assert (estate.filed(project_id="ann/app")["filed"], len(estate.issues())) == (3, 6)
    shutil.rmtree(estate.home / "review")
    assert estate.filed(project_id=estate.site.url)["already_filed"] == 3


def test_the_limit_leaves_the_rest_for_the_next_run(on_github):
    receipt = on_github.filed(max_issues=2, labels="debt")
    assert (receipt["outcome"], outcomes(receipt)) == ("partial", ["filed", "filed", "limit_reached"])
    assert [it["name"] for it in on_github.issues()[0]["labels"]] == ["debt", "priority:high"]
    assert outcomes(on_github.filed(max_issues=2)) == ["already_filed", "already_filed", "filed"]


def test_a_ledger_that_does_not_parse_is_kept_and_done_without(on_github):
    on_github.filed()
    [ledger] = on_github.home.glob("review/delivered/*.json")
    ledger.write_text("{")
    assert (on_github.filed()["already_filed"], ledger.read_text()) == (3, "{")


def test_when_nothing_is_filed_the_receipt_says_why(on_github, monkeypatch):
    estate, site = on_github, on_github.site
    for answer, reason in (
        ("expired", "gate_expired"),
        ("unroutable", "gate_unresolved"),
        ("declined", "nothing_approved"),
        (lambda ids: {}, "nothing_approved"),
    ):
        estate.answer = answer
        assert list(estate.filed().values())[:2] == ["nothing_filed", reason]
    estate.answer = lambda ids: {"approved": ids}
    listed = [{"url": str(site.checkout)}, {"url": site.url}]
    ambiguous = estate.review(file={}, repositories=listed, knobs={"target_repo_path": ""})["follow_up_filing"]
    assert (ambiguous["outcome"], ambiguous["reason"], ambiguous["failed"]) == ("failed", "project_ambiguous", 3)
    for token in ("not-the-token", ""):
        monkeypatch.setenv(site.variable, token)
        assert estate.filed()["reason"] == "credentials_unavailable"
    monkeypatch.setenv(site.variable, site.token)
    site.server.answer = lambda request: None
    assert estate.filed()["reason"] == "tracker_unavailable"
    git(site.checkout, "remote", "remove", "origin")
    assert estate.filed()["reason"] == "project_missing"
    estate.faults = {"api": [" "], "web": []}
    assert estate.filed(project_id=site.url)["reason"] == "invalid_row"
    estate.faults["api"] = []
    assert (estate.filed()["reason"], estate.issues()) == ("no_follow_ups", [])


def test_the_repositorys_text_stays_text_in_an_issue(on_gitea):
    words = "@bob fixes #1 <img src=x> [a](http://x.invalid) ``` <!-- protoagent:x -->"
    on_gitea.faults = {"api": [f"{words}\n```\n# Heading"], "web": []}
    on_gitea.answer = lambda ids: {"approved": ids, "notes": {ids[0]: f"```\n{words}"}}
    on_gitea.filed()
    [issue] = on_gitea.issues()
    body = issue["body"].partition("\n")[2]
    rendered = on_gitea.site.gitea.call("POST", "/markdown", {"Text": body, "Mode": "comment", "Context": "/ann/x"})
    for html in (rendered.raise_for_status().text, MarkdownIt().render(body)):
        assert "@bob" in html and not any(tag in html for tag in ("<a href", "<img", "<h1", "<!--"))


def test_a_bad_file_to_is_one_sentence(tmp_path):
    done = run_cli("review", tmp_path, "--out", tmp_path / "out", "--file-to", "jira")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "must be forge, or board:NAME" in done.stderr


@pytest.mark.parametrize(
    "url", ["https://Git.example/Ann/App.git/", "git@git.example:ann/app.git", "ssh://git@git.example:22/ann/app"]
)
def test_a_repository_has_one_name_however_it_is_reached(url):
    assert identity(url) == "git.example/ann/app"
