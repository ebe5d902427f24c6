import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# The headless shell comes first: a whole browser builds its toolbars for each test, at three times the cost.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
NO_NETWORKING = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PATIENCE_MS = 25_000  # Under the 30 s at which a page redraws unasked, so a missed event fails.


@pytest.fixture(scope="module")
def browser():
    """One for each module, since Playwright holds the thread's event loop, which async tests elsewhere need."""
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        why = "The console's tests need chromium-headless-shell or chromium on PATH."
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(why)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=program, args=NO_NETWORKING)
        yield started
        started.close()


@pytest.fixture
def page(browser):
    """A test fails if a script does, or if the page breaks its content security policy."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(60_000)
    opened = context.new_page()
    opened.on("pageerror", lambda error: faults.append(str(error)))
    opened.on("console", lambda it: faults.append(it.text) if "Content Security Policy" in it.text else None)
    opened.on("dialog", lambda dialog: dialog.accept())
    yield opened
    context.close()
    assert not faults
