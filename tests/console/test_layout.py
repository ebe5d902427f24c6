"""Where the plan's boxes go."""

import random
from itertools import combinations

from protoagent_plugins.portfolio.console.plan.layout import BOX_HEIGHT, BOX_WIDTH, lay_out
from protoagent_plugins.portfolio.work.diagram import make_diagram
from protoagent_plugins.portfolio.work.graph import Graph
from protoagent_plugins.portfolio.work.records import Change, Link


def layouts_of(pairs):
    links = [Link(id=f"{a}-{b}", from_board="x", from_feature=b, to_board="x", to_feature=a) for a, b in pairs]
    return lay_out(make_diagram(Graph(Change(links=links)), {"x": None}))


def places(layout):
    return {it.box.feature: it for it in layout.boxes}


def test_links_that_are_not_joined_are_drawn_apart_with_the_longest_chain_first():
    layouts = layouts_of(["pq", "wx", "wy", "wz", "ab", "bc"])
    assert ["".join(sorted(places(it))) for it in layouts] == ["abc", "wxyz", "pq"]


def test_arrows_that_need_not_cross_do_not():
    pairs = ["cz", "ax", "by", "bx", "cy", "dz"]
    (layout,) = layouts_of(pairs)
    y = {name: it.y for name, it in places(layout).items()}
    assert all((y[a] - y[c]) * (y[b] - y[d]) >= 0 for (a, b), (c, d) in combinations(pairs, 2))


def test_of_200_links_each_runs_to_the_right_and_no_box_hides_another():
    chance = random.Random(1)
    pairs = chance.sample([(f"n{a}", f"n{b}") for a, b in combinations(range(120), 2)], 200)
    layouts = layouts_of(pairs)
    assert sum(len(it.curves) for it in layouts) == 200
    at = {name: it for layout in layouts for name, it in places(layout).items()}
    assert all(at[blocker].x + BOX_WIDTH < at[waiter].x for blocker, waiter in pairs)
    for layout in layouts:
        assert all(a.x != b.x or abs(a.y - b.y) > BOX_HEIGHT for a, b in combinations(layout.boxes, 2))
        assert all(0 < it.y < layout.height - BOX_HEIGHT for it in layout.boxes)


def test_a_cycle_in_an_edited_file_is_still_drawn():
    assert [len(it.curves) for it in layouts_of(["ab", "bc", "ca", "dd"])] == [3, 1]
