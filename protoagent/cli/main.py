"""The `protoagent` command."""

import io
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import typer

from protoagent import __version__
from protoagent.basics.errors import ProtoagentError
from protoagent.basics.redaction import redact
from protoagent.basics.text import printable
from protoagent.instance.paths import instance_root
from protoagent.plugins.manifest import Command, Manifest, bundled_manifests

HOST_COMMANDS = {
    "serve": Command("protoagent.cli.serve:serve", "Run one daemon."),
    "token": Command("protoagent.cli.access:print_token", "Print this instance's token."),
    "console": Command("protoagent.cli.access:console", "Print a link that signs in to the console."),
    "call": Command("protoagent.cli.call:call", "Call any tool and print its JSON; with no tool, list them."),
    "activity": Command("protoagent.cli.activity:activity", "Show what has happened, or follow it live."),
    "plugins": Command("protoagent.cli.plugins:plugins", "List, install, enable, disable and remove plugins."),
    "approvals": Command("protoagent.cli.approvals:approvals", "List and answer the questions that wait for a person."),
    "doctor": Command("protoagent.cli.doctor:doctor", "Check the set-up, and say how to mend it."),
    "chat": Command("protoagent.cli.chat:chat", "Talk to an agent that has a model."),
    "mcp": Command("protoagent.cli.mcp:mcp", "Serve a daemon's tools over MCP on stdin and stdout."),
    "schedules": Command("protoagent.cli.schedules:schedules", "List the scheduled jobs, or cancel one."),
    "fleet": Command("protoagent.cli.fleet:fleet", "List the fleet, and add, change or remove its agents."),
}


def all_commands(wanted: Sequence[str] = ()) -> dict[str, Command]:
    """Looking for other people's plugins means reading the config, so a built-in command never does."""
    commands = dict(HOST_COMMANDS)
    for manifest in bundled_manifests().values():
        _add_commands(commands, manifest)
    if wanted[0] not in commands if wanted else (instance_root() / "plugins.json").exists():
        from protoagent.cli.plugins import enabled_manifests

        for manifest in enabled_manifests():
            _add_commands(commands, manifest)
    return commands


def _add_commands(commands: dict[str, Command], manifest: Manifest) -> None:
    for name, command in manifest.commands.items():
        commands.setdefault(name, replace(command, load=manifest.load))


def build_cli(commands: dict[str, Command], wanted: list[str]) -> typer.Typer:
    """Only the `wanted` commands are imported. The rest are there by name, for --help and for spelling hints."""
    cli = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
    cli.callback()(_root)
    for name, command in commands.items():
        module, _, attribute = command.run.partition(":")
        target = getattr(command.load(module), attribute) if name in wanted else lambda: None
        if isinstance(target, typer.Typer):
            cli.add_typer(target, name=name, help=command.help)
        else:
            cli.command(name, help=f"{command.help}\n\n{target.__doc__ or ''}", short_help=command.help)(target)
    return cli


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """One PM agent directs many team agents, each with its own repo and board."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    wanted = [word for word in sys.argv[1:] if not word.startswith("-")][:1]
    try:
        build_cli(all_commands(wanted), wanted)(prog_name="protoagent")
    except ProtoagentError as error:
        sys.exit(printable(redact(error.detail)))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
