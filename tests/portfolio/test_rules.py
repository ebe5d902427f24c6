"""The pure rules: linking, plan, diff and rollup."""

import graphlib
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protoagent.basics.errors import BadInput
from protoagent_plugins.portfolio.reports.diff import compare, snapshot_of
from protoagent_plugins.portfolio.reports.rollup import roll_up
from protoagent_plugins.portfolio.work import linking
from protoagent_plugins.portfolio.work.linking import add_link, held_key, held_work, mark_dispatched, remove_link
from protoagent_plugins.portfolio.work.links import Graph, Link, Node
from protoagent_plugins.portfolio.work.plan import make_plan, released
from protoagent_plugins.project_board.api import LANES, Brief, summarize


def link(waiter, blocker, title="", spec="", link_id=""):
    waiter, blocker = Node(*waiter.split(":")), Node(*blocker.split(":"))
    work = {"title": title, "spec": spec or "S", "key": held_key("pm", waiter, title)} if title else {}
    ends = {
        "from_board": waiter.board,
        "from_feature": waiter.feature,
        "to_board": blocker.board,
        "to_feature": blocker.feature,
    }
    return Link(id=link_id, **ends, **work)


def linked(*new):
    links = []
    for each in new:
        links, _ = add_link(Graph(links), each)
    return links


def board(**lanes):
    return {name: Brief(name, f"Title of {name}", lane) for name, lane in lanes.items()}


def test_a_cycle_is_refused_with_its_path():
    with pytest.raises(BadInput, match="c:3 -> a:1 -> b:2 -> c:3"):
        linked(link("a:1", "b:2"), link("b:2", "c:3"), link("c:3", "a:1"))
    with pytest.raises(BadInput, match="itself"):
        linked(link("a:1", "a:1"))


def test_a_label_and_the_feature_made_from_it_are_one_for_cycles():
    links = linked(link("web:label", "api:1", "T"))
    links = mark_dispatched(links, links[0].key, "bd-9")
    for blocker in ("web:label", "web:bd-9"):
        with pytest.raises(BadInput, match="cycle"):
            add_link(Graph(links), link("api:1", blocker))


def test_a_chain_5000_deep_is_planned_and_checked():
    links = [link(f"b:{n + 1}", f"b:{n}", f"T{n}", link_id=str(n)) for n in range(5000)]
    plan = make_plan(Graph(links), {"b": board(**{"0": "done"})})
    assert ([it.feature for it in plan.ready_to_dispatch], len(plan.blocked)) == (["1"], 4999)
    with pytest.raises(BadInput, match=r"b:0 -> b:5000 -> .* \(4972 more\) .* -> b:0"):
        add_link(Graph(links), link("b:0", "b:5000"))


def test_a_held_label_has_one_title_and_keeps_every_spec():
    links = linked(link("w:x", "a:1", "Title", "One."), link("w:x", "a:2", "TITLE", "Two."), link("w:x", "a:3"))
    assert held_work(links).spec == "One.\n\nTwo."
    with pytest.raises(BadInput, match='already held as "Title"'):
        add_link(Graph(links), link("w:x", "a:4", "Other"))
    with pytest.raises(BadInput, match="100 KB"):
        add_link(Graph(links), link("w:x", "a:4", "Title", "x" * 102_400))


def test_a_dispatched_label_is_sent_again_only_under_a_new_title():
    links = linked(link("w:x", "a:1", "Title"))
    links = mark_dispatched(links, links[0].key, "bd-9")
    for repeat in (link("w:x", "a:1", "Title"), link("w:x", "a:2", "Title"), link("w:x", "a:2")):
        after, added = add_link(Graph(links), repeat)
        assert (Graph(after).held, added.dispatched_feature) == ({}, "bd-9")
    after, added = add_link(Graph(links), link("w:x", "a:2", "Another"))
    assert list(Graph(after).held) == [Node("w", "x")] and added.key != links[0].key


def test_pruning_links_loses_neither_held_work_nor_a_chain():
    links = linked(link("w:x", "a:gone", "Title"), link("w:x", "a:2"), link("a:y", "w:x", "Next"))
    links = remove_link(Graph(links), links[0].id)
    assert released(Graph(links), {"a": board(**{"2": "done"}), "w": {}}) == [Node("w", "x")]
    links = mark_dispatched(links, links[0].key, "bd-9")
    links = remove_link(Graph(links), links[0].id)
    assert released(Graph(links), {"a": {}, "w": board(**{"bd-9": "done"})}) == [Node("a", "y")]


def test_ids_stay_apart_and_the_limit_holds(monkeypatch):
    first = linked(link("a:1", "b:1"))[0]
    links, second = add_link(Graph([link("x:1", "y:1", link_id=first.id)]), link("a:1", "b:1"))
    assert second.id.startswith(first.id) and second.id != first.id
    monkeypatch.setattr(linking, "MAX_LINKS", 2)
    with pytest.raises(BadInput, match="limit"):
        add_link(Graph(links), link("a:2", "b:1"))


nodes = st.builds("{}:{}".format, st.sampled_from("abc"), st.sampled_from("1234"))
attempts = st.lists(st.tuples(nodes, nodes, st.booleans()), max_size=15)
boards = st.dictionaries(st.sampled_from("1234"), st.sampled_from([*LANES, "done", "done"])).map(lambda it: board(**it))
fleets = st.dictionaries(st.sampled_from("abc"), st.none() | boards, min_size=2)


def accepted(tries):
    links = []
    for waiter, blocker, held in tries:
        try:
            links, _ = add_link(Graph(links), link(waiter, blocker, "T" if held else ""))
        except BadInput:
            assert has_cycle([*links, link(waiter, blocker)])
    return links


def has_cycle(links):
    sorter = graphlib.TopologicalSorter()
    for each in links:
        sorter.add(each.waiter, each.blocker)
    try:
        sorter.prepare()
    except graphlib.CycleError:
        return True
    return False


@given(attempts)
def test_exactly_the_links_that_would_make_a_cycle_are_refused(tries):
    links = accepted(tries)
    assert not has_cycle(links)
    assert len({it.id for it in links}) == len({(it.waiter, it.blocker) for it in links}) == len(links)


@given(attempts, fleets)
def test_work_is_released_exactly_when_every_blocker_is_seen_done(tries, mirrors):
    links = accepted(tries)
    held = {it.waiter for it in links if it.spec}

    def done(node):
        feature = (mirrors.get(node.board) or {}).get(node.feature)
        return node not in held and feature is not None and feature.board_state == "done"

    expected = {waiter for waiter in held if all(done(it.blocker) for it in links if it.waiter == waiter)}
    plan = make_plan(Graph(links), mirrors)
    ready, blocked = ({Node(it.board, it.feature) for it in rows} for rows in (plan.ready_to_dispatch, plan.blocked))
    assert set(released(Graph(links), mirrors)) == expected == ready & held
    assert blocked & held == held - expected and not ready & blocked
    assert [row.status == "satisfied" for row in plan.links] == [done(it.blocker) for it in links]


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
