"""Errors that are meant for a person: one sentence with the cause and the mend, and a stable code."""

import errno
import logging

log = logging.getLogger(__name__)

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


class ProtoagentError(Exception):
    """The base of errors that a person reads: `detail` gives the cause and the mend, and `code` is a stable word."""

    status = 500
    code = "error"

    def __init__(self, detail: str, *, code: str | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        if code:
            self.code = code


class BadInput(ProtoagentError):
    """What was asked for is malformed or not allowed (400)."""

    status = 400
    code = "bad_input"


class ConfigError(BadInput):
    """A mistake in the config, which stops the instance's start."""

    code = "bad_config"


class Forbidden(ProtoagentError):
    status = 403
    code = "forbidden"


class NotFound(ProtoagentError):
    """The request names something that does not exist (404)."""

    status = 404
    code = "not_found"


class Conflict(ProtoagentError):
    """The request is sound, but the present state does not allow it."""

    status = 409
    code = "conflict"


class StorageError(ProtoagentError):
    """Stored state cannot be read or written (503)."""

    status = 503
    code = "storage_failed"


class PeerError(ProtoagentError):
    """Another server could not be reached, refused, or answered nonsense."""

    status = 502
    code = "peer_failed"

    def __init__(self, detail: str, *, code: str | None = None, peer_status: int | None = None) -> None:
        super().__init__(detail, code=code)
        self.peer_status = peer_status


class OwnFault(ProtoagentError):
    """A bug of the daemon's, whose details are in its log (500)."""

    code = "internal_error"


def explained(error: BaseException, what: str) -> ProtoagentError:
    """What to tell a person about a failure of `what`. Any write can meet a full disk. A bug is logged."""
    if isinstance(error, ProtoagentError):
        return error
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return StorageError(f"{error.filename or 'A file'} could not be written: {error.strerror}.")
    log.error("%s failed", what, exc_info=error)
    return OwnFault("The daemon hit a fault of its own; its log has the details.")
