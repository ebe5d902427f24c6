"""The pure rules: diff and rollup."""

from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from protoagent_plugins.portfolio.reports.diff import compare, snapshot_of
from protoagent_plugins.portfolio.reports.rollup import roll_up
from protoagent_plugins.project_board.api import LANES, Brief, summarize
from tests.support.plans import board

boards = st.dictionaries(st.sampled_from("1234"), st.sampled_from([*LANES, "done", "done"])).map(lambda it: board(**it))


@given(boards, boards)
def test_a_diff_accounts_for_every_feature_that_came_went_or_finished(before, after):
    assert not compare(snapshot_of(after), after)
    changes = {kind: {it.id for it in items} for kind, items in compare(snapshot_of(before), after)}

    def entered(lane):
        return {
            it for it in after if after[it].board_state == lane and (it not in before or before[it].board_state != lane)
        }

    assert changes["merged"] == entered("done")
    assert changes["cancelled"] == entered("cancelled")
    assert changes["newly_blocked"] == entered("blocked")
    assert changes["removed"] == before.keys() - after.keys()
    assert changes["new"] == {it for it in after.keys() - before.keys() if not after[it].finished}
    assert changes["unblocked"] == {
        it
        for it in after.keys() & before.keys()
        if before[it].held_up and not (after[it].held_up or after[it].finished)
    }


def test_being_flagged_while_waiting_on_a_dependency_is_news():
    waiting = {"x": Brief("x", "X", "ready", dag_blocked=True)}
    assert not compare({}, waiting).newly_blocked
    assert compare(snapshot_of(waiting), board(x="blocked")).newly_blocked


def test_a_rollup_is_bounded_and_keeps_the_most_urgent():
    features = [Brief(f"f{n:02}", "T", "blocked", priority=3) for n in range(14)]
    urgent = [*features, Brief("urgent", "T", "blocked", priority=0)]
    summaries = {f"b{n:02}": summarize(urgent if n == 49 else features) for n in range(50)}
    rollup = roll_up([SimpleNamespace(name=name, warnings=[]) for name in summaries], summaries)
    assert rollup.totals == {"blocked": 701}
    assert sum(len(row.blocked) for row in rollup.boards) == 200
    assert all(1 <= len(row.blocked) <= 10 and len(row.blocked) + row.omitted == row.total for row in rollup.boards)
    assert rollup.boards[49].blocked[0].id == "urgent"
