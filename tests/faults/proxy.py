"""What stands between the PM and one team, and mistreats the next request when it is told to."""

import json
import time
import uuid
from collections import deque
from contextlib import suppress
from dataclasses import replace

from tests.faults.record import Acknowledged
from tests.support.servers import forward

WAYS = ("drop request", "drop reply", "repeat request", "repeat reply")
KINDS = [f"{way} ({channel})" for channel in ("dispatch", "read") for way in WAYS]


class Proxy:
    def __init__(self, team, record, keys=True):
        self._team, self._record, self._keys = team, record, keys
        self._armed = {"dispatch": deque(), "read": deque()}
        self._replies = {}
        """The last reply to each question, for a proxy that answers from its cache."""

    def arm(self, kind):
        """A fault counts only when a request meets it."""
        way, channel = kind.rstrip(")").split(" (")
        if way not in self._armed[channel]:
            self._armed[channel].append(way)

    def disarm(self):
        for ways in self._armed.values():
            ways.clear()

    def answer(self, request):
        channel = "dispatch" if request.method == "POST" else "read"
        question = request.path.partition("&wait")[0]
        if channel == "dispatch":  # A hold is mistreated too, but no cache would answer one.
            question = _work(request.json())["title"] if _sends_work(request) else uuid.uuid4()
        way = self._take(channel, question) if self._team.url else None
        if way:
            self._record.fault(f"{way} ({channel})", self._team.name)
        if way == "drop request":
            return None
        if way == "repeat reply":
            return self._replies[question]
        reply = self._forward(request)
        if reply and reply.status == 200:
            self._replies[question] = reply
        if way == "repeat request":
            time.sleep(0.2)
            return self._forward(request)
        return None if way == "drop reply" else reply

    def _take(self, channel, question):
        for way in list(self._armed[channel]):
            if way != "repeat reply" or question in self._replies:
                with suppress(ValueError):  # Another request took it.
                    self._armed[channel].remove(way)
                    return way
        return None

    def _forward(self, request):
        if _sends_work(request) and not self._keys:
            message = request.json()
            _work(message)["key"] = str(uuid.uuid4())
            request = replace(request, body=json.dumps(message).encode())
        reply = forward(request, url) if (url := self._team.url) else None
        if reply and reply.status == 500:
            self._record.server_errors.append(f"{self._team.name} {request.path}")
        if reply and _sends_work(request) and reply.status == 200 and "result" in (body := json.loads(reply.body)):
            parts = body["result"]["task"]["artifacts"][0]["parts"]
            feature = next(part["data"]["feature"] for part in parts if "data" in part)
            self._record.acknowledged.add(Acknowledged(self._team.name, feature["id"], feature["title"]))
        return reply


def _sends_work(request):
    return request.method == "POST" and request.path.endswith("/a2a")


def _work(message):
    return next(part["data"] for part in message["params"]["message"]["parts"] if "data" in part)
