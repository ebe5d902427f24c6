import pytest

from protoagent.basics.errors import BadInput
from protoagent.cli.answers import from_pairs
from tests.support.flows import flow_daemon, question, reaches, trigger

ROWS = ["api", "web, old", "2024", "cli.v2"]
SCHEMA = {"properties": {"pick": {"type": "array", "items": {"enum": ROWS}}, "notes": {"type": "object"}}}


@pytest.mark.parametrize(
    ("typed", "chosen"),
    [
        ("1, 3 - 4", ["api", "2024", "cli.v2"]),
        ("api,1,2024", ["api", "2024"]),
        ("web, old", ["web, old"]),
        ('["api"]', ["api"]),
        ("ALL", ROWS),
        ("none", []),
        ("", []),
    ],
)
def test_rows_are_picked_by_number_range_or_id(typed, chosen):
    assert from_pairs(SCHEMA, ROWS, [f"pick={typed}"]) == {"pick": chosen}


@pytest.mark.parametrize("pairs", ["pick=0", "pick=5", "pick=3-1", "pick=apii", "notes.9=x", "notes.1=x notes.api=y"])
def test_what_names_no_row_or_one_twice_is_refused(pairs):
    with pytest.raises(BadInput):
        from_pairs(SCHEMA, ROWS, pairs.split())


def test_a_note_goes_to_its_row():
    answer = from_pairs(SCHEMA, ROWS, ["notes.1=a=b", "notes.cli.v2=3", "notes.2024=c"])
    assert answer == {"notes": {"api": "a=b", "cli.v2": "3", "2024": "c"}}


def test_a_flows_multi_select_is_answered_without_json(daemons):
    daemon = flow_daemon(daemons)
    run = trigger(daemon, ask=600)
    asked = question(daemon, run)["id"]
    shown = daemon.cli("approvals", asked).stdout
    assert "2  web, old" in shown and "1,3-5" in shown and "author" not in shown
    assert daemon.cli("approvals", asked, "selected=2-3", "notes.2=Who owns it?").returncode == 0
    answer = reaches(daemon, run)["result"]["answer"]["answer"]
    assert answer == {"selected": ["web, old", "cli"], "notes": {"web, old": "Who owns it?"}, "author": "local"}
