import pytest

from protoagent.basics.errors import BadInput
from protoagent_plugins.review import parent
from protoagent_plugins.review.delivery.config import ReportPublication
from tests.support.estates import evidence
from tests.support.github import refusal
from tests.support.repos import git
from tests.support.servers import forward

BRANCH = "preloop/report/portfolio"
PUBLISHED, UNCHANGED = ("published", ""), ("unchanged", "identical_document")


def states(estate):
    return [pull["state"] for pull in estate.site.pulls()]


def changed_files(estate):
    main = estate.site.look("main", "rev-parse", "HEAD")
    return estate.site.look(BRANCH, "diff", "--name-only", f"{main}...HEAD").split()


def in_front(estate, server, answer=lambda request: False):
    """A proxy for the site, which passes on what `answer` does not answer."""
    proxy = server(lambda request: answer(request) or forward(request, estate.site.site_url))
    estate.reach_at(proxy.url)
    return proxy


def test_one_pull_request_holds_the_report_and_is_left_alone_until_it_changes(estate, server):
    proxy, checkout, main = in_front(estate, server), estate.site.checkout, estate.site.branches()["main"]
    (checkout / "stray.txt").write_text("Left by someone.")
    trap = estate.folder / "ran"
    for hook in ("pre-push", "reference-transaction", "pre-commit"):
        (checkout / ".git/hooks" / hook).write_text(f"#!/bin/sh\ntouch {trap}\n")
        (checkout / ".git/hooks" / hook).chmod(0o755)
    git(checkout, "config", "credential.helper", f"!touch {trap}")
    before = {path: path.read_bytes() for path in checkout.rglob("*") if path.is_file()}

    result = estate.review(publish={})
    [pull] = estate.site.pulls()
    assert result["report_publication"] == {
        "outcome": "published",
        "reason": "",
        "branch": BRANCH,
        "document": "PORTFOLIO.md",
        "pull_request_url": pull["html_url"],
        "log": "evidence/report-publication.log",
    }
    assert (result["publication"]["pr_opened"], result["publication"]["pr_url"]) == (True, pull["html_url"])
    assert estate.site.look(BRANCH, "show", "HEAD:PORTFOLIO.md") == evidence(estate.out, "portfolio-report.md").strip()

    first = estate.site.branches()
    proxy.requests.clear()
    assert estate.published() == UNCHANGED
    assert [it.path for it in proxy.requests if "/api/" in it.path or "receive-pack" in it.path] == []
    estate.lose_the_ledger()
    assert (estate.published(), estate.site.branches()) == (UNCHANGED, first)

    estate.faults["web"] = []
    assert (estate.published(), states(estate), changed_files(estate)) == (PUBLISHED, ["open"], ["PORTFOLIO.md"])
    assert (estate.site.look(BRANCH, "rev-parse", "HEAD^"), estate.site.branches()["main"]) == (first[BRANCH], main)
    assert before == {path: path.read_bytes() for path in checkout.rglob("*") if path.is_file()} and not trap.exists()
    written = [path for folder in (estate.out, estate.home) for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in written if estate.site.token.encode() in path.read_bytes()]


def test_after_a_merge_or_a_close_only_a_changed_report_opens_another(estate):
    assert estate.published() == PUBLISHED
    estate.site.squash(1)
    assert estate.published() == UNCHANGED
    estate.faults["web"] = ["Four"]
    assert (estate.published(), states(estate)) == (PUBLISHED, ["closed", "open"])
    assert estate.site.look(BRANCH, "rev-parse", "HEAD^") == estate.site.branches()["main"]

    estate.site.close(2)
    estate.lose_the_ledger()
    assert estate.published() == UNCHANGED
    estate.faults["web"] = ["Five"]
    assert (estate.published(), states(estate)) == (PUBLISHED, ["closed", "closed", "open"])
    assert changed_files(estate) == ["PORTFOLIO.md"]

    estate.site.squash(3)
    estate.site.delete(BRANCH)
    assert (estate.published(), list(estate.site.branches())) == (UNCHANGED, ["main"])


def test_a_push_that_landed_without_its_pull_request_gets_it_next_time(estate, server):
    down = [refusal(500, "Out of order")]
    in_front(estate, server, lambda it: it.method == "POST" and it.path.endswith("/pulls") and down and down.pop())
    assert (estate.published(), states(estate)) == (("failed", "pull_request_unavailable"), [])
    assert "Out of order" in evidence(estate.out, "report-publication.log")
    pushed = estate.site.branches()
    assert (estate.published(), states(estate), estate.site.branches()) == (PUBLISHED, ["open"], pushed)


def test_a_refused_push_leaves_a_successful_run_with_its_reason(on_gitea):
    on_gitea.site.api("POST", "/branch_protections", {"rule_name": "preloop/**", "enable_push": False})
    result = on_gitea.review(publish={}, file={})
    assert (result["status"], result["report_publication"]["reason"]) == ("success", "push_failed")
    assert "protected" in evidence(on_gitea.out, "report-publication.log")
    assert (list(on_gitea.site.branches()), result["follow_up_filing"]["filed"]) == (["main"], 3)


def test_the_default_branch_is_the_sites_and_is_never_pushed_to(on_gitea):
    site = on_gitea.site
    tip = site.push("release", {"NOTES": "x"}, start="main")
    site.make_default("release")
    assert on_gitea.published(branch="release") == ("failed", "invalid_configuration")
    assert on_gitea.published(destination_path="docs/Reviews/all of it.md") == PUBLISHED
    [pull] = site.pulls()
    assert (pull["base"]["ref"], pull["head"]["ref"]) == ("release", "preloop/report/docs-reviews-all-of-it")
    assert site.branches()["release"] == tip


def test_each_obstacle_has_its_reason_and_pushes_nothing(on_github, monkeypatch):
    estate, site = on_github, on_github.site
    reasons = {
        "pull_request_disabled": estate.published({"create_pull_request": False}),
        "report_missing": estate.published(source_path="evidence/other.md"),
        "stage_failed": estate.published(destination_path="api"),
        "write_flow_conflict": estate.published(branch="feat/app-1"),
        "invalid_configuration": estate.published({"publication_mode": "isolated"}),
    }
    listed = [{"url": str(site.checkout)}, {"url": site.url}]
    reasons["repository_ambiguous"] = estate.published({"repositories": listed, "knobs": {"target_repo_path": ""}})
    git(site.checkout, "branch", "local-only")
    listed = [{"url": str(site.checkout), "branch": "local-only"}]
    reasons["base_branch_unavailable"] = estate.published({"repositories": listed, "knobs": {"target_repo_path": ""}})
    monkeypatch.setenv(site.variable, "not-the-token")
    reasons["checkout_unavailable"] = estate.published()
    (estate.home / "config.yaml").unlink()
    reasons["provider_unsupported"] = estate.published()
    git(site.checkout, "remote", "remove", "origin")
    reasons["repository_missing"] = estate.published()
    assert reasons == {reason: ("failed", reason) for reason in reasons}
    assert list(site.branches()) == ["main"]


def test_nothing_is_sent_unless_it_is_asked_for(on_github):
    on_github.review(publish={"source_path": "none.md"})
    on_github.site.server.requests.clear()
    result = on_github.review()
    assert (result["report_publication"], result["publication"]["status"]) == (None, "disabled")
    assert (result["follow_up_filing"]["reason"], on_github.site.server.requests) == ("filing_disabled", [])
    assert not (on_github.out / "evidence/report-publication.log").exists()


@pytest.mark.parametrize(
    ("path", "branch"),
    [
        ("PORTFOLIO.md", "portfolio"),
        ("docs/reviews/portfolio.md", "docs-reviews-portfolio"),
        (".a/b__c.d.md", "a-b-c-d"),
    ],
)
def test_the_branch_is_named_after_the_document(path, branch):
    assert ReportPublication(destination_path=path).report_branch == f"preloop/report/{branch}"


@pytest.mark.parametrize(
    ("clone", "cause"),
    [
        ({"publication_mode": "Isolated", "report_publication": {"enabled": True}}, "cannot be combined"),
        ({"report_publication": {"destination_path": "../x.md"}}, "must stay inside"),
        ({"report_publication": {"destination_path": ".GIT/config"}}, "outside .git"),
        ({"report_publication": {"branch": "a..b"}}, "not a name that git allows"),
        ({"report_publication": {"enable": True}}, "did you mean enabled"),
        ({"follow_up_filing": {"tracker": "board:"}}, "must be forge, or board:NAME"),
        ({"follow_up_filing": {"project_id": "widgets"}}, "owner/name"),
    ],
)
def test_a_bad_configuration_refuses_the_trigger(clone, cause):
    with pytest.raises(BadInput, match=cause):
        parent.check({"target_repo_path": "/estate"}, {"git_clone_config": clone})
