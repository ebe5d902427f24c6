"""Campaigns from `apply` to their end, on real repositories."""

import json
import os
import shutil
from pathlib import Path

from tests.project_board.test_dispatch import send
from tests.support.campaigns import BUMP, CampaignAt, make_remote, on, subjects
from tests.support.cli import run_cli
from tests.support.gateway import calls, says
from tests.support.repos import commit, git, make_repo
from tests.support.teams import branches
from tests.support.waiting import eventually


def test_with_no_pm_one_command_previews_one_applies_and_a_repeat_does_nothing(tmp_path, remotes):
    first, second = remotes("a", "b")
    checkout, done = make_repo(tmp_path / "c", {"version": "1\n"}), make_remote(tmp_path, "d", {"version": "2\n"})
    spellings = ["a.git", f"file://{first}", "b.git", "./c", "c/", "d.git"]
    file = CampaignAt(None, tmp_path).write(BUMP | {"repos": spellings, "waves": [1], "gate": "grep 2 version"}).file
    env = {"PROTOAGENT_HOME": str(tmp_path / "pm")}

    shown = run_cli("campaign", "preview", file, env=env).stdout
    assert "would change 3 repos: a, b, c" in shown and shown.count("+2") == 1 and "nothing to do in 1 repo: d" in shown
    assert subjects(first) == [] and run_cli("campaign", "status", env=env).returncode == 1

    for said in ("Added 4 items", "none is added, redone or dropped"):
        applied = run_cli("campaign", "apply", file, "--wait", env=env)
        assert applied.returncode == 0 and said in applied.stdout, applied
        assert [subjects(it) for it in (first, second, checkout, done)] == [*[["feat: Bump"]] * 3, []]
    status = json.loads(run_cli("campaign", "status", "--json", env=env).stdout)
    assert (status["state"], status["counts"], status["spend"]["runs"]) == ("done", {"merged": 3, "unchanged": 1}, 0)
    assert status["items"][0]["merge_commit"] == git(first, "rev-parse", "main")
    assert [branches(it) for it in (first, checkout)] == [["main"]] * 2
    assert list((tmp_path / "pm/members").iterdir()) == []


def test_a_wrong_script_stops_at_the_canary_and_the_mended_file_leaves_none_of_its_edits(campaign, remotes):
    repos = remotes("a", "b", "c")
    step = on("a", "b", "c", waves=[1], gate="grep 2 version")
    campaign.write(step | {"run": "sed -i s/1/3/ version; touch litter"})
    failed = campaign.pm.cli("campaign", "apply", campaign.file, "--wait")
    assert failed.returncode == 1 and "1 failed: The gate exited with status 1" in failed.stdout
    assert campaign.states() == {"bump a": "failed", "bump b": "waiting", "bump c": "waiting"}

    assert campaign.apply(step)["redo"] == ["bump a"]
    campaign.rests("done")
    assert {(git(it, "ls-tree", "--name-only", "main"), *subjects(it)) for it in repos} == {("version", "feat: Bump")}
    assert campaign.apply(step | {"run": "echo 5 > version"})["stay_merged"] == ["bump a", "bump b", "bump c"]


def test_a_coder_is_called_only_where_the_script_is_not_enough_and_within_the_budget(campaign, tmp_path):
    for name, text in {"easy": "1\n", "hard": "one\n", "harder": "uno\n", "done": "2\n"}.items():
        make_remote(tmp_path, name, {"version": text})
    step = on("easy", "done", "hard", "harder", coder="echo 2 > version", spec="Two.", done_when="grep 2 version")
    campaign.apply(step, budget={"runs": 1})
    assert "budget of 1 coder runs is used up" in campaign.rests("waiting")["reasons"][0]
    assert list(campaign.states().values()) == ["merged", "unchanged", "merged", "waiting"]
    campaign.apply(step, budget={"runs": 2})
    assert campaign.rests("done")["spend"]["runs"] == 2


def test_a_change_that_a_command_leaves_half_made_is_not_taken_for_no_change(campaign, remotes):
    remotes("a")
    campaign.apply(on("a", run="git revert --no-commit HEAD"))
    assert "left no change to offer" in campaign.rests("waiting")["failures"][0]["cause"]


def test_the_same_apply_starts_again_what_was_killed_and_not_what_failed(campaign, remotes, tmp_path):
    remotes("a", "b")
    killed = on("a", run=f"echo half >> version; mkdir {tmp_path}/once && kill -KILL $$; true")
    campaign.apply(killed, on("b", id="wrong", run="false"))
    campaign.rests("waiting")
    assert campaign.apply()["redo"] == ["bump a"]
    assert campaign.rests("waiting")["counts"] == {"merged": 1, "failed": 1}
    assert git(tmp_path / "a.git", "show", "main:version") == "1\nhalf"


def test_the_same_apply_starts_again_an_item_whose_git_was_killed_at_every_try(daemons, remotes, tmp_path):
    (repo,), wrapper, spared = remotes("a"), tmp_path / "bin" / "git", tmp_path / "spared"
    wrapper.parent.mkdir()
    wrapper.write_text(f"""#!/bin/sh
        case " $* " in *" write-tree "*) test -e {spared} || kill -9 $$;; esac
        exec {shutil.which("git")} "$@"
    """)
    wrapper.chmod(0o755)
    pm = daemons.pm(env={"PATH": f"{wrapper.parent}:{os.environ['PATH']}"}, process=True)
    (campaign := CampaignAt(pm, tmp_path)).apply(on("a"))
    assert "killed by signal" in campaign.rests("waiting")["failures"][0]["cause"]
    spared.touch()
    assert campaign.apply()["redo"] == ["bump a"]
    campaign.rests("done")
    assert subjects(repo) == ["feat: Bump"]


def test_a_hook_that_fails_once_leaves_no_branch_behind(campaign, remotes):
    (repo,) = remotes("a")
    (hook := repo / "hooks/update").write_text("#!/bin/sh\ncase $3 in *[!0]*) ;; *) ! mkdir failed;; esac\n")
    hook.chmod(0o755)
    campaign.apply(on("a"))
    campaign.rests("done")
    assert (repo / "failed").exists() and branches(repo) == ["main"]


def test_a_git_that_is_killed_leaves_no_lock_in_the_way_and_no_branch_behind(daemons, remotes, tmp_path):
    (repo,), wrapper = remotes("a"), tmp_path / "bin" / "git"
    wrapper.parent.mkdir()
    wrapper.write_text(f"""#!/bin/sh
        once() {{ mkdir {tmp_path}/$1 2>/dev/null; }}
        for word; do case $word in
            refs/protoagent/ours/*) case "$*" in *update-ref*) if once locked; then
                mkdir -p "$2/${{word%/*}}"; touch "$2/$word.lock"; kill -9 $$; fi;; esac;;
            :refs/heads/feat/*) once deleting && kill -9 $$;;
        esac; done
        exec {shutil.which("git")} "$@"
    """)
    wrapper.chmod(0o755)
    pm = daemons.pm(env={"PATH": f"{wrapper.parent}:{os.environ['PATH']}"}, process=True)
    (campaign := CampaignAt(pm, tmp_path)).apply(on("a"))
    campaign.rests("done")
    assert (tmp_path / "locked").exists() and (tmp_path / "deleting").exists()
    assert (subjects(repo), branches(repo)) == (["feat: Bump"], ["main"])


def test_failures_pause_it_and_retry_and_skip_let_it_go_on(campaign, remotes, tmp_path):
    remotes("a", "b", "c")
    run = f"test -e {tmp_path}/mended || {{ echo no tool in $PWD; exit 3; }}; {BUMP['run']}"
    later = on("c", id="later", title="Later", run="touch later", needs="bump")
    campaign.apply(on("a", "b", "missing", run=run), later)
    status = campaign.rests("paused")
    assert [sorted(it["items"]) for it in status["failures"]] == [["bump a", "bump b"], ["bump missing"]]
    (tmp_path / "mended").touch()
    assert campaign.do("retry", repo="a")["items"] == ["bump a"]
    campaign.rests("waiting")
    campaign.do("retry", step="bump")
    campaign.rests("waiting")
    assert campaign.items()["later c"]["reason"] == "It waits for bump."
    campaign.do("skip", repo="missing")
    assert campaign.rests("done")["counts"] == {"merged": 3, "skipped": 1}


def test_offers_wait_for_merge_within_max_open_and_a_pause_holds_them(campaign, remotes):
    remotes("a", "b", "c")
    campaign.apply(on("a", "b", "c", merge="manual", max_open=2))
    assert campaign.rests("waiting")["counts"] == {"offered": 2, "waiting": 1}
    campaign.do("pause")
    campaign.rests("paused")
    assert ["is paused" in it for it in campaign.do("merge")["errors"].values()] == [True, True]
    campaign.do("resume")
    campaign.rests("waiting")
    assert campaign.do("merge", repo="b")["items"] == ["bump b"]
    assert campaign.rests("waiting")["counts"] == {"offered": 2, "merged": 1}
    campaign.do("merge")
    campaign.rests("done")


def test_a_redo_keeps_a_persons_commit_and_a_dropped_repo_is_cleared_up(campaign, remotes, tmp_path):
    kept, dropped = remotes("a", "b")
    campaign.apply(on("a", "b", merge="manual", run="touch first"))
    campaign.rests("waiting")
    before = campaign.items()["bump a"]
    git(tmp_path, "clone", "-q", "-b", f"feat/{before['feature']}", str(kept), "mine")
    commit(tmp_path / "mine", {"note": "Mine.\n"})
    git(tmp_path / "mine", "push", "-q")

    effect = campaign.apply(on("a"))
    assert (effect["redo"], effect["drop"]) == (["bump a"], ["bump b"])
    campaign.rests("done")
    assert campaign.items()["bump a"]["feature"] == before["feature"]
    assert git(kept, "ls-tree", "--name-only", "main").split() == ["note", "version"]
    assert (branches(dropped), subjects(dropped)) == (["main"], [])


def test_abort_clears_away_what_is_unmerged_and_says_where_it_is_kept(campaign, remotes):
    merged, offered = remotes("a", "b")
    campaign.apply(on("a"), on("b", id="next", merge="manual", needs=["bump"]), on("a", id="last", needs=["next"]))
    campaign.rests("waiting")
    aborted = campaign.pm.cli("campaign", "abort", campaign.name)
    assert aborted.returncode == 0 and campaign.rests("aborted")["counts"] == {"merged": 1, "cancelled": 2}
    assert (subjects(merged), branches(offered)) == (["feat: Bump"], ["main"])
    root = aborted.stdout.partition("/boards/*/clone.git")[0].rpartition(" in ")[2]
    [clone] = Path(root).glob("boards/*/clone.git")
    assert git(clone, "show", git(clone, "for-each-ref", "--format=%(refname)", "refs/kept") + ":version") == "2"


def test_revert_undoes_dependents_first_and_applying_again_redoes_it(campaign, remotes, tmp_path):
    repos, order = remotes("lib", "app"), tmp_path / "order"
    trees = [git(it, "rev-parse", "main^{tree}") for it in repos]
    steps = [on("lib"), on("app", id="use", needs=["bump"]), on("lib", id="tidy", run="touch tidy", needs=["use"])]
    campaign.apply(*(it | {"gate": f"echo {it['id']} >> {order}"} for it in steps))
    campaign.rests("done")
    assert campaign.pm.cli("campaign", "revert", campaign.name, "--wait").returncode == 0
    assert order.read_text().split() == ["bump", "use", "tidy", "tidy", "use", "bump"]
    assert [git(it, "rev-parse", "main^{tree}") for it in repos] == trees
    campaign.apply()
    assert campaign.rests("done")["counts"] == {"merged": 3} and git(repos[1], "show", "main:version") == "2"


def test_a_step_waits_for_a_tag_a_command_and_a_person(campaign, remotes, tmp_path):
    (lib, _), pm = remotes("lib", "app"), campaign.pm
    needs = [{"step": "bump", "tag": "v*"}, {"command": f"test -e {tmp_path}/deployed"}, {"approval": "Go on?"}]
    campaign.apply(
        on("lib"), on("app", id="use", run=f'cp "$PROTOAGENT_BLOCKERS" {tmp_path}/blockers; touch used', needs=needs)
    )
    eventually(lambda: "No tag v*" in campaign.items()["use app"]["reason"], 60)
    git(lib, "tag", "v2", "main")
    eventually(lambda: "exited with status 1" in campaign.items()["use app"]["reason"], 60)
    (tmp_path / "deployed").touch()
    campaign.rests("waiting")
    [question] = pm.call("list_approvals")["approvals"]
    pm.call("answer_approval", id=question["id"], answer={})
    eventually(lambda: campaign.states()["use app"] == "merged", 60)
    [blocker] = json.loads((tmp_path / "blockers").read_text())
    assert (blocker["tag"], blocker["merge_commit"]) == ("v2", git(lib, "rev-parse", "main"))


def test_a_change_that_breaks_a_consumer_goes_back_to_the_coder_or_fails(campaign, tmp_path):
    lib = make_remote(tmp_path, "lib", {"api": "old\n", "gate": "true"})
    path = '$(sed \'s/.*"path": *"\\([^"]*\\)".*/\\1/p;d\' "$PROTOAGENT_BLOCKERS")'
    make_remote(tmp_path, "app", {"gate": f'grep old "{path}/api" || {{ echo old is gone; exit 1; }}'})
    make_remote(tmp_path, "broken", {"gate": "false"})
    step = on("lib", run="echo new > api", verify=["app.git", "broken.git"])
    campaign.apply(step, defaults={"gate": "sh gate"})
    campaign.rests("waiting")
    assert "It breaks the gate of app." in campaign.items()["bump lib"]["reason"] and subjects(lib) == []
    campaign.apply(step | {"coder": "grep -o 'old is gone' >> api"}, defaults={"gate": "sh gate"})
    assert campaign.rests("done")["spend"]["runs"] == 1 and git(lib, "show", "main:api").startswith("new\nold")


def test_a_team_of_the_fleet_is_used_only_if_it_accepts_commands(daemons, tmp_path):
    teams = [daemons.team(name, accept_commands=name == "willing", process=True) for name in ("willing", "wary")]
    campaign = CampaignAt(daemons.pm(*teams), tmp_path)
    campaign.apply(BUMP | {"run": "touch made", "repos": [str(teams[0].repo), {"board": "wary"}]})
    campaign.rests("waiting")
    assert [(it["board"], it["state"]) for it in campaign.items().values()] == [("willing", "merged"), ("", "failed")]
    assert "accept_commands" in campaign.items()["bump wary"]["reason"] and teams[1].features() == []
    assert "accept_commands" in str(send(teams[1], recipe={"run": "touch made"})) and teams[1].features() == []


def test_a_model_may_preview_and_a_person_must_agree_to_its_apply(daemons, gateway, tmp_path, remotes):
    (repo,), pm = remotes("a"), daemons.pm(config=gateway.config, process=True)
    campaign = CampaignAt(pm, tmp_path).write(on("a"))
    tools = (calls(f"portfolio_campaign_{it}", file=str(campaign.file)) for it in ("preview", "apply"))
    gateway.script(*tools, says("Applied."))
    message = {"role": "ROLE_USER", "messageId": "m", "parts": [{"text": "Bump it."}]}
    pm.rpc("SendMessage", {"message": message, "configuration": {"returnImmediately": True}})
    [question] = eventually(lambda: pm.call("list_approvals")["approvals"])
    assert BUMP["run"] in question["items"][0]["description"] and "+2" in gateway.results(1)[0]
    assert pm.refusal("portfolio_campaign_status")["code"] == "unknown_campaign"
    pm.call("answer_approval", id=question["id"], answer={})
    eventually(lambda: subjects(repo) == ["feat: Bump"], 60)
