"""What a person does in the console."""

from contextlib import suppress

from playwright.sync_api import Error


def press(place, name):
    page = getattr(place, "page", place)
    page.wait_for_load_state()  # A button does nothing until the script has run.
    place.get_by_role("button", name=name, exact=True).click()
    look_away(page)


def look_away(page):
    """Take the pointer and the focus off any row, since its list holds still until then."""
    page.mouse.move(0, 0)
    with suppress(Error):  # The press may have led to another page.
        page.evaluate("document.activeElement.closest('dialog[open]') || document.activeElement.blur()")


def fill_in(page, opener, submit, **fields):
    """Open a dialog, type into the fields that have these names, and send it."""
    press(page, opener)
    dialog = page.get_by_role("dialog")
    for name, value in fields.items():
        field = dialog.locator(f"[name={name}]")
        (field.select_option if name.endswith("board") else field.fill)(value)
    press(dialog, submit)


def follow(page, name):
    page.get_by_role("link", name=name).first.click()
    page.wait_for_load_state()


def sign_in(page, daemon, token=None):
    page.goto(daemon.url)
    page.get_by_label("Token").fill(token or daemon.token)
    press(page, "Sign in")


def tab_to(page, target):
    """Reach `target` with the Tab key alone."""
    page.wait_for_load_state()
    element = target.element_handle()
    for _ in range(200):
        if element.evaluate("it => it === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")


def key_press(place, name, role="button"):
    """`press`, with the keyboard alone. The focus stays where the page leaves it."""
    page = getattr(place, "page", place)
    tab_to(page, place.get_by_role(role, name=name, exact=True))
    page.keyboard.press("Enter")


def key_in(place, opener, submit, **fields):
    """`fill_in`, with the keyboard alone. A list is chosen from by typing, and True ticks a box."""
    page = getattr(place, "page", place)
    key_press(place, opener)
    dialog = page.get_by_role("dialog")
    for name, value in fields.items():
        tab_to(page, dialog.locator(f"[name={name}]"))
        page.keyboard.press("Space" if value is True else "Control+A")
        if value is not True:
            page.keyboard.type(value)
    key_press(dialog, submit)


def fits(page):
    """Whether the page needs no scrolling sideways."""
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
