import httpx
import pytest
from playwright.sync_api import expect

from tests.support.console import fill_in, press, sign_in
from tests.support.daemons import BOARD
from tests.support.servers import Answer

NARROW = "the-narrow-token"


@pytest.fixture(scope="module")
def team(shared_daemons):
    return shared_daemons.team(token="the-owners-token", env={"A2A_FEDERATION_TOKEN": NARROW})


def arrives(page, daemon):
    expect(page.get_by_role("heading", name=daemon.name, exact=True)).to_be_visible()


def test_only_the_owners_token_signs_in_and_signing_out_ends_the_session(page, team):
    for wrong in ("a guess", NARROW):
        sign_in(page, team, wrong)
        expect(page.get_by_role("alert")).to_contain_text("not this daemon's token")
    assert page.context.cookies() == []
    sign_in(page, team, f" {team.token} ")
    arrives(page, team)
    (cookie,) = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Strict")
    assert team.token not in cookie["value"] + page.content() + page.evaluate("JSON.stringify(localStorage)")
    fill_in(page, "New feature", "Create", title="From the browser", spec="Do it.")
    expect(page.locator("#lane-ready")).to_contain_text("From the browser")

    press(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    replayed = httpx.get(f"{team.url}{BOARD}/features", cookies={cookie["name"]: cookie["value"]}, trust_env=False)
    assert replayed.status_code == 401


def test_a_link_signs_in_once_and_its_code_is_in_no_address_that_is_sent(page, team):
    link, sent = team.cli("console").stdout.strip(), []
    code = link.removeprefix(f"{team.url}/#sign-in=")
    assert code != link and team.token not in link
    page.on("request", lambda it: sent.append(it.url.partition("#")[0] + it.headers.get("referer", "")))
    page.goto(link)
    arrives(page, team)
    assert code not in page.url + "".join(sent)
    press(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.wait_for_load_state()
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("`protoagent console` prints a new one")
    assert page.context.cookies() == []


def test_moving_a_remote_asks_for_its_token_again(page, team, server):
    old, new = (server(lambda _: Answer({"ok": True})) for _ in range(2))
    team.ok("POST", "/api/fleet/remotes", {"name": "api", "url": old.url, "token": "the-remotes-token"})
    sign_in(page, team)
    arrives(page, team)
    page.goto(f"{team.url}/console/fleet")
    fill_in(page, "Edit", "Save", url=new.url)
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("is not sent to another address")
    page.get_by_label("It has no token").check()
    press(page, "Save")
    expect(page.locator("#toasts")).to_contain_text("Saved api.")
    assert {it.headers.get("authorization") for it in new.requests} == {None}


def test_two_daemons_on_one_host_keep_their_own_sessions(page, team, daemons):
    other = daemons.team("other", token=team.token)
    for daemon in (team, other):
        sign_in(page, daemon)
        arrives(page, daemon)
    page.goto(team.url)
    arrives(page, team)
    other.restart()
    page.goto(other.url)
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_another_local_port_cannot_write_from_its_page_or_with_the_cookie_it_is_sent(page, team, server):
    sign_in(page, team)
    arrives(page, team)
    neighbour = server(lambda _: Answer(b"<p>Another app</p>", headers={"Content-Type": "text/html"}))
    page.goto(neighbour.url)
    address, body = f"{team.url}/api/tools/board_create_feature", '{"title": "Forged"}'
    post = "([url, body]) => fetch(url, {method: 'POST', mode: 'no-cors', credentials: 'include', body})"
    with page.expect_response(address) as answered:
        page.evaluate(f"given => ({post})(given).then(() => null, () => null)", [address, body])
    assert answered.value.status == 403

    headers = {"Cookie": neighbour.requests[0].headers["cookie"], "Origin": team.url, "Sec-Fetch-Site": "same-origin"}
    assert httpx.post(address, content=body, headers=headers, trust_env=False).json()["code"] == "no_session_key"
    assert "Forged" not in str(team.features())


def test_a_browser_that_lost_its_key_is_asked_to_sign_in_again(page, team):
    sign_in(page, team)
    arrives(page, team)
    page.evaluate("localStorage.clear()")
    press(page, "Pause")
    page.get_by_label("Token").fill(team.token)
    press(page, "Sign in")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "Pause")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()


def test_what_is_being_typed_outlasts_a_restart_and_signing_in_again(page, daemons):
    team = daemons.team("restarted", token="the-owners-token")
    sign_in(page, team)
    arrives(page, team)
    press(page, "New feature")
    page.get_by_role("textbox", name="Title").fill("Half a thought")
    team.restart()
    page.get_by_label("Token").fill(team.token)
    press(page, "Sign in")
    expect(page.locator("#connection")).to_have_text("Live")
    page.get_by_role("textbox", name="Spec").fill("And the rest.")
    press(page, "Create")
    expect(page.locator("#lanes")).to_contain_text("Half a thought")
