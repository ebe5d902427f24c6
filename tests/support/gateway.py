"""A scripted OpenAI-compatible gateway on loopback. It streams, and is as strict about messages and schemas as the
strictest hosted one.

gateway.script(calls("portfolio_rollup"), says("All is well."))
pm = daemons.pm(config=gateway.config)
"""

import json
import re
import threading
import uuid
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from tests.support.servers import Answer, Request

USAGE = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}


@dataclass
class Says:
    text: str = ""
    calls: list = field(default_factory=list)
    """Pairs of a tool's name and its arguments: a dict, or text to send as it is."""
    usage: dict | None = field(default_factory=USAGE.copy)
    finish: str = ""
    breaks_off: bool = False
    """The stream ends after its content, with no finish reason."""
    pause: threading.Event | None = None
    """The stream waits for this after its content."""
    thinks: list = field(default_factory=list)
    """Deltas that come before the content."""
    on_calls: dict = field(default_factory=dict)
    """More fields for each tool call."""

    def deltas(self):
        yield {"role": "assistant", "content": None}
        yield from self.thinks
        for piece in _pieces(self.text):
            yield {"content": piece}
        for index, (name, arguments) in enumerate(self.calls):
            opening = {"id": f"call_{uuid.uuid4().hex[:12]}", "type": "function", **self.on_calls}
            yield {"tool_calls": [{"index": index, **opening, "function": {"name": name, "arguments": ""}}]}
            for piece in _pieces(arguments if isinstance(arguments, str) else json.dumps(arguments)):
                yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def says(text, **options):
    return Says(text, **options)


def calls(tool, /, **arguments):
    return Says(calls=[(tool, arguments)])


def fails(status, message="It went wrong.", retry_after=0):
    headers = {} if retry_after is None else {"Retry-After": retry_after}
    return Answer({"error": {"message": message, "type": "error"}}, status, headers)


class Gateway:
    def __init__(self):
        self.url = None
        self.requests = []
        self.otherwise = says("Noted.")
        """The reply once the script has run out."""
        self.closing = threading.Event()
        self._script = deque()

    @property
    def config(self):
        return {"model": {"api_base": self.url, "name": "scripted"}}

    @property
    def bodies(self):
        return [request.json() for request in self.requests]

    def script(self, *replies):
        """Replace the script and forget past requests. A reply is a Says, an Answer, or a function from the body."""
        self._script = deque(replies)
        self.requests = []

    def offered(self, index=-1):
        return [tool["function"]["name"] for tool in self.requests[index].json().get("tools", [])]

    def results(self, index=-1):
        """The tool results that a request carried."""
        return [it["content"] for it in self.requests[index].json()["messages"] if it["role"] == "tool"]

    def reply_to(self, request):
        self.requests.append(request)
        if request.path.partition("?")[0] != "/v1/chat/completions":
            return fails(404, "No such route.")
        if problem := _problem(request.json()):
            return fails(400, problem)
        reply = self._script.popleft() if self._script else self.otherwise
        return reply(request.json()) if callable(reply) else reply


def _pieces(text):
    return [text[start : start + 7] for start in range(0, len(text), 7)]


def _problem(body):
    waiting = []
    for message in body["messages"]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                return "A tool message must answer a call of the message before it."
            waiting.remove(message["tool_call_id"])
        elif waiting:
            break
        else:
            waiting = [call["id"] for call in message.get("tool_calls", [])]
    if waiting:
        return "Every tool call must be followed by its result."
    if body.get("tools") == []:
        return "tools must not be empty."
    return "; ".join(problem for tool in body.get("tools", []) for problem in tool_problems(tool["function"]))


def tool_problems(function):
    """What OpenAI, Azure, Anthropic, Gemini or Vertex would refuse, by their docs and their users' reports."""
    if not re.fullmatch(r"[A-Za-z_][\w-]{0,63}", function["name"], re.ASCII):
        yield f"{function['name']}: invalid function name"
    if len(function["description"]) > 1024:
        yield f"{function['name']}: the description is too long"
    if function["parameters"].get("type") != "object" or "properties" not in function["parameters"]:
        yield f"{function['name']}: parameters must be an object with properties"
    yield from _schema_problems(function["parameters"], function["name"], nested=False)


def _schema_problems(schema, where, nested=True):
    kind, properties, choices = schema.get("type"), schema.get("properties", {}), schema.get("enum")
    unknown = schema.keys() - {"type", "description", "enum", "properties", "required", "items", "minimum", "maximum"}
    rules = {
        f"unknown names {sorted(unknown)}": unknown,
        "needs one type": kind not in ("string", "integer", "number", "boolean", "array", "object"),
        "properties should be non-empty for OBJECT type": nested and kind == "object" and not properties,
        "items is missing": kind == "array" and "items" not in schema,
        "enum is only allowed for STRING type": choices is not None and kind != "string",
        "enum cannot be empty": choices is not None and not (choices and all(choices)),
        "a required property is not defined": set(schema.get("required", ())) - properties.keys(),
        "invalid property name": not all(re.fullmatch(r"[A-Za-z_]\w{0,63}", name, re.ASCII) for name in properties),
    }
    yield from (f"{where}: {problem}" for problem, broken in rules.items() if broken)
    for name, inner in (properties | ({"items": schema["items"]} if "items" in schema else {})).items():
        yield from _schema_problems(inner, f"{where}.{name}")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = Request("POST", self.path, httpx.Headers(self.headers.items()), body)
        reply = self.server.gateway.reply_to(request)
        with suppress(ConnectionError):
            if isinstance(reply, Says):
                self.stream(reply, request.json())
            elif reply is not None:
                self.begin(reply.status, {"Content-Type": "application/json", **(reply.headers or {})})
                self.wfile.write(reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode())

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def stream(self, reply, body):
        self.begin(200, {"Content-Type": "text/event-stream"})
        self.wfile.write(b": keep-alive\n\n")
        for delta in reply.deltas():
            self.chunk([{"index": 0, "delta": delta, "finish_reason": None}])
        while reply.pause and not (reply.pause.wait(0.02) or self.server.gateway.closing.is_set()):
            pass
        if reply.breaks_off:
            return
        finish = reply.finish or ("tool_calls" if reply.calls else "stop")
        self.chunk([{"index": 0, "delta": {}, "finish_reason": finish}])
        if reply.usage and body.get("stream_options", {}).get("include_usage"):
            self.chunk([], reply.usage)
        self.wfile.write(b"data: [DONE]\n\n")

    def chunk(self, choices, usage=None):
        chunk = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "choices": choices, "usage": usage}
        self.wfile.write(f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode())

    def log_message(self, *_):
        pass


@contextmanager
def serve_gateway():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as listener:
        listener.gateway = gateway = Gateway()
        gateway.url = f"http://127.0.0.1:{listener.server_port}/v1"
        threading.Thread(target=listener.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield gateway
        finally:
            gateway.closing.set()
            listener.shutdown()
