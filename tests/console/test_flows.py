"""Changing and running flows, with the keyboard alone at phone width."""

import pytest
from playwright.sync_api import expect

from protoagent.sdk import utc_now
from protoagent_plugins.flows.actions.views import listed_as
from protoagent_plugins.flows.api import Execution, Presentation, page_of
from tests.support.console import fits, key_in, key_press, tab_to
from tests.support.flows import PLUGINS, execution, reaches, trigger
from tests.support.phone import confirmations, needs_you, tick, type_into, visit


@pytest.fixture(scope="module")
def pm(shared_daemons):
    config = {"plugins": {"dir": str(PLUGINS), "enabled": ["portfolio", "sample"]}}
    return shared_daemons.pm(token="owner", config=config)


def test_a_flow_is_cloned_changed_run_and_deleted(page, pm):
    visit(page, pm, "flows")
    key_press(page, "Parent", "link")
    dialog = page.get_by_role("dialog")
    expect(page.get_by_role("button", name="Change")).to_have_count(0)
    key_in(page, "Clone", "Clone", slug="worker")
    expect(dialog.get_by_role("alert")).to_contain_text("A flow named worker already exists")
    type_into(page, dialog.get_by_label("Slug"), "nightly")
    tick(page, dialog.get_by_role("checkbox", name="ghost"))
    type_into(page, dialog.get_by_label("USD for each: worker"), "0.5")
    assert fits(page)
    key_press(dialog, "Clone")
    expect(page.locator("#settings")).to_contain_text("A variant of parent")
    entries = pm.call("get_flow", flow="nightly")["callable_flows"]
    assert [(it["flow"], it["max_children"], it["max_usd_per_child"]) for it in entries] == [
        ("worker", 30, 0.5),
        ("parent", 2, None),
    ]

    key_in(page, "Change", "Save", name="<b>Nightly", config='{"colour": ')
    expect(dialog.get_by_role("alert")).to_contain_text("JSON")
    type_into(page, dialog.get_by_label("Config"), '{"colour": "blue"}')
    key_press(dialog, "Save")
    expect(page.get_by_role("heading", name="<b>Nightly")).to_be_visible()

    key_in(page, "Run", "Run", payload='{"calls": [{"label": "one"}, {"flow": "ghost"}]}', label="first")
    expect(page.locator("#state .state.good")).to_have_text("Finished")
    expect(page.locator("#children .state")).to_have_text(["Finished", "Refused"])
    assert execution(pm, page.url.rpartition("=")[2])["result"]["config"]["colour"] == "blue"
    assert page.request.get(pm.url + page.locator("#evidence a").get_attribute("href")).text() == "# Café\n"
    assert fits(page)

    visit(page, pm, "flow?id=" + pm.call("get_flow", flow="nightly")["id"])
    key_in(page, "Change", "Save", slug="weekly")
    expect(page.locator(".head .id")).to_have_text("weekly")
    expect(page.locator("#executions")).to_contain_text("nightly: first")
    key_in(page, "Delete", "Delete")
    expect(page.locator("#flows li")).to_have_count(2)
    expect(page.locator("#executions")).to_contain_text("nightly: first")


def test_cancel_hits_the_row_that_was_aimed_at_while_others_arrive(page, pm):
    aimed = trigger(pm, ask=600)
    visit(page, pm, "flows")
    asked = confirmations(page)
    tab_to(page, page.locator(f"li[data-key='{aimed}']").get_by_role("button", name="Cancel"))
    newer = trigger(pm, ask=600)
    expect(page.locator(f"li[data-key='{newer}']")).to_be_visible()
    page.keyboard.press("Enter")
    assert (reaches(pm, aimed)["state"], execution(pm, newer)["ended_at"]) == ("CANCELLED", None)
    assert aimed[:6] in asked[0]


def test_repeats_of_a_failure_are_one_concern_and_are_dismissed_together(page, pm):
    first, second = (reaches(pm, trigger(pm, "worker", fail="No input."))["id"] for _ in range(2))
    other = reaches(pm, trigger(pm, "worker", fail="Another cause."))["id"]
    needs = needs_you(pm)
    assert "No input. Likewise in 1 earlier execution." in needs and second in needs and first not in needs
    visit(page, pm, f"execution?id={second}")
    asked = confirmations(page)
    key_press(page, "Dismiss")
    expect(page.locator("#trouble")).to_contain_text("This was dismissed.")
    assert "with the 1 earlier execution" in asked[0]
    pm.restart()
    assert "No input." not in needs_you(pm) and other in needs_you(pm)
    assert pm.cli("flows", "dismiss", other, "--token", pm.token).returncode == 0
    assert other not in needs_you(pm)
    assert pm.refusal("dismiss_execution", execution_id=reaches(pm, trigger(pm, "worker"))["id"])


def test_a_page_of_older_executions_is_not_shifted_by_newer_ones():
    def listed(number):
        ids = dict.fromkeys(("id", "root_id"), f"n{number}")
        run = Execution(**ids, flow="worker", state="FAILED" if number == 7 else "SUCCEEDED", created_at=utc_now())
        return listed_as(run, Presentation())

    runs = [listed(number) for number in range(60, 0, -1)]
    older = page_of([listed(61), *runs], {"before": page_of(runs, {}).older_than})
    assert ([it.id for it in older.rows], older.older_than) == ([f"n{it}" for it in range(10, 0, -1)], "")
    assert [it.id for it in page_of(runs, {"q": "Failed worker"}).rows] == ["n7"]
