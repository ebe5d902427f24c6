"""portfolio_links.json and its journal."""

import json

import pytest

from protoagent.basics.errors import StorageError
from protoagent_plugins.portfolio.work.files import LinkFiles
from protoagent_plugins.portfolio.work.records import Change
from tests.support.beads import issue, seed
from tests.support.daemons import BOARD
from tests.support.plans import Plan, entry, node
from tests.support.portfolio import hold, titles


def old(waiter, blocker, **more):
    ends = dict(
        zip(("from_board", "from_feature", "to_board", "to_feature"), (*node(waiter), *node(blocker)), strict=True)
    )
    return {"id": f"lnk-{waiter}-{blocker}", **ends, **more}


def load(folder, stored):
    (folder / "portfolio_links.json").write_text(json.dumps(stored))
    return LinkFiles(folder, "pm").load()


def test_version_1_becomes_items_with_their_keys(tmp_path):
    sent = {"dispatched": True, "dispatched_feature": "bd-9"}
    graph = load(
        tmp_path,
        {
            "version": 1,
            "links": [
                old("w:x", "a:1", title="First", spec="Old.", key="k1", **sent),
                old("w:x", "a:2", title="Second", spec="One.", key="k2", priority=3),
                old("w:x", "a:3", title="Second", spec="Two.", key="k2", priority=1, files_to_modify=["f"]),
                old("w:x", "a:4"),
                old("w:bd-1", "a:1", note="Why."),
            ],
        },
    )
    found = [(it.label, it.key, it.spec, it.priority, it.state, it.feature) for it in graph.items.values()]
    assert found == [("bd-9", "k1", "Old.", 2, "sent", "bd-9"), ("x", "k2", "One.\n\nTwo.", 1, "held", None)]
    assert [it.advisory for it in graph.links.values()] == [True, False, False, False, True]
    assert [it.to_feature for it in graph.links_from(node("w:x"))] == ["2", "3", "4"]


def test_what_upstream_sent_by_one_link_is_sent(tmp_path):
    work = {"title": "T", "spec": "S"}
    graph = load(
        tmp_path, [old("w:x", "a:1", **work, dispatched=True), old("w:x", "a:2", **work), old("w:x", "a:2", **work)]
    )
    assert (graph.held, len(graph.items), len(graph.links)) == ({}, 1, 3)


def test_work_that_version_1_sent_and_did_not_record_is_not_made_again(fleet):
    pm, web = fleet.pm, fleet.web
    seed(fleet.api, issue("bd-1", status="closed"))
    made = web.call("board_create_feature", title="T", spec="S", key="held-k", ready=True)["id"]
    links = [old("team-web:x", "team-api:bd-1", title="T", spec="S", key="held-k")]
    (pm.home / "portfolio_links.json").write_text(json.dumps({"version": 1, "links": links}))
    assert [it["feature"] for it in pm.call("portfolio_autodispatch")["dispatched"]] == [made]
    assert titles(web) == ["T"] and json.loads((pm.home / "portfolio_links.json").read_text())["version"] == 2


def test_a_stored_plain_link_stays_advice(fleet):
    pm, web = fleet.pm, fleet.web
    seed(fleet.api, issue("bd-1"))
    waiter = web.ready("Waits")
    (pm.home / "portfolio_links.json").write_text(json.dumps([old(f"team-web:{waiter}", "team-api:bd-1")]))
    [link] = pm.call("portfolio_plan")["links"]
    assert (link["advisory"], link["status"]) == (True, "blocking") and "advice" in pm.cli("plan").stdout
    assert web.ok("GET", f"{BOARD}/features/{waiter}")["reason"] == ""


@pytest.fixture
def large(tmp_path):
    """A file that is large enough for a journal, and the journal's path."""
    plan, files = Plan(), LinkFiles(tmp_path, "pm")
    plan.edit(*(entry(f"w:{n}", "a:1", title="T") for n in range(200)))
    files.rewrite(plan.graph.everything(), {})
    return files, plan.graph, tmp_path / "portfolio_links.journal.jsonl"


def removal(graph, number):
    return Change(removed_links=[list(graph.links)[number]])


def test_an_edit_of_a_large_file_is_one_line_and_a_torn_line_counts_for_nothing(large, tmp_path):
    files, graph, journal = large
    whole = files.path.read_bytes()
    assert files.append(removal(graph, 0)) and files.append(removal(graph, 1))
    assert files.path.read_bytes() == whole and journal.stat().st_size < 200
    journal.write_bytes(journal.read_bytes()[:-5])

    again = LinkFiles(tmp_path, "pm")
    assert list(again.load().links) == list(graph.links)[1:]
    assert again.append(removal(graph, 2))
    assert list(LinkFiles(tmp_path, "pm").load().links) == [list(graph.links)[1], *list(graph.links)[3:]]


def test_a_journal_that_a_crash_left_beside_a_newer_file_is_passed_over(large, tmp_path):
    files, graph, journal = large
    files.append(removal(graph, 0))
    stale = journal.read_bytes()
    files.rewrite(graph.everything(), {})
    journal.write_bytes(stale)
    assert len(LinkFiles(tmp_path, "pm").load().links) == 200


def test_a_damaged_journal_is_named_and_left(large, tmp_path):
    files, graph, journal = large
    files.append(removal(graph, 0))
    journal.write_bytes(damaged := b"{nonsense\n" + journal.read_bytes())
    with pytest.raises(StorageError, match=r"Line 1 of .*journal\.jsonl"):
        LinkFiles(tmp_path, "pm").load()
    assert journal.read_bytes() == damaged


@pytest.mark.processes
def test_journaled_edits_outlast_a_kill_and_a_stop_leaves_one_whole_file(fleet):
    pm, journal = fleet.pm, fleet.pm.home / "portfolio_links.journal.jsonl"
    item = {"board": "team-web", "title": "T", "spec": "S", "blockers": ["team-api:bd-1"]}
    pm.call("portfolio_edit_plan", items=[item | {"label": f"l{n}"} for n in range(200)])
    hold(pm, "last", "bd-1")
    assert journal.exists()
    pm.kill()
    assert len(pm.start().call("portfolio_plan")["held"]) == 201
    pm.stop()
    assert not journal.exists() and len(json.loads((pm.home / "portfolio_links.json").read_text())["items"]) == 201
