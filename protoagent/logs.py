"""One readable line per event, on stderr."""

import logging
import time

from protoagent.redaction import redact
from protoagent.text import printable


class ReadableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(record.created))
        line = f"{when} {record.levelname:<7} {_area(record.name)}: {printable(redact(record.getMessage()))}"
        if record.exc_info:
            line += "\n" + printable(redact(self.formatException(record.exc_info)), keep="\n")
        return line


def _area(logger: str) -> str:
    package, _, rest = logger.partition(".")
    return rest.partition(".")[0] if package.startswith("protoagent") and rest else package


def configure_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(ReadableFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for ours in ("protoagent", "protoagent_plugins"):
        logging.getLogger(ours).setLevel(level.upper())
    # a2a-sdk logs a traceback for each refusal, and aiohttp one for each malformed request, raw headers included.
    for noisy in ("a2a", "aiohttp.server"):
        logging.getLogger(noisy).setLevel(logging.CRITICAL)
