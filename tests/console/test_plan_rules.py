"""The order of the plan's list, and what its buttons say that they will do."""

import pytest

from protoagent_plugins.portfolio.console.plan.effects import Effects
from protoagent_plugins.portfolio.console.plan.waiters import Waiters, links_around
from protoagent_plugins.portfolio.work.plan import is_due, reason_to_hold
from protoagent_plugins.project_board.api import Brief
from tests.support.plans import Plan, board, node


@pytest.fixture
def plan():
    api = board(merged="done", open="ready", other="in_progress", gone="cancelled")
    return Plan({"api": api, "web": board(feature="ready", shipped="done")})


@pytest.mark.parametrize("following", [True, False])
@pytest.mark.parametrize(
    ("blockers", "said"),
    [
        (["api:open"], "stays held until you"),
        (["api:open", "api:other"], "goes on waiting for api:other."),
        (["api:open", "api:gone"], "goes on waiting for api:gone."),
        (["api:open", "api:merged"], "Its other links are satisfied"),
    ],
)
def test_removing_a_link_says_whether_held_work_is_then_sent(plan, blockers, said, following):
    link = plan.link("web:page", *blockers, title="The page")
    text = Effects(plan.graph, plan.mirrors, following=following).of_removing(link)
    assert text.startswith('Remove the link from "The page" (web:page) to api:open?') and said in text

    plan.edit(remove=[link.id])
    unasked, asked = (is_due(plan.graph, plan.mirrors, plan.item("web:page"), unasked=it) for it in (True, False))
    assert ("sent to web at once" in text) == (following and unasked)
    assert ("next autodispatch" in text) == (asked and not following)


def test_removing_a_link_says_what_becomes_of_a_feature(plan):
    holding, advice = plan.link("web:feature", "api:open"), plan.link("web:feature", "api:other", advisory=True)
    finished = plan.link("web:shipped", "api:open")
    effects = Effects(plan.graph, plan.mirrors, following=True)
    assert "hold is lifted at once" in effects.without(holding)
    assert "only advice" in effects.without(advice) and "only the record goes" in effects.without(finished)
    plan.edit(remove=[holding.id])
    assert not reason_to_hold(plan.graph, plan.mirrors, node("web:feature"), holding=True)


def test_releasing_names_what_is_skipped_and_cancelling_what_is_stranded(plan):
    plan.link("web:page", "api:open", "api:merged", title="The page")
    plan.link("web:guide", "web:page", title="The guide")
    effects = Effects(plan.graph, plan.mirrors, following=True)
    assert "will not wait for api:open;" in effects.of_releasing(node("web:page"))
    assert "strands 1 dependent (web:guide)" in effects.of_cancelling(node("web:page"))
    assert "strands" not in effects.of_cancelling(node("web:guide"))


def test_what_needs_a_person_is_listed_first_and_the_rest_in_the_order_of_building(plan):
    plan.link("web:shipped", "api:merged")
    plan.link("web:a-last", "web:z-first", title="Last", priority=0)
    plan.link("web:z-first", "api:open", title="First")
    for label in ("due", "refused"):
        plan.link(f"web:{label}", "api:other", title=label)
    plan.link("web:lost", "api:gone", title="Lost")
    plan.link("web:out", "api:undone", title="Out")
    plan.send("web:out", "feature")
    plan.graph.send_failures[plan.item("web:refused").key] = "web cannot be reached."
    plan.mirrors["api"] |= board(other="done") | {"undone": Brief("undone", "Undone", "done", ending="reverted")}

    waiters = Waiters(plan.graph, plan.mirrors)
    assert [(it.node.feature, it.kind) for it in waiters.all()] == [
        ("feature", "at_risk"),
        ("lost", "stranded"),
        ("refused", "not_sent"),
        ("due", "due"),
        ("z-first", "waiting"),
        ("a-last", "waiting"),
        ("shipped", "settled"),
    ]
    assert [it.kind for it in waiters.of_concern()] == ["at_risk", "due", "not_sent"]


def test_work_that_is_held_for_a_board_that_has_left_needs_a_person(plan):
    plan.link("web:page", "api:open", title="The page")
    del plan.mirrors["web"]
    (found,) = Waiters(plan.graph, plan.mirrors).of_concern()
    assert found.kind == "not_sent" and "web has left the fleet" in found.reason


def test_an_item_is_drawn_with_the_nearest_links_before_and_after_it(plan):
    for n in range(1, 10):
        plan.link(f"web:s{n}", f"web:s{n - 1}", title=f"Step {n}")
    plan.link("web:aside", "web:s4", title="Neither before nor after")
    near, has_more = links_around(plan.graph, node("web:s5"), 4)
    assert (sorted(it.from_feature for it in near), has_more) == (["s4", "s5", "s6", "s7"], True)
    everything, has_more = links_around(plan.graph, node("web:s5"), 9)
    assert (len(everything), has_more) == (9, False)
