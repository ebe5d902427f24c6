"""The whole way, on a real Gitea and with a real agent."""

import time

from tests.coders.agents import SANDBOXED, ends, log_of, only
from tests.support.gitea import GiteaRepo, gitea_in
from tests.support.issues import LABEL, labelled, taken
from tests.support.teams import progress, warnings
from tests.support.waiting import eventually

COMPLAINT = "greeting.txt should say Hello"


@only("claude")
def test_a_labelled_issue_is_merged_and_closed_through_a_red_check_and_a_usage_limit(agent, daemons, tmp_path):
    site, model = GiteaRepo(gitea_in(tmp_path), tmp_path / "gitea"), agent.model
    rule = {"rule_name": "main", "enable_status_check": True, "status_check_contexts": ["ci"]}
    site.api("POST", "/branch_protections", rule)
    agent.env["CLAUDE_CODE_OAUTH_TOKEN"] = agent.env.pop("ANTHROPIC_API_KEY")
    asked_at = []

    def script(request):
        if COMPLAINT not in request:
            return [("write", "greeting.txt", "Helo\n")]
        asked_at.append(time.time())
        if len(asked_at) == 1:
            model.trouble, model.trouble_from, model.resets_at = "usage_limit", 1, int(time.time()) + 10
            return [("run", "echo Hello > greeting.txt")]
        return [("run", "cp greeting.txt copy.txt")]

    def run_ci(judged):
        head = eventually(lambda: [it for pull in site.pulls() if (it := pull["head"]["sha"]) != judged], 120)[0]
        is_right = site.look(f"feat/{feature_id}", "show", "HEAD:greeting.txt") == "Hello"
        site.status(head, "success" if is_right else "failure", description="" if is_right else COMPLAINT)
        return head

    model.script = script
    options = {**SANDBOXED, "config": {**SANDBOXED["config"], "forges": site.settings()}, "env": site.env}
    team = daemons.team(repo=site.checkout, coder=agent.coder(), issue_label=LABEL, auto_merge=True, **options)
    number = labelled(site, "Greet people", "Add a greeting.")
    feature_id = taken(team, site, number)["id"]

    red = run_ci(None)
    eventually(lambda: "when it resets" in warnings(team), 90, explain=lambda: log_of(team))
    model.trouble = None
    run_ci(red)

    assert ends(team, feature_id)["board_state"] == "done", progress(team, feature_id)
    assert [site.look("main", "show", f"HEAD:{it}.txt") for it in ("greeting", "copy")] == ["Hello", "Hello"]
    assert asked_at[1] >= model.resets_at and progress(team, feature_id)["spend"]["runs"] == 2
    [pull] = site.pulls()
    eventually(lambda: site.times_closed(number) == 1)
    assert pull["merged"] and pull["html_url"] in site.said(number)[0]
