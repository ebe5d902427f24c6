"""What the demo does and says. Every step is a tool call that a user could make."""

import os
import shlex
import time
from pathlib import Path
from typing import Annotated

import typer

from protoagent.sdk import Client, Conflict, print_table, say

from ..cli.boards import print_dispatched
from ..cli.campaign.following import follow
from ..cli.campaign.printing import print_preview, print_status
from ..cli.links import print_link, print_plan
from ..cli.reports import print_diff, print_rollup
from .coder import API_TITLE, WEB_TITLE
from .fleet import demo_fleet
from .samples import CAMPAIGN

STEP_TIMEOUT_S = 120
_TOLD = ("claimed", "coder_ended", "gate_passed", "gate_failed", "offered", "merged", "blocked")


def demo(
    port: Annotated[int | None, typer.Option(help="The PM's port. Default: 7870, or a free one.")] = None,
    exit_at_end: Annotated[bool, typer.Option("--exit", help="Stop when the story ends.")] = False,
) -> None:
    """It needs no model and no network, and deletes everything it made. With --exit, status 0 means that all merged."""
    told = False
    say("Starting a PM and two teams, on two small repos in a temporary folder.")
    say("The coder is a script that knows these two features. Everything else is the real product.")
    try:
        with demo_fleet(port) as (pm, folder):
            say(f"Watch it in the console, at {pm.console_link()}")
            _tell(pm, folder)
            told = True
            if not exit_at_end:
                _heading(f"The fleet is still running, and its console is at {pm.console_link()}")
                _suggest_commands(pm.url, folder / "pm")
                say("Ctrl-C stops it and deletes the folder.")
                pm.until_stopped()
    except KeyboardInterrupt:
        say()
        say("Stopped. No process or file is left.")
        raise typer.Exit(0 if told else 130) from None


def _suggest_commands(url: str, root: Path) -> None:
    """Commands find the demo's token in its instance root, unless the shell gives them another."""
    unset = "A2A_AUTH_TOKEN= " if os.environ.get("A2A_AUTH_TOKEN") else ""
    say("In another terminal, try:")
    for command in ('dispatch api "Write a note" "Any text"', "rollup", "console"):
        say(f"{unset}PROTOAGENT_HOME={shlex.quote(str(root))} protoagent {command} --url {url}")


def _tell(pm: Client, folder: Path) -> None:
    _heading(f"1. The PM is up, and both teams share a second process. The repos are in {folder}.")
    agents = pm.request("GET", "/api/fleet")["agents"]
    print_table(
        ["agent", "url", "pid"], [("PM" if it.get("host") else it["name"], it["url"], it["pid"]) for it in agents]
    )
    _say_sandbox(pm)
    pm.call("portfolio_diff")

    _heading("2. The PM dispatches a feature to the api team, over A2A.")
    sent = pm.call("portfolio_dispatch", board="api", title=API_TITLE, spec="Serve the users as objects at /v2/users.")
    print_dispatched(sent)
    api_feature = sent["feature"]["id"]

    _heading("3. The web feature needs that endpoint, so the PM holds it. Nothing is on web's board yet.")
    ends = {"from_board": "web", "from_feature": "render-v2", "to_board": "api", "to_feature": api_feature}
    print_link(pm.call("portfolio_link", **ends, title=WEB_TITLE, spec="Wire the users page to /v2/users."))
    print_plan(pm.call("portfolio_plan"))

    _heading("4. The api team builds it in a clone of its own. The gate is the repo's own tests.")
    _follow(pm, "api", api_feature)

    _heading("5. That merge releases the web feature, with what its blocker shipped at the end of its spec.")
    web_feature = _released(pm)
    for line in pm.call("portfolio_feature", board="web", feature_id=web_feature)["feature"]["spec"].splitlines():
        say(f"  | {line}".rstrip())
    _follow(pm, "web", web_feature)

    _heading("6. The rollup of both boards.")
    print_rollup(pm.call("portfolio_rollup"))
    _heading("7. The diff since step 1.")
    print_diff(pm.call("portfolio_diff"))
    _run_campaign(pm, folder / "campaign.yaml")


def _run_campaign(pm: Client, file: Path) -> None:
    _heading("8. A campaign carries one change across every repo, here with a script and no coder. This is its file:")
    file.write_text(CAMPAIGN)
    for line in CAMPAIGN.splitlines():
        say(f"  | {line}")
    _heading("9. `protoagent campaign preview` changes nothing.")
    print_preview(pm.call("portfolio_campaign_preview", file=str(file)), whole=False)
    _heading("10. `protoagent campaign apply` takes the canary first, and each repo through its own gate.")
    status = follow(pm.call, pm.call("portfolio_campaign_apply", file=str(file))["name"], quiet=False)
    print_status(status)
    if status["state"] != "done":
        raise Conflict(f"The campaign did not finish; it is {status['state']}.")


def _say_sandbox(pm: Client) -> None:
    status = pm.call("portfolio_status")
    for detail in status.get("sandboxes", {}).values():
        say(f"The sandbox of coders and gates is {detail}")
    if not status.get("sandboxes"):
        pm.call("portfolio_up", sandbox="off")
        say("No sandbox works here. The demo runs only its own two scripts, so it goes on with `--sandbox off`.")
        say(f"On your own repos, `up` would say: {' '.join(status['teams'][0].get('warnings', []))}")


def _follow(pm: Client, board: str, feature_id: str) -> None:
    """Print the feature's timeline as it grows, until it has merged."""
    told, deadline = 0, time.monotonic() + STEP_TIMEOUT_S
    while True:
        story = pm.call("portfolio_feature", board=board, feature_id=feature_id)
        for event in story["timeline"][told:]:
            if event["kind"] in _TOLD:
                say(f"{board}:{feature_id}  {event['text']}")
        told, state = len(story["timeline"]), story["feature"]["state"]
        if state == "done":
            return
        if state in ("blocked", "cancelled") or time.monotonic() > deadline:
            raise Conflict(f"{board}:{feature_id} did not merge; it is {state}. {story['feature']['reason']}")
        time.sleep(0.1)


def _released(pm: Client) -> str:
    deadline = time.monotonic() + STEP_TIMEOUT_S
    while time.monotonic() < deadline:
        if feature_id := pm.call("portfolio_plan")["links"][0]["dispatched_feature"]:
            return str(feature_id)
        time.sleep(0.05)
    raise Conflict("The web feature was not released after its blocker merged.")


def _heading(text: str) -> None:
    say()
    say(text)
