"""Loopback HTTP servers whose every answer a test scripts."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

_http = httpx.Client(timeout=150, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0))


@dataclass
class Request:
    method: str
    path: str
    """With its query."""
    headers: httpx.Headers
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Answer:
    body: object = b""
    """Bytes are sent as they are; anything else as JSON."""
    status: int = 200
    headers: dict | None = None


class Server:
    def __init__(self, answer):
        self.answer = answer
        """From a Request to an Answer, or to None to drop the connection. A test may replace it at any time."""
        self.requests = []
        self.closing = threading.Event()
        """An answer that must hang waits on this."""
        self.url = None


def forward(request, url):
    """Pass a request on to `url`, as a proxy would."""
    headers = {name: value for name, value in request.headers.items() if name not in ("host", "content-length")}
    try:
        response = _http.request(request.method, url + request.path, content=request.body, headers=headers)
    except httpx.TransportError:
        return None
    return Answer(response.content, response.status_code, {"Content-Type": response.headers.get("content-type", "")})


@contextmanager
def serve(answer):
    server = Server(answer)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def respond(self):
            self.close_connection = True
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Request(self.command, self.path, httpx.Headers(self.headers.items()), body)
            server.requests.append(request)
            if (reply := server.answer(request)) is None:
                return
            data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            headers = {"Content-Type": "application/json", "Content-Length": len(data), **(reply.headers or {})}
            with suppress(ConnectionError):
                self.send_response(reply.status)
                for name, value in headers.items():
                    self.send_header(name, str(value))
                self.send_header("Connection", "close")
                self.end_headers()
                self.wfile.write(data)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

        def log_message(self, *_):
            pass

    class Listener(ThreadingHTTPServer):
        request_queue_size = 256

    with Listener(("127.0.0.1", 0), Handler) as listener:
        server.url = f"http://127.0.0.1:{listener.server_port}"
        threading.Thread(target=listener.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            listener.shutdown()
