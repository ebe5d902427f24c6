"""The state machine's rules, over every combination of facts."""

from itertools import product
from typing import get_args

import pytest

from protoagent_plugins.project_board.board.wire import LANES
from protoagent_plugins.project_board.loop.steps import Claimant, Facts, Step, next_step
from protoagent_plugins.project_board.records.work import Stage

EVERY = [
    Facts(*values)
    for values in product(
        (*LANES, None), (*get_args(Stage), None), get_args(Claimant), ("claim", "build", None), *[(False, True)] * 6
    )
]


def facts_that_lead_to(*steps):
    found = [facts for facts in EVERY if next_step(facts) in steps]
    assert found
    return found


def test_another_teams_unfinished_feature_is_never_touched():
    assert {next_step(it) for it in EVERY if it.claimant == "another team" and not it.finished} == {Step.REST}


def test_a_coder_runs_only_for_an_admitted_feature_in_progress_that_has_been_looked_at():
    for facts in facts_that_lead_to(Step.CODE):
        assert (facts.lane, facts.admission, facts.news, facts.merged) == ("in_progress", "build", False, False)


def test_only_an_offer_in_review_that_is_due_is_merged():
    for facts in facts_that_lead_to(Step.MERGE):
        assert (facts.lane, facts.merge_due, facts.news, facts.merged) == ("in_review", True, False, False)
        assert facts.stage not in ("code", "commit", "screen", "gate", "review", "offer") and not facts.spec_changed


def test_only_merged_work_is_cleared_up_or_made_done():
    assert all(facts.merged for facts in facts_that_lead_to(Step.CLEAR_UP, Step.RECORD_MERGE))


@pytest.mark.parametrize("lane", ["backlog", "ready", "in_progress", "in_review", "blocked"])
def test_a_merge_finishes_a_feature_in_any_lane(lane):
    assert next_step(Facts(lane, "code", merged=True, news=True)) is Step.RECORD_MERGE


def test_finished_work_is_looked_at_once_more_before_it_is_kept_as_unmerged():
    assert next_step(Facts("cancelled", "offered", news=True)) is Step.LOOK
    assert next_step(Facts("cancelled", "offered")) is Step.KEEP
    assert next_step(Facts("cancelled", "kept", news=True)) is Step.REST
