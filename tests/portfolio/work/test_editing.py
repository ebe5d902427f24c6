"""The rules of items and links, in-process."""

import cProfile
import graphlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protoagent.basics.errors import BadInput, Conflict, NotFound
from protoagent_plugins.portfolio.work import editing
from protoagent_plugins.portfolio.work.plan import due, is_due, stranded
from protoagent_plugins.portfolio.work.views import make_plan
from protoagent_plugins.project_board.api import LANES, Brief
from tests.support.plans import Plan, board, entry, node


def labels_due(plan):
    return [str(it.node) for it in due(plan.graph, plan.mirrors)]


def test_a_cycle_is_refused_with_its_path():
    plan = Plan()
    plan.edit(entry("a:1", "b:2"), entry("b:2", "c:3"))
    with pytest.raises(BadInput, match="c:3 -> a:1 -> b:2 -> c:3"):
        plan.link("c:3", "a:1")
    with pytest.raises(BadInput, match="itself"):
        plan.link("a:1", "a:1")


def test_a_wait_within_a_board_counts_for_cycles():
    plan = Plan({"a": {"1": Brief("1", "One", "ready", open_depends_on=("2",))}})
    plan.link("b:1", "a:1")
    with pytest.raises(BadInput, match="a:2 -> b:1 -> a:1 -> a:2"):
        plan.link("a:2", "b:1")


def test_a_label_and_the_feature_made_from_it_are_one():
    plan = Plan()
    first = plan.link("web:label", "api:1", title="T")
    plan.send("web:label", "bd-9")
    assert plan.link("web:bd-9", "api:1") == first
    for blocker in ("web:label", "web:bd-9"):
        with pytest.raises(BadInput, match="cycle"):
            plan.link("api:1", blocker)


def test_a_chain_5000_deep_is_planned_and_checked():
    plan = Plan({"b": board(**{"0": "done"})})
    plan.edit(*(entry(f"b:{n + 1}", f"b:{n}", title=f"T{n}") for n in range(5000)))
    shown = make_plan(plan.graph, plan.mirrors)
    assert ([it.feature for it in shown.ready_to_dispatch], len(shown.blocked)) == (["1"], 4999)
    with pytest.raises(BadInput, match=r"b:0 -> b:5000 -> .* \(4972 more\) .* -> b:0"):
        plan.link("b:0", "b:5000")


def calls_made_by(action):
    """A measure of cost that, unlike time, is the same on a busy machine."""
    with cProfile.Profile() as profile:
        action()
    return sum(it.callcount for it in profile.getstats())


def chain(length, blockers=1):
    """Held work in which each item waits for the ones just before it."""
    return [entry(f"w:{n}", *(f"w:{n - 1 - it}" for it in range(blockers)), title=f"T{n}") for n in range(length)]


def test_one_more_link_costs_the_same_among_500_and_5000():
    def cost(size):
        plan = Plan()
        plan.edit(*chain(size))
        return calls_made_by(lambda: plan.link("w:last", f"w:{size - 1}", title="Last"))

    assert cost(5000) < 2 * cost(500)


def test_a_batch_costs_in_proportion_to_its_links():
    def cost(size):
        return calls_made_by(lambda: Plan().edit(*chain(size, blockers=10)))

    assert cost(500) < 12 * cost(50)


def test_an_edit_that_fails_at_its_end_changes_nothing():
    plan = Plan()
    old = plan.link("w:x", "a:1", title="Title")
    before = plan.graph.everything()
    with pytest.raises(BadInput, match="cycle"):
        plan.edit(entry("w:y", "w:z", title="Y"), entry("w:z", "w:y", title="Z"), remove=[old.id], drop=["w:x"])
    assert plan.graph.everything() == before and plan.graph.links_to(node("w:y")) == []
    assert plan.graph.links_from(node("w:x")) == [old]


def test_a_held_label_has_one_title_every_spec_and_the_last_priority():
    plan = Plan()
    plan.link("w:x", "a:1", title="Title", spec="One.")
    plan.link("w:x", "a:2", title="TITLE", spec="Two.", priority=3)
    plan.link("w:x", "a:3")
    plan.link("w:x", "a:1", title="Title", spec="One.")
    assert (plan.item("w:x").spec, plan.item("w:x").priority) == ("One.\n\nTwo.", 3)
    with pytest.raises(BadInput, match='already held as "Title"'):
        plan.link("w:x", "a:4", title="Other")
    with pytest.raises(BadInput, match="100 KB"):
        plan.link("w:x", "a:4", title="Title", spec="x" * 102_400)


def test_the_same_link_with_another_spec_replaces_it_and_a_repeat_leaves_an_edit():
    plan = Plan()
    for spec in ("One.", "Two.", "One."):
        plan.link("w:x", "a:1", title="Title", spec=spec)
        assert plan.item("w:x").spec == spec
    plan.do(lambda draft: editing.edit_item(draft, node("w:x"), {"spec": "Edited."}))
    plan.link("w:x", "a:1", title="Title", spec="One.")
    assert plan.item("w:x").spec == "Edited."


def test_a_sent_label_is_used_again_only_for_other_work():
    plan = Plan({"w": board(**{"bd-9": "in_progress"})})
    first, dependent = plan.link("w:x", "a:1", title="Title"), plan.link("a:y", "w:x", title="Next")
    plan.send("w:x", "bd-9")
    keys = [plan.item("w:x").key]
    plan.edit(entry("w:x", "a:1", title="Title"), entry("w:x", "a:2"))
    assert list(plan.graph.held) == [node("a:y")]
    with pytest.raises(Conflict, match=r"sent as bd-9 and has not finished.*protoagent edit"):
        plan.link("w:x", "a:3", title="Title", spec="New.")

    for number, spec in enumerate(("New.", "S")):
        plan.mirrors["w"] |= board(**{plan.item("w:x").feature: "done"})
        plan.link("w:x", "a:3", title="Title", spec=spec)
        assert [it.blocker for it in plan.graph.links_from(node("w:x"))] == [node("a:3")]
        keys.append(plan.graph.held[node("w:x")].key)
        plan.send("w:x", f"bd-{number}")
    assert len(set(keys)) == 3
    assert plan.graph.links[first.id].waiter == plan.graph.links[dependent.id].blocker == node("w:bd-9")


def test_pruning_links_loses_neither_held_work_nor_a_chain():
    plan = Plan({"a": board(**{"2": "done"}), "w": {}})
    gone, merged = plan.link("w:x", "a:gone", title="Title"), plan.link("w:x", "a:2")
    plan.link("a:y", "w:x", title="Next")
    plan.edit(remove=[gone.id])
    assert labels_due(plan) == ["w:x"]
    plan.edit(remove=[merged.id])
    assert labels_due(plan) == [] and "no blocker" in stranded(plan.graph, plan.mirrors)[node("w:x")]

    plan.link("w:x", "a:2")
    plan.send("w:x", "bd-9")
    plan.edit(remove=[merged.id])
    plan.mirrors["w"] = board(**{"bd-9": "done"})
    assert labels_due(plan) == ["a:y"]


def test_dropping_work_leaves_its_dependents_held():
    plan = Plan({"a": {}, "w": {}})
    plan.edit(entry("w:x", "a:1", title="X"), entry("a:y", "w:x", title="Y"))
    plan.edit(drop=["w:x"])
    assert labels_due(plan) == [] and "w:x is not there" in stranded(plan.graph, plan.mirrors)[node("a:y")]
    with pytest.raises(NotFound):
        plan.edit(drop=["w:x"])


def test_work_that_never_waited_is_not_sent_unasked():
    plan = Plan({"a": board(merged="done", open="ready"), "w": {}})
    plan.link("w:x", "a:merged", title="X")
    assert labels_due(plan) == ["w:x"] and not is_due(plan.graph, plan.mirrors, plan.item("w:x"), unasked=True)
    plan.link("w:x", "a:open")
    plan.mirrors["a"] |= board(open="done")
    assert is_due(plan.graph, plan.mirrors, plan.item("w:x"), unasked=True)


def test_replace_leaves_only_the_links_given():
    plan = Plan()
    plan.link("w:x", "a:1", "a:2", title="X")
    edited = plan.edit(entry("w:x", "a:2", "a:3", replace=True))
    assert [it.to_feature for it in plan.graph.links.values()] == ["2", "3"] and len(edited.removed) == 1


def test_ids_stay_apart_and_the_limit_holds(monkeypatch):
    first, plan = Plan().link("a:1", "b:1"), Plan()
    plan.graph.set_link(first.id, first.changed(from_feature="other"))
    second = plan.link("a:1", "b:1")
    assert second.id.startswith(first.id) and second.id != first.id
    monkeypatch.setattr(editing, "MAX_LINKS", 2)
    with pytest.raises(BadInput, match="limit"):
        plan.link("a:2", "b:1")


nodes = st.builds("{}:{}".format, st.sampled_from("abc"), st.sampled_from("1234"))
attempts = st.lists(st.lists(st.tuples(nodes, nodes, st.booleans()), min_size=1, max_size=3), max_size=10)
boards = st.dictionaries(st.sampled_from("1234"), st.sampled_from([*LANES, "done", "done"])).map(lambda it: board(**it))
fleets = st.dictionaries(st.sampled_from("abc"), st.none() | boards, min_size=2)


def has_cycle(edges):
    sorter = graphlib.TopologicalSorter()
    for waiter, blocker in edges:
        sorter.add(waiter, blocker)
    try:
        sorter.prepare()
    except graphlib.CycleError:
        return True
    return False


def accepted(tries):
    plan, edges = Plan(), set()
    for batch in tries:
        wanted = edges | {(node(waiter), node(blocker)) for waiter, blocker, _ in batch}
        try:
            plan.edit(*(entry(waiter, blocker, title="T" * held) for waiter, blocker, held in batch))
            edges = wanted
        except BadInput:
            assert has_cycle(wanted)
    return plan, edges


@given(attempts)
def test_exactly_the_edits_that_would_make_a_cycle_are_refused(tries):
    plan, edges = accepted(tries)
    assert not has_cycle(edges)
    assert sorted((it.waiter, it.blocker) for it in plan.graph.links.values()) == sorted(edges)


@given(attempts, fleets)
def test_work_is_due_exactly_when_every_blocker_is_seen_done(tries, mirrors):
    plan, edges = accepted(tries)
    held = set(plan.graph.held)

    def done(blocker):
        feature = (mirrors.get(blocker.board) or {}).get(blocker.feature)
        return blocker not in held and feature is not None and feature.board_state == "done"

    expected = {it for it in held if all(done(blocker) for waiter, blocker in edges if waiter == it)}
    shown = make_plan(plan.graph, mirrors)
    ready, blocked = ({(it.board, it.feature) for it in rows} for rows in (shown.ready_to_dispatch, shown.blocked))
    assert {it.node for it in due(plan.graph, mirrors)} == expected == ready & held
    assert blocked & held == held - expected and not ready & blocked
    assert [row.status == "satisfied" for row in shown.links] == [done(it.blocker) for it in plan.graph.links.values()]
