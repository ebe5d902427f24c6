"""The webhook. It only ends the wait between two polls: nothing in a call's body is believed, or even read."""

import hmac

from aiohttp import web

from protoagent.sdk import ProtoagentError, Signal, listen, respond


class Refused(ProtoagentError):
    status = 403


class News:
    def __init__(self, secret: str, poll_interval_s: float) -> None:
        self._secret = secret
        self.poll_interval_s = poll_interval_s
        self._calls = 0
        self._called = Signal()

    async def wait(self, seen: int) -> int:
        """Wait for the next poll, or for a webhook call after the first `seen`. Returns the new `seen`."""
        with listen(self._called) as wakeup:
            if self._calls == seen:
                await wakeup.wait(self.poll_interval_s)
        return self._calls

    async def webhook(self, request: web.Request) -> web.Response:
        if not self._secret:
            raise Refused("The webhook is off; set forges.webhook_secret, here and on the forge.", code="no_webhook")
        expected = hmac.new(self._secret.encode(), await request.read(), "sha256").hexdigest()
        given = request.headers.get("X-Hub-Signature-256") or request.headers.get("X-Gitea-Signature", "")
        given = given.lower().removeprefix("sha256=")
        if "X-Gitlab-Token" in request.headers:  # GitLab signs nothing, and sends the secret itself.
            given, expected = request.headers["X-Gitlab-Token"], self._secret
        if not hmac.compare_digest(given.encode(errors="replace"), expected.encode(errors="replace")):
            raise Refused("The signature is wrong or missing; sign with forges.webhook_secret.", code="bad_signature")
        self._calls += 1
        self._called.notify()
        return respond({"ok": True})
