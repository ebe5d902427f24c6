from playwright.sync_api import expect

from tests.support.console import fits, key_in, key_press, look_away
from tests.support.phone import confirmations, needs_you, restart_on_screen, row_of, visit
from tests.support.repos import commit, git, make_repo

MANIFEST = {"protoagent.plugin.yaml": "id: extra\nversion: 1.0.0\n"}
BROKEN, SOUND = "def register(registry):\n    import no_such_module\n", "def register(registry):\n    pass\n"


def test_a_plugins_row_says_what_runs_now_and_what_a_restart_changes(page, daemons, tmp_path):
    repo = make_repo(tmp_path / "extra", MANIFEST | {"plugin.py": BROKEN})
    pm, asked = daemons.pm(token="owner", process=True, forked=False), confirmations(page)
    row = row_of(page, "extra")

    def restart():
        key_press(page, "restart the daemon", role="link")
        restart_on_screen(page, pm)
        visit(page, pm, "plugins")

    visit(page, pm, "plugins")
    expect(row_of(page, "portfolio").get_by_role("button")).to_have_count(0)  # The config enables it.
    key_in(page, "Install a plugin", "Install", url=str(repo))
    expect(row.locator(".state")).to_have_text("Off")
    key_press(row, "Enable")
    expect(row).to_contain_text("It was enabled, and loads when the daemon restarts.")
    restart()
    expect(row.locator(".state")).to_have_text("Failed")
    assert "no_such_module" in needs_you(pm)
    (pm.home / "test.log").write_text("")  # Its traceback is expected.

    commit(repo, {"plugin.py": SOUND})
    key_in(page, "Install a plugin", "Install", url=str(repo))
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("from another commit; update it instead.")
    page.keyboard.press("Escape")
    key_in(row, "Update", "Update it")
    expect(row).to_contain_text(git(repo, "rev-parse", "HEAD")[:10])
    key_press(row, "Enable")
    expect(row.locator(".state")).to_have_text("Restart due")
    assert "loads when the daemon restarts." in needs_you(pm)
    restart()
    expect(row.locator(".state")).to_have_text("Loaded")
    assert "extra" not in needs_you(pm)

    key_press(row, "Disable")
    expect(row).to_contain_text("It was disabled, but runs until the daemon restarts.")
    key_press(row, "Remove")
    expect(row).to_contain_text("It was removed, but runs until the daemon restarts.")
    look_away(page)
    assert "with all its rights" in asked[0] and "It runs on until the daemon restarts." in asked[-1]
    assert "The plugin extra" in needs_you(pm) and fits(page)
    restart()
    expect(row).to_have_count(0)
