"""portfolio_campaigns/: a file for each campaign, and the recipes that they name."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path

from protoagent.sdk import JsonFile, NotFound, Signal, StorageError, listed, read_plain, replace_file, shorten

from ...project_board.api import Recipe
from .records import Campaign

FOLDER = "portfolio_campaigns"


class CampaignStore:
    def __init__(self, root: Path) -> None:
        self.changed = Signal()
        self.edits = 0
        """How many edits have begun."""
        self.revisions: Counter[str] = Counter()
        """By name, how many edits of each campaign have ended."""
        self._folder = root / FOLDER
        self._files = {it.stem: JsonFile(it, Campaign) for it in sorted(self._folder.glob("*.json"))}
        self._recipes: dict[str, Recipe] = {}

    def names(self) -> list[str]:
        return [name for name, file in self._files.items() if file.path.exists()]

    async def find(self, name: str) -> Campaign | None:
        return await self._files[name.lower()].read() if name.lower() in self.names() else None

    async def get(self, name: str) -> Campaign:
        if (campaign := await self.find(name)) is None:
            known = f"they are: {listed(self.names())}" if self.names() else "none has been applied"
            raise NotFound(f"No campaign is named {shorten(name, 80)}; {known}.", code="unknown_campaign")
        return campaign

    @asynccontextmanager
    async def edit(self, name: str) -> AsyncIterator[Campaign]:
        """Raise before the first change, or not at all."""
        file = self._files.setdefault(name.lower(), JsonFile(self._folder / f"{name.lower()}.json", Campaign))
        try:
            async with file.edit() as campaign:
                self.edits += 1
                yield campaign
        finally:
            self.revisions[name.lower()] += 1
            self.changed.notify()

    async def add_recipes(self, recipes: Iterable[Recipe]) -> None:
        for recipe in recipes:
            if not (path := self._folder / "recipes" / recipe.id).exists():
                await asyncio.to_thread(replace_file, path, recipe.model_dump_json().encode())

    def recipe(self, recipe_id: str) -> Recipe:
        if recipe_id not in self._recipes:
            if not (data := read_plain(path := self._folder / "recipes" / recipe_id)):
                raise StorageError(f"{path} is missing; apply the campaign's file again.")
            self._recipes[recipe_id] = Recipe.model_validate_json(data)
        return self._recipes[recipe_id]
