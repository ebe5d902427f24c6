"""What all pages share: how a result is reported, what a redraw keeps, and the feed."""

import re

import pytest
from jinja2 import Environment, PackageLoader
from playwright.sync_api import expect

from protoagent.activity.feed import News
from protoagent.console.filters import FILTERS, on_screen
from protoagent.console.host_pages import SHOWN_EVENTS
from tests.support.console import key_press
from tests.support.phone import visit

MESSAGES = {
    "Tear it down even so (--force).": "Tear it down even so.",
    "Edit it (`protoagent edit`), or ask for another (--force).": "Edit it, or ask for another.",
    "Bad arguments for portfolio_up: repos must not be empty.": "repos must not be empty.",
    "api refused the token (401).": "api refused the token (401).",
}
RESULTS = [
    ({"errors": {}, "failed": 0, "warnings": 2}, [["Did it.", ""]]),
    ({"errors": {"api": "api is down.", "web": "Timed out."}}, [["api is down.\nweb: Timed out.", "failed"]]),
    ({"errors": [{"error": "Refused."}], "notes": ["Mind."]}, [["Refused.", "failed"], ["Mind.", "warn"]]),
    ({"errors": list("abcde")}, [["a\nb\nc\nAnd 2 more.", "failed"]]),
    ({"error": "Refused."}, [["Refused.", "failed"]]),
    ({"created": 1, "failed": 2}, [["2 failed.", "failed"]]),
    ({"ok": False}, [["It did not succeed.", "failed"]]),
    ({"created": False}, [["It was there.", ""]]),
]


@pytest.fixture(scope="module")
def solo(shared_daemons):
    return shared_daemons.start("solo", token="owner")


def in_module(page, module, function, *arguments):
    call = "async ([path, name, given]) => (await import(path))[name](...given)"
    return page.evaluate(call, [f"/console/static/console/{module}.js", function, list(arguments)])


def test_success_is_said_only_of_a_result_without_failures_and_hints_for_callers_are_left_out(page, solo):
    visit(page, solo, "activity")
    form = {"dataset": {"done": "Did it.", "known": "It was there."}}
    for result, toasts in RESULTS:
        assert in_module(page, "toasts", "report", form, result) == toasts
    for message, shown in MESSAGES.items():
        assert in_module(page, "api", "onScreen", message) == on_screen(message) == shown


def test_fields_keep_their_values_when_a_redraw_puts_a_notice_before_them(page, solo):
    templates = Environment(loader=PackageLoader("protoagent.console"), autoescape=True)
    templates.filters |= FILTERS
    ui = templates.get_template("parts.html").module
    fields = (
        ui.field("Title", "title") + ui.select("Priority", "priority", ["P1", "P2", "P3"], "P2") + ui.flag("Go", "go")
    )
    draw = """async (html) => {
      const { identify, morph } = await import("/console/static/console/morph.js");
      const fresh = new DOMParser().parseFromString(`<form id="drawn">${html}</form>`, "text/html").forms[0];
      identify(fresh);
      const old = document.getElementById("drawn");
      old ? morph(old, fresh) : document.body.append(fresh);
    }"""
    visit(page, solo, "activity")
    page.evaluate(draw, str(fields))
    page.get_by_label("Title").fill("Typed")
    page.get_by_label("Go", exact=True).check()
    page.evaluate(draw, f"<p>Mind.</p><label>New <input></label>{fields}")
    sent = page.evaluate("Object.fromEntries(new FormData(document.getElementById('drawn')))")
    assert sent == {"title": "Typed", "priority": "P2", "go": "on"}


def test_the_feed_is_read_back_a_page_at_a_time_for_any_kind(page, solo, shared_daemons):
    news = [News(kind=kind, text=f"{kind} {n}") for n in range(SHOWN_EVENTS + 2) for kind in ("offered", "new")]
    shared_daemons.loop.submit(solo.host.activity.publish_all(news)).result()
    visit(page, solo, "activity?kind=offered&before=nonsense")
    expect(page.locator(".tabs [aria-current]")).to_have_text("Offered")
    key_press(page, "Older", "link")
    expect(page.locator(".entry .prose")).to_have_text(["offered 1", "offered 0"])
    expect(page.locator("main footer")).to_have_text(re.compile(r"^\s*Latest\s*$"))
