"""What the overview counts as a need, and as news."""

import pytest

from protoagent.activity.feed import Activity
from protoagent.sdk import Concern
from protoagent_plugins.portfolio.console.overview.last_look import last_look
from protoagent_plugins.portfolio.console.overview.needs import Need, list_needs, waits_for_person
from protoagent_plugins.project_board.api import Brief
from protoagent_plugins.project_board.board.wire import OpenOffer


@pytest.mark.parametrize(
    ("feature", "waits"),
    [
        ({"board_state": "in_review", "offer": OpenOffer("abc1234", needs_person=True)}, True),
        ({"board_state": "in_review", "offer": OpenOffer("abc1234", needs_person=False)}, False),
        ({"board_state": "in_review", "offer": OpenOffer("abc1234", needs_person=True), "holds": ("pm",)}, False),
        ({"board_state": "in_review"}, True),
        ({"board_state": "blocked"}, True),
        ({"board_state": "done", "ending": "reverted"}, True),
        ({"board_state": "done", "ending": "merged"}, False),
        ({"board_state": "in_progress"}, False),
    ],
)
def test_which_features_wait_for_a_person(feature, waits):
    assert waits_for_person(Brief("bd-1", "Work", **feature)) == waits


def test_many_needs_of_one_kind_do_not_hide_the_others():
    offers = [Need("in_review", "api", Brief(f"bd-{n}", "Work", "in_review")) for n in range(50)]
    concern = Concern("key", "Failed", "A review", "It was not filed.", "/console/reviews")
    needs = list_needs(offers, [concern], show_all=False)
    assert [it.kind for it in needs.rows] == ["concern", *["in_review"] * 7]
    assert (needs.total, needs.counts) == (51, {"to look at": 1, "offered": 50})


async def test_news_that_the_feed_no_longer_keeps_is_not_passed_off_as_all(tmp_path):
    feed = Activity(tmp_path / "feed.sqlite3", kept=2)
    looks = []
    for _ in range(3):
        await feed.publish("merged", "Work")
        looks.append(await last_look(feed, {}))
    feed.close()
    assert [(it.news[0][1], it.incomplete) for it in looks] == [(1, False), (2, False), (2, True)]
