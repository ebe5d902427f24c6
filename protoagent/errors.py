"""Errors that are meant for a person: one sentence with the cause and the mend, and a stable code."""


class ProtoagentError(Exception):
    status = 500
    code = "error"

    def __init__(self, detail: str, *, code: str | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        if code:
            self.code = code


class BadInput(ProtoagentError):
    status = 400
    code = "bad_input"


class ConfigError(BadInput):
    code = "bad_config"


class Forbidden(ProtoagentError):
    status = 403
    code = "forbidden"


class NotFound(ProtoagentError):
    status = 404
    code = "not_found"


class Conflict(ProtoagentError):
    """The request is sound, but the present state does not allow it."""

    status = 409
    code = "conflict"


class StorageError(ProtoagentError):
    status = 503
    code = "storage_failed"


class PeerError(ProtoagentError):
    """Another server could not be reached, refused, or answered nonsense."""

    status = 502
    code = "peer_failed"

    def __init__(self, detail: str, *, code: str | None = None, peer_status: int | None = None) -> None:
        super().__init__(detail, code=code)
        self.peer_status = peer_status
