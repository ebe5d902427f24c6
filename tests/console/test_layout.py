import math
from itertools import combinations

from protoagent_plugins.portfolio.console.layout import MARK_WIDTH, lay_out
from protoagent_plugins.portfolio.work.diagram import Arrow, Box, Diagram


def test_the_marks_of_crossing_arrows_do_not_hide_each_other():
    boxes = [Box(board="api", feature=f"f{n}", title="", state="ready", depth=n // 3) for n in range(6)]
    ends = [(blocker, waiter) for blocker in range(3) for waiter in range(3, 6)]
    arrows = [Arrow(link=f"{a}{b}", blocker=a, waiter=b, status="blocking", note="") for a, b in ends]
    marks = [(it.x, it.y) for it in lay_out(Diagram(boxes=boxes, arrows=arrows)).curves]
    assert len(marks) == 9 and min(math.dist(*pair) for pair in combinations(marks, 2)) >= MARK_WIDTH
