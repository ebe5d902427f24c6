import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from protoagent.sdk import BadInput, print_json, say

REPO_HELP = "The top folder of a git checkout, a bare repository, or a URL."

BoardArgument = Annotated[str, typer.Argument(metavar="BOARD", help="The board's name.")]
BoardsArgument = Annotated[list[str] | None, typer.Argument(metavar="[BOARD]...", help="Default: all.")]
CriteriaOption = Annotated[
    str | None, typer.Option("--criteria", "--acceptance-criteria", help="When it counts as done.")
]
FilesOption = Annotated[str | None, typer.Option("--files", "--files-to-modify", help="Paths, separated by commas.")]
SpecFileOption = Annotated[Path | None, typer.Option("--spec-file", help="Read the spec from a file; - is stdin.")]
PriorityOption = Annotated[str | None, typer.Option("--priority", help="0 is the most urgent, 4 the least (2).")]


def full_repo(typed: str) -> str:
    """The PM does not share this command's folder, so a relative path is made absolute here."""
    from ...forges.api import Source  # Most commands name no repo, and need not load the forges.

    return Source.of(typed, Path.cwd()).location


def read_bytes(path: Path) -> bytes:
    try:
        return sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None


def read_spec(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text; save it as UTF-8.") from None


def show(result: Any, as_json: bool, for_people: Callable[[Any], None]) -> None:
    (print_json if as_json else for_people)(result)


def show_warnings(source: str, result: Any) -> None:
    for warning in result.get("warnings", []):
        say(warning if warning.startswith(f"{source} ") else f"{source}: {warning}")
