"""The PM's side of one board: a mirror of it, and the calls that change it."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ValidationError

from protoagent.sdk import Agent, BadInput, Model, NotFound, PeerError, Peers, Signal, backoff, redact, shorten

from ...delegates.api import send_message
from ...project_board.api import (
    CREATE_FEATURE,
    ROUTES,
    Brief,
    Changes,
    Created,
    CreateFeature,
    DailyStatus,
    PmHold,
    Shipped,
    dispatch_text,
)
from ..settings import PortfolioSettings
from .text_dispatch import NotTaken as NotTaken
from .text_dispatch import TextDispatcher

log = logging.getLogger(__name__)

M = TypeVar("M", bound=BaseModel)

LONG_POLL_S = 50  # Under the 60 s at which proxies commonly drop a quiet request.
LONGEST_RETRY_S = 10


class _Whole(Model):
    features: list[Brief]


class _Repo(Model):
    repo: str = ""
    base_location: str = ""


class BoardClient:
    def __init__(
        self, agent: Agent, peers: Peers, settings: PortfolioSettings, changed: Signal, in_text: TextDispatcher
    ) -> None:
        self.agent = agent
        self.features: dict[str, Brief] = {}
        """The board as last read. While `error` is set it may be out of date, and nothing is decided from it."""
        self.revision = 0
        """Goes up whenever `features` changes."""
        self.warnings: list[str] = []
        self.today: DailyStatus | None = None
        """None for a board that gives none, or has not been asked."""
        self.wants_today = False
        """Whether the next read asks for it too, which costs the team a little. Following always does."""
        self.error = f"{agent.name} has not been read yet."
        self._peers = peers
        self._settings = settings
        self._changed = changed
        self._in_text = in_text
        self._text_only: bool | None = None
        """The board has only /features, and its team takes only text. None until a read has shown which."""
        self._error_code = ""
        self._failed_at: str | None = None
        self._cursor = f"first-{secrets.token_hex(6)}"
        """Never one that was asked before, so no cache on the way can answer with the board as it once was."""
        self._moved: set[str] | None = set()
        self._repo: str | None = None
        self._down = False
        self._reading = asyncio.Lock()
        self._good_for = 0.0
        self._sending = asyncio.Lock()
        self._last_timeout: tuple[float, PeerError] | None = None

    @property
    def name(self) -> str:
        return self.agent.name

    @property
    def is_connecting(self) -> bool:
        """Whether no read has ended yet at its present address, so that `error` says nothing of how it stands now."""
        return bool(self.error) and self._failed_at != self.agent.url

    def take_moved(self) -> set[str] | None:
        """The features that have changed since the last call; None if any may have, as when it went down."""
        moved, self._moved = self._moved, set()
        return moved

    async def sync(self) -> None:
        """Bring the mirror up to now, or set `error`. Callers that arrive together share one request."""
        asked = time.monotonic()
        async with self._reading:
            if self._good_for >= asked:
                return
            started = time.monotonic()
            try:
                self._apply(await self._read())
                self._good_for = started
            except PeerError as error:
                self._fail(error)
                self._good_for = time.monotonic()

    async def follow(self) -> None:
        """Keep the mirror current with one waiting request, which the board answers when it changes."""
        failures = 0
        await self.sync()
        while True:
            if self.error:
                failures += 1
                await asyncio.sleep(backoff(failures, 0.25, LONGEST_RETRY_S))
                await self.sync()
                continue
            if self._text_only:
                await asyncio.sleep(self._settings.poll_interval_s)
                await self.sync()
                continue
            failures, cursor, today, started = 0, self._cursor, self.today, time.monotonic()
            try:
                changes = await self._changes(cursor, wait_s=LONG_POLL_S)
            except PeerError:
                changes = None
            async with self._reading:
                if changes and cursor == self._cursor:  # Otherwise a `sync` has overtaken this answer.
                    self._apply(changes)
            if changes is None or (changes.cursor == cursor and changes.pulse in (None, today)):
                # A board or proxy that will not hold the request open must not make this spin.
                await asyncio.sleep(0.5 - (time.monotonic() - started))
            if changes is None:
                await self.sync()

    async def dispatch(
        self, make: Callable[[], Awaitable[CreateFeature | None]], *, unattended: bool = False
    ) -> Created | None:
        """Send one feature. Sends go one at a time, so they arrive in order; `make` is called at the turn."""
        queued = time.monotonic()
        async with self._sending:
            if self._last_timeout and self._last_timeout[0] > queued:
                raise self._last_timeout[1]  # A hung board costs those in the queue one timeout, not one each.
            try:
                in_text = await self._takes_only_text()
                if (request := await make()) is None:
                    return None
                return await (
                    self._in_text.send(self, request, unattended=unattended) if in_text else self._send(request)
                )
            except PeerError as error:
                if error.code == "peer_timeout":
                    self._last_timeout = time.monotonic(), error
                raise

    async def request(self, method: str, path: str, reply: type[M], body: Any = None, timeout_s: float = 0) -> M:
        """Call one of the board's routes. The board's own refusals are passed on as ours."""
        try:
            return await self._request(method, path, reply, body, timeout_s or self._settings.dispatch_timeout_s)
        except PeerError as error:
            if error.code == "unknown_feature":
                raise NotFound(error.detail, code=error.code) from None
            if error.peer_status in (400, 409):
                raise BadInput(error.detail, code=error.code) from None
            raise

    async def fresh_features(self) -> Mapping[str, Brief]:
        await self.sync()
        if self.error:
            raise PeerError(self.error, code=self._error_code)
        return self.features

    async def check_running(self) -> None:
        if self._error_code == "peer_unreachable" and self.error:
            await self.sync()
            if self._error_code == "peer_unreachable" and self.error:
                raise PeerError(self.error, code=self._error_code)

    async def repo(self) -> str:
        """Where its merges can be fetched from; empty if it does not say."""
        if self._repo is None:
            try:
                status = await self._request("GET", "/status", _Repo, None, self._settings.read_timeout_s)
            except PeerError as error:
                if error.code != "no_board":
                    raise
                status = _Repo()
            self._repo = status.base_location or status.repo
        return self._repo

    async def hold(self, feature_id: str, hold: PmHold, shipped: Sequence[Shipped] | None) -> None:
        """The mirror shows the result by the time this returns."""
        if self._text_only:
            raise PeerError(f"{self.name} cannot hold a feature.", code="no_board")
        body = {"hold": hold.model_dump(), "blockers": None if shipped is None else list(map(dict, shipped))}
        try:
            await self.request("POST", feature_path(feature_id, "hold"), Model, body)
        finally:
            await self.sync()

    async def say(self, text: str) -> str:
        timeout_s = self._settings.text_dispatch_timeout_s
        return (await send_message(self._peers, self._running(), text, timeout_s=timeout_s)).text

    async def _takes_only_text(self) -> bool:
        """A keyed send to a team that knows no keys could make the feature twice, so the kind must be known first."""
        if self._text_only is None or (self._text_only and self.error):
            await self.sync()
            if self.error and self._error_code not in ("no_board", "peer_nonsense"):
                raise PeerError(self.error, code=self._error_code)
        return bool(self._text_only)

    async def _read(self) -> Changes:
        if not self._text_only or self.error:  # After an outage it may be another program that answers.
            try:
                changes = await self._changes(self._cursor, wait_s=0)
            except PeerError as error:
                if error.code != "no_board":
                    raise
            else:
                self._text_only = False
                return changes
        whole = await self._request(
            "GET", "/features?include_archived=true", _Whole, None, self._settings.read_timeout_s
        )
        self._text_only = True
        changed = [feature for feature in whole.features if self.features.get(feature.id) != feature]
        removed = self.features.keys() - {feature.id for feature in whole.features}
        return Changes(cursor="", reset=False, features=changed, removed=list(removed))

    async def _send(self, request: CreateFeature) -> Created:
        data = {"skill": CREATE_FEATURE, **request.model_dump()}
        timeout_s = self._settings.dispatch_timeout_s
        try:
            reply = await send_message(self._peers, self._running(), dispatch_text(request), data, timeout_s=timeout_s)
        except PeerError as error:
            if error.code == "peer_unreachable" or 400 <= (error.peer_status or 0) < 500:
                raise NotTaken(error.detail, code=error.code, peer_status=error.peer_status) from None
            raise
        for part in reply.data:
            try:
                return Created.model_validate(part)
            except ValidationError:
                continue
        said = shorten(reply.text, 300) or "nothing"
        raise PeerError(f"{self.name} named no feature in its answer, so none counts as made. It said: {said}")

    async def _changes(self, cursor: str, wait_s: float) -> Changes:
        seen = quote(self.today.tag, safe="") if self.today else "none"
        today = f"&pulse={seen}" if wait_s or self.wants_today else ""
        self.wants_today = False
        path = f"/changes?since={quote(cursor, safe='')}{today}&wait={wait_s:g}"
        return await self._request("GET", path, Changes, None, self._settings.read_timeout_s + wait_s)

    async def _request(self, method: str, path: str, reply: type[M], body: Any, timeout_s: float) -> M:
        try:
            return await self._peers.request(
                self._running(), method, ROUTES + path, reply, body=body, timeout_s=timeout_s
            )
        except PeerError as error:
            if error.peer_status == 404 and error.code != "unknown_feature":
                detail = f"{self.name} answered 404, so it has no board; enable project_board there."
                raise PeerError(detail, code="no_board", peer_status=404) from None
            raise

    def _running(self) -> Agent:
        if not self.agent.url:
            raise PeerError(
                f"{self.name} is not running now; if it stays so, the fleet's status says why (`protoagent status`).",
                code="peer_unreachable",
            )
        return self.agent

    def _apply(self, changes: Changes) -> None:
        news = bool(changes.reset or changes.features or changes.removed)
        if changes.reset:
            self.features, self._repo = {}, None
        if changes.reset or self.error or self._moved is None:
            self._moved = None
        else:
            self._moved.update(changes.removed, (feature.id for feature in changes.features))
        self.features.update((feature.id, feature) for feature in changes.features)
        for feature_id in changes.removed:
            self.features.pop(feature_id, None)
        if self._down and not self.agent.local:
            log.info("%s answers again.", self.name)
        news_of_health = self.error or changes.warnings != self.warnings or changes.pulse not in (None, self.today)
        self.today = changes.pulse or self.today
        self._cursor, self.warnings, self.error, self._down = changes.cursor, changes.warnings, "", False
        self.revision += news
        if news or news_of_health:
            self._changed.notify()

    def _fail(self, error: PeerError) -> None:
        self.error, self._error_code, self._failed_at = redact(error.detail), error.code, self.agent.url
        if not self._down:
            if self.agent.url:  # The supervisor logs the comings and goings of local members.
                log.warning("%s", self.error)
            self._down, self._moved = True, None
            self._changed.notify()


def feature_path(feature_id: str, action: str = "") -> str:
    segment = quote(feature_id, safe="") if feature_id.strip(".") else "%2E" * len(feature_id)
    return f"/features/{segment}/{action}".rstrip("/")
