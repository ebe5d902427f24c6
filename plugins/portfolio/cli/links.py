"""`link`, `plan` and `autodispatch`."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from protoagent.sdk import BadInput, Client, JsonOption, PeerError, TokenOption, UrlOption, print_table, say

from .mermaid import mermaid_lines
from .shared import (
    CriteriaOption,
    FilesOption,
    PriorityOption,
    SpecFileOption,
    read_bytes,
    read_spec,
    show,
    show_warnings,
)


def link(
    ends: Annotated[
        list[str] | None,
        typer.Argument(metavar="BOARD:WAITER BOARD:BLOCKER...", help="What waits, then all that it waits for."),
    ] = None,
    title: Annotated[str | None, typer.Option(help="With --spec: hold this work until its blockers merge.")] = None,
    spec: Annotated[str | None, typer.Option(help="What to build then.")] = None,
    spec_file: SpecFileOption = None,
    criteria: CriteriaOption = None,
    files: FilesOption = None,
    priority: PriorityOption = None,
    note: Annotated[str | None, typer.Option(help="Why it waits.")] = None,
    until_tag: Annotated[str | None, typer.Option(metavar="GLOB", help="Also wait for a tag with the merge.")] = None,
    until_command: Annotated[str | None, typer.Option(metavar="COMMAND", help="Also wait until it passes.")] = None,
    until_approved: Annotated[str | None, typer.Option(metavar="TEXT", help="Also wait for a yes to this.")] = None,
    advisory: Annotated[bool, typer.Option("--advisory", help="Only show it in the plan, and hold nothing.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Remove the waiter's other links.")] = False,
    remove: Annotated[str | None, typer.Option(metavar="LINK", help="Remove this link instead.")] = None,
    file: Annotated[Path | None, typer.Option(help="Make a whole edit from a YAML file instead; - is stdin.")] = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """For held work, WAITER is a label of your choice, which later links can name as their blocker."""
    words = ends or []
    if len(words) == 4 and ":" not in words[0]:
        words = [":".join(words[:2]), ":".join(words[2:])]
    until = {"tag": until_tag, "command": until_command, "approval": until_approved}
    is_whole = bool(words) and ":" in words[0] and (len(words) > 1 or any(until.values()))
    if [bool(words), bool(remove), bool(file)].count(True) != 1 or (words and not is_whole):
        raise BadInput(
            "Name both ends, as in `protoagent link web:render api:bd-1a2b`, or pass only --remove or --file."
        )
    described = (title, spec, spec_file, criteria, files, priority, note, *until.values())
    if not words and (advisory or replace or any(it is not None for it in described)):
        raise BadInput("--file and --remove take no other option; a file gives them for each of its items.")
    if file:
        result = Client(url, token).request("POST", "/api/tools/portfolio_edit_plan", _read_edit(file))
    else:
        board, _, waiter = "".join(words[:1]).partition(":")
        result = Client(url, token).call(
            "portfolio_link",
            from_board=board,
            from_feature=waiter,
            blockers=words[1:],
            title=title,
            spec=read_spec(spec_file) if spec_file else spec,
            acceptance_criteria=criteria,
            files_to_modify=files,
            priority=priority,
            note=note,
            until=until,
            advisory=advisory,
            replace=replace,
            remove=remove,
        )
    show(result, as_json, _print_edit if file else partial(print_link, spec=spec))
    for warning in () if as_json else result.get("warnings", ()):
        say(warning)


def _read_edit(file: Path) -> Any:
    from protoagent.sdk import parse_yaml  # Few calls need YAML.

    edit = parse_yaml(read_bytes(file), str(file))
    if not edit:
        raise BadInput(f"{file} is empty; it needs items, remove or drop.")
    return json.loads(json.dumps({"items": edit} if isinstance(edit, list) else edit, default=str))


def _print_edit(result: Any) -> None:
    counts = {name: len(result[name]) for name in ("held", "links", "removed", "dropped")}
    say("Held: {held}. Linked: {links}. Links removed: {removed}. Dropped: {dropped}.".format(**counts))


def print_link(result: Any, spec: str | None = None) -> None:
    if "removed" in result:
        say(f"Removed {result['removed']}.")
    for it in result.get("links", ()):
        waiter = (
            f"{it['from_board']}:{it['from_feature']}" + f", sent as {it['dispatched_feature']}," * it["dispatched"]
        )
        merges = [f"{it['to_board']}:{it['to_feature']} merges"] * bool(it["to_board"])
        verb = "is held" if result.get("holding") and not it.get("advisory") else "should wait"
        say(f"{it['id']}: {waiter} {verb} until {' and '.join(merges + _waits(it))}.")
    if spec and (held := result.get("held")) and held["spec"] != spec:
        say(f"Its spec, at priority {held['priority']}, is now as follows; `protoagent edit` changes it.")
        for line in held["spec"].splitlines():
            say(f"  {line.expandtabs()}")


def _waits(link: Any) -> list[str]:
    phrases = {"tag": "a tag {} contains it", "command": "its command passes", "approval": "a person approves"}
    return [phrases[kind].format(text) for kind, text in link.get("until", {}).items()]


def plan(
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Print the graph as a Mermaid flowchart.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    if mermaid:
        show(Client(url, token).call("portfolio_diagram"), as_json, _print_mermaid)
    else:
        show(Client(url, token).call("portfolio_plan"), as_json, print_plan)


def _print_mermaid(diagram: Any) -> None:
    for line in mermaid_lines(diagram):
        say(line)


def print_plan(result: Any) -> None:
    if not (result["links"] or result["held"]):
        say("There are no links yet; `protoagent link` adds one.")
        return
    rows = [
        (
            it["id"],
            f"{it['from_board']}:{it['from_feature']}",
            " + ".join(filter(None, (it["to_board"] and f"{it['to_board']}:{it['to_feature']}", *it.get("until", ())))),
            it["status"] + (f" ({it['to_state']})" if it["to_state"] else ""),
            _work(it),
        )
        for it in result["links"]
    ]
    if rows:
        print_table(["link", "waiter", "blocker", "status", "work"], rows)
    if ready := [f"{it['board']}:{it['feature']}" for it in result["ready_to_dispatch"]]:
        say(f"Ready to dispatch: {', '.join(ready)}")
    for it in (it for it in result["links"] if "reason" in it):
        say(f"{it['id']}: {it['reason']}")
    for it in (it for it in result["held"] if "reason" in it):
        if not any(blocker.get("reason") == it["reason"] for blocker in it["blockers"]):
            say(f"{it['board']}:{it['label']} is held. {it['reason']}")
    for it in result.get("at_risk", ()):
        say(f"{it['board']}:{it['feature']} went out before {it['blocker']} was reverted; check that it still works.")
    for board, error in result.get("errors", {}).items():
        show_warnings(board, {"warnings": [error]})


def _work(link: Any) -> str:
    state = f"sent as {link['dispatched_feature'] or '?'}" if link["dispatched"] else "held" * link["planned"]
    return ", ".join(filter(None, (state, "advice" * link.get("advisory", False))))


def autodispatch(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be sent.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    result = Client(url, token).call("portfolio_autodispatch", dry_run=dry_run)
    show(result, as_json, _print_autodispatch)
    if errors := dict.fromkeys(it["error"] for it in result["errors"]):
        raise PeerError(f"Some work is still held, and is safe to send again: {' '.join(errors)}")


def _print_autodispatch(result: Any) -> None:
    sent = result["dispatched"] + result["would_dispatch"]
    if sent:
        rows = [(it["link"], it["board"], it.get("feature", "(dry run)"), it["title"]) for it in sent]
        print_table(["link", "board", "feature", "title"], rows)
    elif not result["errors"]:
        say("No held work is due.")
