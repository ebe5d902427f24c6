"""What a person does in the console."""


def press(place, name):
    getattr(place, "page", place).wait_for_load_state()  # A button does nothing until the script has run.
    place.get_by_role("button", name=name, exact=True).click()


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
