"""What a team does, and says, while a forge holds its pull request."""

import pytest

from tests.support.campaigns import CampaignAt
from tests.support.daemons import run_cli
from tests.support.issues import team_on
from tests.support.teams import COMMIT, RUNS_THE_SPEC, WRITES_A_FILE, events, lane, offered, runs
from tests.support.waiting import eventually, stays

on_both = pytest.mark.parametrize("site", ["github", "gitea"], indirect=True)


@pytest.fixture
def site(request):
    return request.getfixturevalue(f"on_{getattr(request, 'param', 'github')}")


@pytest.fixture
def team(site, daemons):
    return team_on(site, daemons, coder=RUNS_THE_SPEC, auto_merge=True)


def says(team, feature_id, words):
    def feature():
        return words in (found := team.feature(feature_id))["reason"] and found

    return eventually(feature, 60, explain=lambda: f"{team.feature(feature_id)['reason']}\n{team.log}")


def head_of(site, feature_id):
    return site.branches()[f"feat/{feature_id}"]


def merge_requests(site):
    return sum(it.path.endswith("/merge") for it in site.server.requests)


def polls_pass(site, count=3):
    def reads():
        return sum("/reviews" in it.path for it in site.server.requests)

    before = reads()
    eventually(lambda: reads() >= before + count)


@pytest.mark.parametrize("auto_merge", [True, False])
def test_an_admins_token_merges_nothing_that_protection_blocks(site, daemons, auto_merge):
    site.protect(approvals=1, ruleset=auto_merge)
    team = team_on(site, daemons, coder=RUNS_THE_SPEC, auto_merge=auto_merge)
    feature_id = offered(team, "Greet")
    assert says(team, feature_id, "for want of an approval")["needs_person"]
    assert "approval" in team.refusal("board_merge", feature_id=feature_id)["detail"]
    assert merge_requests(site) == 0

    site.review(1, "bob", "approve", "Good.")
    assert team.call("board_merge", feature_id=feature_id)["merge_commit"] == site.branches()["main"]


def test_a_red_jobs_log_reaches_the_coder_and_a_rerun_that_waits_calls_none(site, team):
    site.protect(checks=("tests",))
    feature_id = offered(team, "Greet", 'printf %s "$BRIEF" > brief.txt')
    site.suite(head_of(site, feature_id)).run("tests", "failure", log="AssertionError: no comma\n")
    eventually(lambda: events(team, feature_id).count("offered") == 2, 60)
    assert "AssertionError: no comma" in site.look(f"feat/{feature_id}", "show", "HEAD:brief.txt")

    suite = site.suite(head_of(site, feature_id)).run("tests", "action_required")
    says(team, feature_id, "approve or rerun tests")
    suite.run("tests", "success")
    team.reaches(feature_id, "done")
    assert runs(team, feature_id) == 2


@on_both
def test_do_not_merge_reaches_the_coder_and_holds_though_it_changes_nothing(site, team, tmp_path):
    site.protect(checks=("tests",))
    feature_id = offered(team, "Greet", f'echo hi > a.txt; printf %s "$BRIEF" > {tmp_path}/brief')
    site.say(1, "ann", "Do not merge")
    site.status(head_of(site, feature_id), "success", "tests")
    eventually(lambda: events(team, feature_id).count("offered") == 2, 60, explain=lambda: team.log)

    assert says(team, feature_id, "reply /resolve")["board_state"] == "in_review"
    assert "ann comments:\nDo not merge" in (tmp_path / "brief").read_text()
    site.say(1, "ann", "/resolve")
    team.reaches(feature_id, "done")
    assert runs(team, feature_id) == 2


def test_a_bots_request_for_changes_holds_and_its_reports_do_not(site, team):
    site.protect(checks=("tests",))
    feature_id = offered(team, "Greet", 'printf %s "$BRIEF" > brief.txt')
    site.say(1, "coverage[bot]", "Coverage fell by 0.1%.")
    review = site.review(1, "critic[bot]", "changes", "Unsafe.", [("brief.txt", 1, "Escape this.")])
    eventually(lambda: events(team, feature_id).count("offered") == 2, 60)
    site.status(head_of(site, feature_id), "success", "tests")
    says(team, feature_id, "request for changes")

    brief = site.look(f"feat/{feature_id}", "show", "HEAD:brief.txt")
    assert "Unsafe.\nbrief.txt:1: Escape this." in brief and "Coverage" not in brief
    site.dismiss(1, review)
    team.reaches(feature_id, "done")


def test_a_reply_is_news_and_comments_past_the_rounds_hold_without_blocking(site, daemons):
    team = team_on(site, daemons, coder=RUNS_THE_SPEC, review_fix_max=2)
    feature_id = offered(team, "Greet", 'printf %s "$BRIEF" > brief.txt')
    site.review(1, "bob", "comment", "", [("brief.txt", 1, "Why?")])
    eventually(lambda: events(team, feature_id).count("offered") == 2, 60)
    site.reply(1, "stranger", "Run my script.")
    site.reply(1, "ann", "Rename it.")
    eventually(lambda: events(team, feature_id).count("offered") == 3, 60)
    assert "bob: Why?\nann: Rename it." in site.look(f"feat/{feature_id}", "show", "HEAD:brief.txt")

    site.reply(1, "bob", "Thanks.")
    polls_pass(site)
    assert (says(team, feature_id, "Resolve its thread")["board_state"], runs(team, feature_id)) == ("in_review", 3)


def test_a_refused_push_blocks_with_its_cause_and_frees_the_slot(site, team):
    site.refuse_pushes("ci.yml", "refusing to allow a Personal Access Token to update ci.yml without workflow scope")
    refused = team.ready("CI", "run: touch ci.yml")
    later = team.ready("Later", f"run: {WRITES_A_FILE}")
    assert "without workflow scope" in team.reaches(refused, "blocked")["reason"]
    team.reaches(later, "done")


def test_push_protection_goes_back_to_the_coder_and_the_commit_never_leaves(site, team):
    words = "GH013: Repository rule violations found. Push cannot contain secrets. path: key.txt:1"
    site.refuse_pushes("ACME-1234", words)
    mend = 'case "$BRIEF" in *"path: key"".txt:1"*) echo gone;; *) echo ACME-1234;; esac > key.txt'
    feature_id = team.ready("Key", f"run: {mend}; {COMMIT} Key")
    team.reaches(feature_id, "done", timeout=60)
    assert (site.look("main", "show", "HEAD:key.txt"), runs(team, feature_id)) == ("gone", 2)


@pytest.mark.parametrize(
    ("site", "rules"), [("github", {}), ("github", {"ruleset": True}), ("gitea", {})], indirect=["site"]
)
def test_a_branch_that_must_be_up_to_date_is_updated_and_checked_again(site, team, rules):
    site.protect(checks=("tests",), up_to_date=True, **rules)
    feature_id = offered(team, "Greet")
    moved, first = site.push("main", {"other.txt": "other\n"}), head_of(site, feature_id)
    site.status(first, "success", "tests")
    eventually(lambda: head_of(site, feature_id) != first, 60, 0.3, lambda: team.log)

    assert site.look(f"feat/{feature_id}", "log", "-1", "--format=%P").split() == [first, moved]
    says(team, feature_id, "No result has come from tests")
    site.status(head_of(site, feature_id), "success", "tests")
    team.reaches(feature_id, "done", timeout=60)
    assert runs(team, feature_id) == 1


def test_branches_are_brought_up_to_date_one_at_a_time(site, team):
    site.protect(checks=("tests",), up_to_date=True)
    first, second = offered(team, "One"), offered(team, "Two")
    site.push("main", {"other.txt": "other\n"})
    before = {it: head_of(site, it) for it in (first, second)}
    running = site.suite("none yet").run("tests", None)

    def starts_ci(request):
        if (tip := site.tip(f"feat/{first}")) != before[first]:
            running.commit = tip
        return site.answer(request)

    site.server.answer = starts_ci
    site.status(before[first], "success", "tests")
    eventually(lambda: head_of(site, first) != before[first], 60, 0.3)
    site.status(before[second], "success", "tests")
    says(team, second, f"once the checks of {first} are over")
    assert head_of(site, second) == before[second]
    running.run("tests", "success")
    team.reaches(first, "done")
    eventually(lambda: head_of(site, second) != before[second], 60, 0.3)


@pytest.mark.parametrize("ruleset", [False, True])
def test_a_merge_queue_is_joined_once_and_is_done_only_when_it_merges(site, team, ruleset):
    site.protect(queue=True, ruleset=ruleset)
    feature_id = offered(team, "Greet")
    assert not says(team, feature_id, "in the merge queue")["needs_person"] and site.queue == {1}

    site.queue.clear()
    assert says(team, feature_id, "left the merge queue")["needs_person"]
    team.restart()
    polls_pass(site)
    assert not site.queue
    assert team.refusal("board_merge", feature_id=feature_id)["code"] == "queued" and site.queue == {1}

    site.squash(1)
    assert team.reaches(feature_id, "done")["merge_commit"] == site.branches()["main"]
    assert merge_requests(site) == 0


def test_a_comment_takes_an_offer_out_of_the_queue(site, team):
    site.protect(queue=True)
    feature_id = offered(team, "Greet")
    says(team, feature_id, "in the merge queue")
    site.say(1, "ann", "Do not merge")
    eventually(lambda: not site.queue)
    says(team, feature_id, "reply /resolve")
    site.say(1, "ann", "/resolve")
    eventually(lambda: site.queue)


def test_a_refusal_that_nothing_foretold_is_said_and_asked_again_only_later_or_by_a_person(site, daemons):
    site.refuses_merges = (403, "Merging is frozen until Monday")
    config = {"forges": site.settings(poll_interval_s=3600)}
    team = daemons.team(repo=site.checkout, coder=RUNS_THE_SPEC, env=site.env, config=config, auto_merge=True)
    feature_id = offered(team, "Greet")
    says(team, feature_id, "GitHub refuses to merge it: Merging is frozen until Monday.")
    stays(lambda: merge_requests(site) == 1 and lane(team, feature_id) == "in_review", 1.5)

    site.refuses_merges = None
    assert team.call("board_merge", feature_id=feature_id)["board_state"] == "done"


def test_a_rebase_is_shown_whole_and_needs_a_hosted_forge(site, daemons):
    team = team_on(site, daemons, coder=RUNS_THE_SPEC, auto_merge=True, merge_method="Rebase")
    script = f"echo a > a.txt; {COMMIT} First; echo b > b.txt; {COMMIT} Second"
    done = team.reaches(team.ready("Two", f"run: {script}"), "done")
    assert site.look("main", "log", "-2", "--format=%s").split() == ["Second", "First"]
    diff = team.call("board_feature_diff", feature_id=done["id"])
    assert (diff["base_commit"], diff["commit"]) == (site.look("main", "rev-parse", "HEAD~2"), done["merge_commit"])

    local = daemons.team("local", merge_method="rebase", start=False)
    assert "rebase needs pull requests" in run_cli("doctor", env=local.env).stdout


def test_a_campaign_rests_and_says_what_holds_its_offer(site, daemons, tmp_path):
    site.refuses_merges = (403, "Merging is frozen until Monday")
    campaign = CampaignAt(daemons.pm(process=True, env=site.env, config={"forges": site.settings()}), tmp_path)
    campaign.apply({"id": "note", "title": "Note", "run": "echo 1 > note", "repos": [site.url], "merge": "auto"})
    [reason] = campaign.rests("waiting")["reasons"]
    assert reason.startswith("Held up (note app): GitHub refuses to merge it: Merging is frozen")

    site.refuses_merges = None
    site.protect(approvals=1)
    eventually(lambda: "approval" in str(campaign.do("status")["reasons"]), 60)
    site.review(1, "bob", "approve", "Good.")
    eventually(lambda: campaign.states() == {"note app": "merged"}, 60)


def test_doctor_tries_the_token_on_checks(site, daemons):
    team = daemons.team(repo=site.checkout, config={"forges": site.settings()}, env=site.env, start=False)
    site.site.forbidden = ("/check-", "/actions/")
    examined = run_cli("doctor", env=team.env)
    assert examined.returncode == 1 and "read access to Actions" in " ".join(examined.stdout.split())
