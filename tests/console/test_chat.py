import threading

import pytest
from playwright.sync_api import expect

from protoagent.console.markdown import markdown
from tests.support.console import fits, key_press
from tests.support.gateway import calls, fails, says
from tests.support.phone import needs_you, type_into, visit
from tests.support.waiting import eventually

SCHEDULE = calls("schedule_task", prompt="Stand up", when="every 90m")


@pytest.fixture
def pm(daemons, gateway):
    return daemons.pm(token="owner", config=gateway.config)


def send(page, text):
    type_into(page, page.get_by_label("Message"), text)
    page.keyboard.press("Enter")
    expect(page.locator(".said.user").last).to_have_text(text)


def test_a_turn_goes_on_through_a_reload_and_with_the_page_closed(page, pm, gateway):
    slow = threading.Event()
    gateway.script(
        says("Let me **see** to that.", calls=SCHEDULE.calls, pause=slow), says(f"| a |\n|--:|\n| {'wide' * 40} |")
    )
    visit(page, pm, "chat")
    send(page, "Remind me")
    page.reload()
    expect(page.locator(".said strong")).to_have_text("see")
    address = page.url
    page.goto("about:blank")
    slow.set()
    eventually(lambda: len(gateway.requests) == 2)

    page.goto(address)
    expect(page.locator(".call.answered")).to_contain_text("schedule_task")
    expect(page.locator(".said td")).to_have_css("text-align", "right")
    assert len(pm.call("list_schedules")["jobs"]) == 1 and fits(page)


def test_a_hung_turn_is_stopped_and_retried_while_a_draft_is_kept(page, pm, gateway):
    gateway.script(says("", pause=threading.Event()), says("Here I am."))
    visit(page, pm, "chat")
    send(page, "Hello")
    expect(page.get_by_text("Waiting for the model")).to_be_visible()
    type_into(page, page.get_by_label("Message"), "A draft")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("still being answered")
    key_press(page, "Stop")
    expect(page.get_by_text("Stopped before the model had answered.")).to_be_visible()
    key_press(page, "Retry")
    expect(page.locator(".said")).to_have_text(["Hello", "Here I am."])
    expect(page.get_by_label("Message")).to_be_focused()
    expect(page.get_by_label("Message")).to_have_value("A draft")
    page.reload()
    expect(page.get_by_label("Message")).to_have_value("A draft")
    expect(page.get_by_role("button", name="Send")).to_be_in_viewport(ratio=1)
    key_press(page, "New conversation", role="link")
    expect(page.get_by_label("Message")).to_have_value("")


def test_an_error_outlasts_a_restart_and_needs_a_person_until_it_is_retried_or_given_up(page, pm, gateway):
    gateway.script(SCHEDULE, fails(400, "Out of credit"), says("Done."), fails(400, "No more"))
    pm.call("send_message", text="Remind me", context_id="c")
    eventually(lambda: "Out of credit" in needs_you(pm))
    pm.restart()
    visit(page, pm, "chat?id=c")
    expect(page.locator(".notice.bad")).to_contain_text("Out of credit")
    key_press(page, "Retry")
    expect(page.locator(".said")).to_have_text(["Remind me", "Done."])
    assert pm.call("list_schedules")["jobs"] and "Remind me" not in needs_you(pm)

    send(page, "And now?")
    key_press(page, "Give up")
    expect(page.locator(".notice.backlog")).to_contain_text("No more")
    assert "And now?" not in needs_you(pm)


def test_scheduled_turns_have_a_list_of_their_own(page, pm):
    pm.call("send_message", text="Mine")
    pm.call("schedule_task", prompt="On the hour", when="every 1s")
    eventually(lambda: pm.call("list_conversations", scheduled=True)["conversations"])
    visit(page, pm, "chat")
    listed = page.get_by_role("navigation", name="Conversations").locator(".clamp")
    expect(listed).to_have_text(["Mine"])
    key_press(page, "Scheduled turns", "link")
    expect(listed.first).to_have_text("On the hour")


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "[a](javascript:alert(1))",
        "[a](JaVa&#83;cript:alert(1))",
        "[a](data:text/html,x)",
        "[a](/api/tools)",
        "[a](//example.org)",
        "![a](/console/events)",
        "[a][b]\n\n[b]: vbscript:x",
        "<javascript:alert(1)>",
    ],
)
def test_markdown_that_could_run_or_load_something_stays_text(text):
    assert "<" not in str(markdown(text)).replace("<p>", "").replace("</p>", "")


def test_a_link_shows_where_it_leads_and_an_image_is_only_a_link():
    assert str(markdown('# Hi\n![pay](https://example.org/x "bank")')) == (
        '<h3>Hi</h3>\n<p>!<a href="https://example.org/x" title="https://example.org/x" target="_blank" '
        'rel="noreferrer">pay</a></p>\n'
    )
