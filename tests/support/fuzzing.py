"""Generated requests for every operation in a daemon's OpenAPI document, written straight to its socket."""

import http.client
import json
import socket
from collections import Counter
from urllib.parse import quote

from protoagent.a2a import methods, v03
from protoagent_plugins.review.payload import Payload
from tests.support.generated import Generator

SEGMENTS = ["%00", "%ff", "%ed%a0%80", "%2F", "..", "%2e%2e", "%", "%0a", "a/b", "a//b", "x" * 4000, "\xff", "%5C"]
QUERIES = ["%ff=%ff", "=", "&&", "limit=1&limit=x", "limit=%00", "since=%ed%a0%80", "since=\xff", "agent=\xff", "a[]=1"]
BODIES = [b"{", b"\xff\xfe", b"\xef\xbb\xbf{}", b"[" * 5000, b"NaN", b"1" * 5000, b'{"a":1e999}', b"\0", b" "]
HEADERS = [
    *("Accept", "Authorization", "Content-Type", "Content-Encoding", "Cookie", "Host", "Origin", "Range", "Expect"),
    *("If-None-Match", "If-Modified-Since", "If-Range", "Last-Event-ID", "A2A-Version", "A2A-Extensions", "Forwarded"),
    *("X-Forwarded-Host", "X-Forwarded-Proto", "X-Forwarded-Prefix", "X-Hub-Signature-256", "MCP-Protocol-Version"),
]
HEADER_VALUES = [
    *(b"", b"\xff\xfe", b"\xc2\xb2", b"*", b'"', b"[", b":99999", b"-1", b"9" * 5000, b"gzip", b"bytes=9-1", b";=;"),
    *(b"Bearer \xe9", b"text/event-stream", b"text/html", b"application/json; charset=odd", b"host=[;proto=\xff"),
]
# Named one by one, so that a new knob which publishes or looks something up is never generated.
PAYLOAD_KEYS = [
    *("root_path", "max_depth", "exclude_paths", "include_paths", "as_of", "eol_runtimes", "projects", "depth"),
    *("auto_select_threshold", "max_projects", "max_children", "max_cost_usd", "child_timeout_seconds"),
]
TEXT, ANY = {"type": "string"}, {}


def shape(*required, **properties):
    return {"type": "object", "properties": properties, "required": required}


def several(item):
    return {"type": "array", "items": item}


PUSH = shape("url", "taskId", url=TEXT, id=TEXT, taskId=TEXT, token=TEXT, authentication=shape(scheme=TEXT))
DISPATCH = shape("skill", "key", "title", "spec", skill=TEXT, key=TEXT, title=TEXT, spec=TEXT, priority=ANY)
PART = {"anyOf": [shape("text", text=TEXT, kind=ANY), shape("data", data=DISPATCH), shape(raw=TEXT, data=ANY)]}
MESSAGE = shape(
    "role", "messageId", "parts", role=TEXT, messageId=TEXT, parts=several(PART), contextId=TEXT, metadata=ANY
)
A2A_PARAMS = shape(
    *("message", "id"),
    **PUSH["properties"],
    **dict.fromkeys(["contextId", "pageToken", "status", "statusTimestampAfter", "tenant"], TEXT),
    pageSize={"type": "integer"},
    historyLength={"type": "integer"},
    message=MESSAGE,
    pushNotificationConfig=PUSH,
    configuration=shape(historyLength={"type": "integer"}, acceptedOutputModes=ANY, taskPushNotificationConfig=PUSH),
)
CONSOLE_QUERY = [{"name": it, "in": "query", "schema": TEXT} for it in ("board", "id", "kind", "lane", "needs", "q")]
MCP_METHODS = ["initialize", "ping", "tools/list", "tools/call", "tools/call", "notifications/initialized", "odd"]


class Fuzzer:
    def __init__(self, daemon, random, confined):
        self.daemon, self.random = daemon, random
        self.statuses = Counter()
        self.accepted = set()
        """The operations that answered 200 at least once."""
        self.faults = []
        document = daemon.ok("GET", "/openapi.json")
        self.operations = {
            (method.upper(), path): it for path, item in document["paths"].items() for method, it in item.items()
        }
        payload = Payload.model_json_schema()
        self._payload = shape(**{key: payload["properties"][key] for key in PAYLOAD_KEYS})
        self.values = Generator(random, confined, payload["$defs"] | document["components"]["schemas"])

    def try_once(self, method, path):
        self.values.oddness = self.random.choice([0, 0.03, 0.1, 0.3])
        operation, headers = self.operations[method, path], self._headers()
        target = self._target(
            path, operation.get("parameters", []) + (CONSOLE_QUERY if path == "/console/{name}" else [])
        )
        body = self._body(path, operation, headers)
        try:
            status, answer = self._send(method, target, headers, body)
        except (OSError, http.client.HTTPException) as error:
            status, answer = None, repr(error)
        self.statuses[status] += 1
        if status == 200:
            self.accepted.add((method, path))
        if status in (None, 500):
            self.faults.append(f"{method} {target[:300]!a} {str(headers)[-250:]} {body[:500]} gave {status}: {answer}")

    def payload(self):
        """A review's knobs. The caller adds the repository."""
        knobs = self.values.value(self._payload)
        return knobs if isinstance(knobs, dict) else {}

    def _headers(self):
        headers = {
            "Host": f"127.0.0.1:{self.daemon.port}".encode(),
            "Authorization": f"Bearer {self.daemon.token}".encode(),
            "Content-Type": b"application/json",
            "Accept": b"application/json",
        }
        while self.random.random() < self.values.oddness * 2:
            headers[self.random.choice(HEADERS)] = self.random.choice(HEADER_VALUES)
        return headers

    def _target(self, path, parameters):
        target, query = path, []
        for parameter in parameters:
            name = parameter["name"]
            if parameter["in"] == "path":
                collection = path.partition(f"/{{{name}}}")[0].rpartition("/")[2]
                segment = _escaped(self.values.value(TEXT, f"/{collection}"))
                odd = self.random.random() < self.values.oddness * 2
                target = target.replace(f"{{{name}}}", self.random.choice(SEGMENTS) if odd else segment)
            elif self.random.random() < 0.5:
                query.append(f"{name}={_escaped(self.values.value(parameter['schema'], name))}")
        if self.random.random() < self.values.oddness * 2:
            query.append(self.random.choice(QUERIES))
        return target + "?" * bool(query) + "&".join(query)

    def _body(self, path, operation, headers):
        if self.random.random() < 0.04:
            return self.random.choice(BODIES)
        if "requestBody" not in operation:
            return b""
        if path.startswith("/a2a"):
            binding, headers["A2A-Version"] = self.random.choice([(methods, b"1.0"), (v03, b"0.3")])
            sends = [name for name in binding.METHODS if "message" in name.lower()]
            value = self._rpc([*binding.METHODS, *sends * 3], self.values.value(A2A_PARAMS))
        elif path.startswith("/mcp"):
            headers["Accept"] = b"application/json, text/event-stream"
            params = shape("name", "arguments", name=TEXT, arguments=shape(), cursor=ANY, _meta=ANY)
            value = self._rpc(MCP_METHODS, self.values.value(params))
        else:
            value = self.values.value(operation["requestBody"]["content"]["application/json"]["schema"])
        return json.dumps(value).encode()

    def _rpc(self, names, params):
        call = {"jsonrpc": "2.0", "id": 1, "method": self.random.choice(names), "params": params}
        if self.random.random() < self.values.oddness * 2:
            call[self.random.choice(list(call))] = self.values.odd()
        return call

    def _send(self, method, target, headers, body):
        lines = [f"{method} {target} HTTP/1.1".encode("latin-1"), b"Content-Length: %d" % len(body)]
        lines += [name.encode() + b": " + value for name, value in headers.items()]
        with socket.create_connection(("127.0.0.1", self.daemon.port), timeout=90) as connection:
            connection.sendall(b"\r\n".join([*lines, b"", body]))
            with http.client.HTTPResponse(connection, method=method) as response:
                response.begin()
                endless = method == "GET" and "event-stream" in response.getheader("Content-Type", "")
                return response.status, b"" if endless else response.read()[:200]


def _escaped(value):
    text = value if isinstance(value, str) else json.dumps(value)
    return quote(text[:600], safe="", errors="surrogatepass")
