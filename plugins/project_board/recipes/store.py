"""A team's recipes. A feature's line only names its recipe, so that nobody runs a command by editing the board."""

import asyncio
from pathlib import Path

from protoagent.sdk import Conflict, read_plain, replace_file

from ...delegates.api import Delegate, Delegates, coder_config
from ..board.beads.rows import Row
from .recipe import Recipe

FILE = "recipe.json"
UNCONFIRMED = "Its team has started again, and waits to hear that its campaign still wants it merged."


class Recipes:
    def __init__(self, folder: Path, delegates: Delegates, *, accepts_commands: bool) -> None:
        self.accepts_commands = accepts_commands
        self.confirmed: set[str] = set()
        """The features whose campaigns have sent their recipes since this team started. Only these merge unasked."""
        self._folder = folder
        self._delegates = delegates
        self._known: dict[str, Recipe] = {}
        self._coders: dict[str, Delegate] = {}
        self._storing = asyncio.Lock()

    def check_accepted(self, *, has_commands: bool) -> None:
        if has_commands and not self.accepts_commands:
            problem = "This team runs no commands that are sent to it; set project_board.accept_commands there."
            raise Conflict(problem, code="commands_refused")

    async def add(self, recipe: Recipe) -> None:
        is_command = bool(recipe.coder) and self._named(recipe.coder) is None
        self.check_accepted(has_commands=recipe.has_commands or is_command)
        self.coder_of(recipe)
        async with self._storing:
            if self._get(recipe.id) is None:
                await asyncio.to_thread(self._write, recipe)

    def of(self, row: Row | None) -> Recipe | None:
        """None too for one that was sent to another team on this board."""
        return self._get(row.recipe.partition(" ")[0]) if row and row.recipe else None

    def files_of(self, recipe: Recipe) -> Path:
        return self._folder / recipe.id / "files"

    def coder_of(self, recipe: Recipe) -> Delegate | None:
        if not recipe.coder:
            return None
        if recipe.id not in self._coders:
            named = self._named(recipe.coder, presets=not recipe.delegate)
            self._coders[recipe.id] = named or self._delegates.build(recipe.delegate or coder_config(recipe.coder))
        return self._coders[recipe.id]

    def _named(self, name: str, *, presets: bool = True) -> Delegate | None:
        if name in self._delegates:
            return self._delegates.get(name)
        return self._delegates.presets.get(name.lower()) if presets else None

    def _get(self, recipe_id: str) -> Recipe | None:
        if (
            recipe_id not in self._known
            and recipe_id.isalnum()
            and (data := read_plain(self._folder / recipe_id / FILE))
        ):
            self._known[recipe_id] = Recipe.model_validate_json(data)
        return self._known.get(recipe_id)

    def _write(self, recipe: Recipe) -> None:
        recipe.write_files(self.files_of(recipe))
        replace_file(self._folder / recipe.id / FILE, recipe.model_dump_json().encode())
