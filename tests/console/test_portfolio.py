import re

import pytest
from playwright.sync_api import expect

from tests.support.console import fill_in, follow, press
from tests.support.portfolio import hold
from tests.support.teams import RUNS_THE_SPEC, WRITES_A_FILE, Latch, blocked, offered

HOSTILE = """<img src=x onerror="window.ran=1"></textarea><script>window.ran=1</script> '{{ 7*7 }}" {feature.id}"""


@pytest.fixture(scope="module")
def teams(shared_daemons):
    options = {"coder": RUNS_THE_SPEC, "local_gate_cmd": "echo gate says $((6 * 7))", "start": False}
    launched = [shared_daemons.team(name, token=f"secret-of-{name}", **options).launch() for name in ("api", "web")]
    return [team.wait() for team in launched]


@pytest.fixture(scope="module")
def api(teams):
    return teams[0]


@pytest.fixture(scope="module")
def pm(shared_daemons, teams):
    return shared_daemons.pm(*teams, follow=True)


def test_a_feature_is_dispatched_followed_and_merged(page, pm, api, tmp_path):
    latch = Latch(tmp_path)
    page.goto(pm.url)
    merged_before = int(page.locator("#merged-today").inner_text())
    spec = f"run: echo first words; {latch.script}; echo last words; echo a new line > shipped.txt"
    fill_in(page, "Dispatch", "Send to the team", board="api", title="Ship it", spec=spec)
    page.locator("#boards").get_by_role("link", name="api").click()
    page.locator("#lane-in_progress").get_by_role("link", name="Ship it").click()
    expect(page.locator("#log")).to_contain_text("first words")
    expect(page.locator("#log")).not_to_contain_text("last words")
    latch.open()
    expect(page.locator("#log")).to_contain_text("last words")
    expect(page.locator("#gate")).to_contain_text("gate says 42")
    expect(page.locator("#diff")).to_contain_text("+a new line")

    fill_in(page, "Merge", "Merge it")
    expect(page.locator("#state")).to_have_text("Merged")
    expect(page.locator("#diff")).to_contain_text("+a new line")
    assert (api.repo / "shipped.txt").read_text() == "a new line\n"
    follow(page, "Overview")
    expect(page.locator("#merged-today")).to_have_text(str(merged_before + 1))


def test_a_refresh_keeps_what_is_typed_the_focus_and_the_scroll(page, pm, api):
    page.set_viewport_size({"width": 390, "height": 400})
    page.goto(pm.url)
    press(page, "Dispatch")
    spec = page.get_by_label("Spec")
    spec.fill("half a thought")
    spec.press("Home")
    offered(api, "News behind the dialog")
    expect(page.locator("#needs")).to_contain_text("News behind the dialog")
    page.keyboard.type("only ")
    expect(spec).to_have_value("only half a thought")
    page.keyboard.press("Escape")

    page.goto(f"{pm.url}/console/team?board=api")
    page.evaluate("scrollTo(0, 60)")
    api.call("board_create_feature", title="News below the fold")
    expect(page.locator("#lanes")).to_contain_text("News below the fold")
    assert page.evaluate("scrollY") == 60
    page.keyboard.press("/")
    page.keyboard.type("FOLD news")
    expect(page.locator(".card")).to_have_text([re.compile("News below the fold")])


def test_hostile_text_stays_text_on_every_page(page, pm, api):
    feature_id = offered(api, HOSTILE, f'echo "$PROTOAGENT_FEATURE_TITLE"; {WRITES_A_FILE}')
    blocked(api, "Says it as it fails", "echo '<script>window.ran=1</script>'; exit 1")
    hold(pm, "<b>label</b>", feature_id, "web", "api", title=HOSTILE, note=HOSTILE)
    pm.call("schedule_task", prompt=HOSTILE, when="every 24h")
    for name in ("overview", "team?board=api", "plan", "activity", "schedules"):
        page.goto(f"{pm.url}/console/{name}")
        expect(page.locator("main")).to_contain_text(HOSTILE)
        assert page.locator("main img, main script").count() == 0 and not page.evaluate("window.ran")
    page.goto(f"{pm.url}/console/team/feature?board=api&id={feature_id}")
    for part in ("h1", "#log", "#diff"):
        expect(page.locator(part)).to_contain_text(HOSTILE)
    assert page.locator("main img, main script").count() == 0 and not page.evaluate("window.ran")


def test_every_page_fits_a_phone_and_holds_no_token(page, pm, teams):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(pm.url)
    addresses = page.locator(".side nav a, #boards a").evaluate_all("links => links.map(it => it.href)")
    assert len(addresses) >= 10
    for address in addresses:
        assert page.goto(address).status == 200
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
        assert not any(team.token in page.content() for team in teams)
