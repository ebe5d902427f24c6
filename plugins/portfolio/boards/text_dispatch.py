"""Dispatching to a team that knows no keys, and whose model reads the request.

Its reply is prose and proves nothing, so the board is the only witness. Before the first try, the features that
already have the title are noted. From then on, any other feature with that title is this dispatch's.
"""

import asyncio
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import Protocol

from protoagent.sdk import Agent, Document, JsonFile, Model, PeerError, digest, omitted_if_empty, shorten, utc_now

from ...project_board.api import Brief, Created, CreateFeature, FeatureRef, dispatch_text, fold_title, title_taken
from ..settings import PortfolioSettings

UNATTENDED_TRIES = 3
UNATTENDED_PAUSE = timedelta(hours=1)
LOOK_INTERVAL_S = 1


class NotTaken(PeerError):
    """This try has certainly not given the team work that it will build."""


class TextBoard(Protocol):
    @property
    def agent(self) -> Agent: ...

    async def fresh_features(self) -> Mapping[str, Brief]: ...

    async def say(self, text: str) -> str: ...


class Attempt(Model):
    not_ours: list[str] = []
    tries: int = 0
    last_try: datetime | None = None
    may_be_running: bool = False
    """The last try timed out, or the PM died during it, so the team may be at work on it still."""
    feature: str = ""
    spec: str = omitted_if_empty(default="")
    """A digest of the spec that made it, since the team's model may reword that."""
    said: str = omitted_if_empty(default="")


class Attempts(Document):
    by_key: dict[str, Attempt] = {}


class TextDispatcher:
    def __init__(self, path: Path, settings: PortfolioSettings) -> None:
        self._file = JsonFile(path, Attempts)
        self._grace = timedelta(seconds=settings.text_dispatch_grace_s)

    async def send(self, board: TextBoard, request: CreateFeature, *, unattended: bool) -> Created:
        """The caller sends to one board one at a time."""
        key, features = digest(board.agent.id, request.key), await board.fresh_features()
        stored = (await self._file.read()).by_key.get(key)
        attempt = stored.model_copy() if stored else Attempt(not_ours=[it.id for it in _titled(features, request)])
        if attempt.feature:
            gone = Brief(attempt.feature, request.title, "cancelled")
            return _created(features.get(attempt.feature, gone), created=False)
        if stored:
            found = await self._landed(board, request, attempt, features)
        else:
            found = next((it for it in _titled(features, request) if request.reuse_open and not it.finished), None)
            if found and digest(request.spec) not in (specs := await self._specs_of(found)) and specs:
                raise NotTaken(title_taken(found.id, "spec"), code="title_taken")
        made = found or await self._try(board, request, key, attempt, unattended)
        if made.board_state == "backlog":
            said = f" It said: {attempt.said}" if attempt.said else ""
            mend = "Give it what it lacks (`protoagent edit`), then mark it ready (`protoagent ready`)."
            raise PeerError(
                f"{board.agent.name} left {made.id} in its backlog, so it is not built. {mend}{said}", code="not_ready"
            )
        await self._save(key, Attempt(feature=made.id, spec=digest(request.spec)))
        return _created(made, created=found is None)

    async def _try(
        self, board: TextBoard, request: CreateFeature, key: str, attempt: Attempt, unattended: bool
    ) -> Brief:
        name, now = board.agent.name, utc_now()
        if (
            unattended
            and attempt.tries >= UNATTENDED_TRIES
            and attempt.last_try
            and now - attempt.last_try < UNATTENDED_PAUSE
        ):
            raise NotTaken(
                f"{name} was asked {attempt.tries} times and its board shows nothing; since each try costs it tokens, "
                "the next is in an hour, or when you run autodispatch."
            )
        before = set(await board.fresh_features())
        attempt.tries, attempt.last_try, attempt.may_be_running = attempt.tries + 1, now, True
        await self._save(key, attempt)
        said, failure = "", None
        try:
            said = await board.say(dispatch_text(request))
        except PeerError as error:
            failure = error
        attempt.last_try, attempt.said = utc_now(), shorten(said, 300)
        attempt.may_be_running = failure is not None and failure.code in ("peer_timeout", "peer_broke_off")
        await self._save(key, attempt)
        features = await board.fresh_features()
        # A model may reword the title. An id in its reply counts if the board has just gained that feature.
        named = [features[it] for it in features.keys() - before if it in said]
        if made := await self._ours(features, request, attempt) or (named[0] if len(named) == 1 else None):
            return made
        raise failure or NotTaken(
            f"{name} answered, but its board does not show the feature. It said: {shorten(said, 300)}"
        )

    async def _landed(
        self, board: TextBoard, request: CreateFeature, attempt: Attempt, features: Mapping[str, Brief]
    ) -> Brief | None:
        """What an earlier try made. One that may still be running is given time to show."""
        while not (found := await self._ours(features, request, attempt)):
            if not (attempt.may_be_running and attempt.last_try and utc_now() < attempt.last_try + self._grace):
                break
            await asyncio.sleep(LOOK_INTERVAL_S)
            features = await board.fresh_features()
        return found

    async def _ours(self, features: Mapping[str, Brief], request: CreateFeature, attempt: Attempt) -> Brief | None:
        others = {it.feature for it in (await self._file.read()).by_key.values()}.union(attempt.not_ours)
        return next((it for it in _titled(features, request) if it.id not in others), None)

    async def _specs_of(self, feature: Brief) -> set[str]:
        return {it.spec for it in (await self._file.read()).by_key.values() if it.feature == feature.id and it.spec}

    async def _save(self, key: str, attempt: Attempt) -> None:
        async with self._file.edit() as stored:
            stored.by_key[key] = attempt.model_copy()


def _titled(features: Mapping[str, Brief], request: CreateFeature) -> list[Brief]:
    title = fold_title(request.title)
    return [feature for feature in features.values() if fold_title(feature.title) == title]


def _created(feature: Brief, *, created: bool) -> Created:
    return Created(feature=FeatureRef(id=feature.id, title=feature.title, state=feature.board_state), created=created)
