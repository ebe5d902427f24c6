"""What the local teams may use, all together."""

from protoagent.sdk import Document, FleetLimits, Host, JsonFile

from ..settings import PortfolioSettings


class Remembered(Document):
    """portfolio_limits.json. The option holds until the config says something new, so the later of the two wins."""

    max_coders: int | None = None
    """What `up --max-coders` was last given."""
    configured: int | None = None
    """What `portfolio.max_coders` was at that time."""


class Limits:
    def __init__(self, host: Host, settings: PortfolioSettings) -> None:
        self._members = host.fleet.members
        self._settings = settings
        self._file = JsonFile(host.root / "portfolio_limits.json", Remembered)

    async def apply(self) -> None:
        self._members.key_variables.update(self._settings.team_gateway_keys.values())
        stored = await self._file.read()
        if stored.max_coders and stored.configured != self._settings.max_coders:
            return await self.remember(None)
        max_coders = stored.max_coders or self._settings.max_coders
        return await self._members.set_limits(FleetLimits(max_coders, **dict(self._settings.budget)))

    async def remembered(self) -> int | None:
        return (await self._file.read()).max_coders

    async def remember(self, max_coders: int | None) -> None:
        """Store the option, or forget it, and put the result in force."""
        async with self._file.edit() as stored:
            stored.max_coders, stored.configured = max_coders, self._settings.max_coders
        await self.apply()
