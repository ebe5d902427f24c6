"""One line per event, readable or JSON, in the log of the instance that it happened in."""

import json
import logging
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

from protoagent.basics.redaction import redact
from protoagent.basics.text import printable
from protoagent.instance.current import current_instance

MAX_LOG_BYTES = 10 * 1024 * 1024
_OUR_LOGGERS = ("protoagent", "protoagent_plugins")


class ReadableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(record.created))
        line = f"{when} {record.levelname:<7} {_area(record.name)}: {printable(redact(record.getMessage()))}"
        if record.exc_info:
            line += "\n" + printable(redact(self.formatException(record.exc_info)), keep="\n")
        return line


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        """Secrets are masked before encoding, which would disguise one that holds a quote or a backslash."""
        event = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "area": _area(record.name),
            "message": redact(record.getMessage()),
        }
        if record.exc_info:
            event["exception"] = redact(self.formatException(record.exc_info))
        return json.dumps(event)


def _area(logger: str) -> str:
    package, _, rest = logger.partition(".")
    return rest.partition(".")[0] if package.startswith("protoagent") and rest else package


class _Router(logging.Handler):
    def __init__(self, own_log: logging.Handler) -> None:
        super().__init__()
        self._own_log = own_log

    def emit(self, record: logging.LogRecord) -> None:
        instance = current_instance()
        handler = instance.log if instance else self._own_log
        if record.levelno >= handler.level:
            handler.handle(record)


class _LogFile(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A line that a full disk refuses is dropped. Python would write a traceback for each, to the same disk."""
        if not isinstance(sys.exception(), OSError):
            super().handleError(record)

    def close(self) -> None:
        with suppress(OSError):  # It tries those lines once more.
            super().close()


def route_logs(own_log: logging.Handler) -> None:
    """Send each of the process's lines to its instance's log, and those of no instance to `own_log`."""
    logging.captureWarnings(True)
    logging.basicConfig(level=logging.WARNING, handlers=[_Router(own_log)], force=True)
    # a2a-sdk logs a traceback for each refusal, and aiohttp one for each malformed request, raw headers included.
    for noisy in ("a2a", "aiohttp.server"):
        logging.getLogger(noisy).setLevel(logging.CRITICAL)


def open_log(path: Path | None = None) -> logging.Handler:
    """A log in `path`, whose older lines move to `path`.1, or on stderr."""
    handler: logging.Handler = (
        _LogFile(path, maxBytes=MAX_LOG_BYTES, backupCount=1, encoding="utf-8", errors="replace", delay=True)
        if path
        else logging.StreamHandler()
    )
    configure_log(handler, "info")
    return handler


def configure_log(handler: logging.Handler, level: str, *, as_json: bool = False) -> None:
    handler.setFormatter(JsonFormatter() if as_json else ReadableFormatter())
    handler.setLevel(level.upper())
    for logger in map(logging.getLogger, _OUR_LOGGERS):  # They pass whatever the most talkative instance wants.
        if handler.level < logger.getEffectiveLevel():
            logger.setLevel(handler.level)
