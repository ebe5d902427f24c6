"""Each task's webhooks, stored beside it."""

import sqlite3
from dataclasses import dataclass

from a2a.server.context import ServerCallContext
from a2a.server.tasks import PushNotificationConfigStore
from a2a.server.tasks.push_notification_config_store import normalize_push_notification_config
from a2a.types import a2a_pb2 as pb
from a2a.utils.errors import InvalidParamsError

from protoagent.a2a.screening import Screen
from protoagent.a2a.task_store import RUNNING
from protoagent.basics.errors import BadInput
from protoagent.storage.database import Database

MAX_CONFIGS = 10
MAX_HEADER_LENGTH = 4096

Config = pb.TaskPushNotificationConfig


@dataclass(frozen=True)
class Webhook:
    config: Config
    version: str
    """The A2A version that registered it, and in which it is notified."""


class PushConfigs(PushNotificationConfigStore):
    """Callers get configs back without their token and credentials."""

    def __init__(self, database: Database, screen: Screen) -> None:
        self._database = database
        self._screen = screen
        self._watched: set[str] = set()
        """The tasks that have a webhook. Others' events cost no query."""

    async def load(self) -> None:
        await self._database.execute("DELETE FROM push_configs WHERE task_id NOT IN (SELECT id FROM tasks)")
        self._watched = await self._database.run(_watched)

    async def webhooks(self, task_id: str) -> list[Webhook]:
        if task_id not in self._watched:
            return []
        query = "SELECT config, version FROM push_configs WHERE task_id = ? ORDER BY rowid"
        return [Webhook(Config.FromString(it), version) for it, version in await self._database.execute(query, task_id)]

    async def unsent_ends(self) -> list[tuple[pb.Task, str]]:
        """Each task that has ended, with the id of each webhook that is still to be told so."""
        rows = await self._database.execute(
            "SELECT task, push_configs.id FROM push_configs JOIN tasks ON tasks.id = task_id "
            f"WHERE awaits_end AND NOT {RUNNING}"
        )
        return [(pb.Task.FromString(task), config_id) for task, config_id in rows]

    async def note_end_sent(self, task_id: str, config_id: str) -> None:
        query = "UPDATE push_configs SET awaits_end = 0 WHERE task_id = ? AND id = ?"
        await self._database.execute(query, task_id, config_id)

    async def set_info(self, task_id: str, notification_config: Config, context: ServerCallContext) -> Config:
        config = normalize_push_notification_config(task_id, notification_config)
        await self._check(config)
        row = (task_id, config.id, context.state.get("version", "1.0"), config.SerializeToString())

        def write(connection: sqlite3.Connection) -> None:
            others = connection.execute("SELECT count(*) FROM push_configs WHERE task_id = ? AND id != ?", row[:2])
            if others.fetchone()[0] >= MAX_CONFIGS:
                raise InvalidParamsError(f"A task has at most {MAX_CONFIGS} push configs; delete one first.")
            ended = f"EXISTS (SELECT 1 FROM tasks WHERE id = ?1 AND NOT {RUNNING})"
            connection.execute(f"REPLACE INTO push_configs VALUES (?1, ?2, ?3, ?4, NOT {ended})", row)
            self._watched = _watched(connection)  # Under the database's lock, so that no newer set is replaced.
            self._keep_private()

        await self._database.run(write)
        return _without_secrets(config)

    async def get_info(self, task_id: str, context: ServerCallContext) -> list[Config]:
        return [_without_secrets(it.config) for it in await self.webhooks(task_id)]

    async def delete_info(self, task_id: str, context: ServerCallContext, config_id: str | None = None) -> None:
        query = "DELETE FROM push_configs WHERE task_id = ? AND id = coalesce(?, id)"
        await self._database.execute(query, task_id, config_id)

    async def _check(self, config: Config) -> None:
        texts = (config.id, config.token, config.authentication.scheme, config.authentication.credentials)
        if not all(it.isascii() and it.isprintable() and len(it) <= MAX_HEADER_LENGTH for it in texts):
            raise InvalidParamsError(
                f"A push config's id, token and credentials must be at most {MAX_HEADER_LENGTH} printable ASCII bytes."
            )
        try:
            await self._screen.check(config.url)
        except BadInput as error:
            raise InvalidParamsError(error.detail, data={"code": error.code}) from None

    def _keep_private(self) -> None:
        for file in self._database.path.parent.glob(f"{self._database.path.name}*"):
            file.chmod(0o600)


def _watched(connection: sqlite3.Connection) -> set[str]:
    return {task_id for (task_id,) in connection.execute("SELECT task_id FROM push_configs")}


def _without_secrets(config: Config) -> Config:
    config.ClearField("token")
    if config.HasField("authentication"):
        config.authentication.ClearField("credentials")
    return config
