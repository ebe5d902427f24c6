"""A person who is signed in on a narrow screen, and has only a keyboard."""

from playwright.sync_api import expect

from tests.support.console import fits, key_press, sign_in, tab_to
from tests.support.restarts import restarting

PHONE = {"width": 390, "height": 800}


def visit(page, daemon, name):
    """Open a page, signing in if that is needed."""
    page.set_viewport_size(PHONE)
    if not page.url.startswith(daemon.url):
        sign_in(page, daemon)
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    page.goto(f"{daemon.url}/console/{name}")
    expect(page.locator("#connection")).to_have_text("Live")
    assert fits(page)


def type_into(page, field, text):
    tab_to(page, field)
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(text)


def tick(page, box):
    tab_to(page, box)
    page.keyboard.press("Space")


def row_of(page, name):
    return page.locator(f"li[data-key]:has(b:text-is('{name}'), b a:text-is('{name}'))")


def confirmations(page):
    """The list that each question of the page's is added to, as it is accepted."""
    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.message))
    return asked


def restart_on_screen(page, daemon):
    """From the daemon's page."""
    expect(page.get_by_role("heading", name="Daemon")).to_be_visible()
    with restarting(daemon):
        key_press(page, "Restart")
        expect(page.locator("#toasts")).to_contain_text(f"{daemon.name} is restarting.")


def needs_you(pm):
    """The overview's "Needs you", as HTML."""
    return pm.request("GET", "/console/overview?needs=all").text.partition('id="needs"')[2].partition("</section>")[0]
