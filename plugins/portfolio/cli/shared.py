from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from protoagent.sdk import print_json, say

REPO_HELP = "The top folder of a git checkout, a bare repository, or a URL."

BoardArgument = Annotated[str, typer.Argument(metavar="BOARD", help="The board's name.")]
BoardsArgument = Annotated[list[str] | None, typer.Argument(metavar="[BOARD]...", help="Default: all.")]
CriteriaOption = Annotated[
    str | None, typer.Option("--criteria", "--acceptance-criteria", help="When it counts as done.")
]
FilesOption = Annotated[str | None, typer.Option("--files", "--files-to-modify", help="Paths, separated by commas.")]
PriorityOption = Annotated[str | None, typer.Option("--priority", help="0 is the most urgent, 4 the least (2).")]


def full_repo(typed: str) -> str:
    """The PM does not share this command's folder, so a relative path is made absolute here."""
    from ...forges.api import Source  # Most commands name no repo, and need not load the forges.

    return Source.of(typed, Path.cwd()).location


def show(result: Any, as_json: bool, for_people: Callable[[Any], None]) -> None:
    (print_json if as_json else for_people)(result)


def show_warnings(source: str, result: Any) -> None:
    for warning in result.get("warnings", []):
        say(warning if warning.startswith(f"{source} ") else f"{source}: {warning}")
