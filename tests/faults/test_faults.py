from copy import deepcopy
from dataclasses import replace
from random import Random

import pytest

from tests.faults import campaign_checks
from tests.faults.campaign import CampaignRun
from tests.faults.checks import violations
from tests.faults.evidence import Commit
from tests.faults.graph import make_waves
from tests.faults.run import Plan, Run
from tests.support.gitea import running_gitea

REPEATS = Plan(seed=1, faults=3, held=3, teams=2, local=0, kinds=("drop reply (dispatch)", "repeat request (dispatch)"))


def run(plan, folder):
    return Run(plan, folder)()


def test_a_fleet_keeps_its_promises_under_faults(tmp_path):
    outcome = run(Plan(seed=1, faults=50, held=10, teams=3), tmp_path)
    assert not outcome.violations, str(outcome)
    assert outcome.record.landed >= 50
    assert all(outcome.record.on_host[kind] for kind in ("SIGKILL", "SIGSTOP", "full disk")), str(outcome)


def test_keys_alone_stop_a_repeated_dispatch_and_each_check_can_fail(tmp_path):
    outcome = run(REPEATS, tmp_path)
    assert outcome.record.landed and not outcome.violations, str(outcome)

    def broken_by(spoil):
        evidence = deepcopy(outcome.evidence)
        repo = evidence.repos[held.board]
        spoil(evidence, repo, next(row for row in repo.rows if row["title"] == held.title))
        return set(violations(outcome.pieces, outcome.record, evidence))

    def start_at_once(evidence, repo, row):
        repo.starts[row["id"]].append([it.mainline[0].id for it in evidence.repos.values()])

    def merge_again(evidence, repo, row):
        repo.mainline.append(Commit("0" * 40, "again", [f"built/{row['id']}"]))

    held = outcome.pieces[-2]
    assert broken_by(start_at_once) == {"started_in_order"}
    assert broken_by(lambda _, repo, row: row.update(created_at="2000-01-01T00:00:00Z")) == {"started_in_order"}
    assert broken_by(merge_again) == {"merged_once"}
    assert broken_by(lambda _, repo, row: row.update(status="open")) == {"merged_once"}
    assert broken_by(lambda _, repo, row: repo.rows.remove(row)) == {"created_once", "nothing_lost", "in_the_feed_once"}
    assert broken_by(lambda it, *_: it.feed.pop()) == {"in_the_feed_once"}
    assert broken_by(lambda it, *_: it.feed.append(it.feed[0])) == {"in_the_feed_once"}
    assert broken_by(lambda it, *_: it.processes.append("1 sleep 600")) == {"nothing_left"}
    assert broken_by(lambda _, repo, row: repo.leftovers.append("refs/heads/feat/x")) == {"nothing_left"}
    assert broken_by(lambda it, *_: it.tracebacks.append("pm")) == {"no_crash"}


def test_with_keys_off_the_same_faults_make_a_feature_twice(tmp_path):
    outcome = run(replace(REPEATS, keys=False), tmp_path)
    assert any("was created 2 times" in it or "was created 3 times" in it for it in outcome.violations["created_once"])


def test_a_campaign_keeps_its_promises_under_faults_and_each_check_can_fail(tmp_path, tmp_path_factory):
    run = CampaignRun(tmp_path, running_gitea(tmp_path_factory), seed=1, faults=20, repos=4)
    evidence = run()
    assert run.record.landed >= 10 and not run.record.server_errors
    assert campaign_checks.violations(evidence) == {}

    def broken_by(spoil):
        spoil(spoilt := deepcopy(evidence), spoilt.repos[next(reversed(spoilt.repos))])
        return set(campaign_checks.violations(spoilt))

    assert broken_by(lambda _, repo: repo.commits.append("two")) == {"one_commit_each"}
    assert broken_by(lambda _, repo: repo.started["one"].append(1e12)) == {"one_commit_each"}
    assert broken_by(lambda _, repo: repo.started.update(two=[repo.merged["one"] - 1])) == {"none_early"}
    assert broken_by(lambda _, repo: repo.pulls.append("three")) == {"one_pull_request_each"}
    assert broken_by(lambda _, repo: repo.branches.append("feat/x")) == {"nothing_left"}
    assert broken_by(lambda it, _: it.crashed.append("pm")) == {"no_crash"}
    assert broken_by(lambda it, _: setattr(it, "state", "waiting")) == {"finished"}


@pytest.mark.parametrize("seed", range(3))
def test_a_seed_gives_one_graph_with_chains_and_several_blockers(seed):
    def graph():
        waves = make_waves(Random(seed), list("abcde"), 100)
        return {it.title: (it.board, [by.title for by in it.blockers]) for wave in waves for it in wave.held}

    depth = {}
    for title, (_, blockers) in graph().items():
        depth[title] = 1 + max(depth.get(it, 0) for it in blockers)
    assert graph() == graph() and len(depth) == 100
    assert max(depth.values()) >= 10
    assert max(len(blockers) for _, blockers in graph().values()) >= 3
