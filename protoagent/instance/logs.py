"""One line per event, on stderr: readable, or JSON."""

import json
import logging
import time
from datetime import UTC, datetime

from protoagent.basics.redaction import redact
from protoagent.basics.text import printable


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


def configure_logging(level: str, *, as_json: bool = False) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if as_json else ReadableFormatter())
    logging.captureWarnings(True)
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for ours in ("protoagent", "protoagent_plugins"):
        logging.getLogger(ours).setLevel(level.upper())
    # a2a-sdk logs a traceback for each refusal, and aiohttp one for each malformed request, raw headers included.
    for noisy in ("a2a", "aiohttp.server"):
        logging.getLogger(noisy).setLevel(logging.CRITICAL)
