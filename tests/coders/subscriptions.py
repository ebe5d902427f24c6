"""The vendors' login servers, as each agent meets them when its stored token has expired.

A refresh token works once, as the vendors' do. The agents have these hosts built in, so a proxy stands in for them.
"""

import base64
import json
import select
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.sandboxes import write
from tests.support.servers import Answer

HOSTS = (
    "platform.claude.com",
    "api.anthropic.com",
    "oauth2.googleapis.com",
    "www.googleapis.com",
    "cloudcode-pa.googleapis.com",
)
FIRST = "made-up-refresh-token-0"


def jwt(**claims):
    parts = (base64.urlsafe_b64encode(json.dumps(it).encode()).decode().rstrip("=") for it in ({"alg": "none"}, claims))
    return ".".join([*parts, "x"])


IDENTITY = jwt(email="me@example.org", **{"https://api.openai.com/auth": {"chatgpt_account_id": "account"}})


class Subscription:
    """Stores an expired login in the agent's home, in place of its key."""

    def __init__(self, agent):
        self.agent, self.refreshes, self.access_token = agent, 0, None
        agent.server.answer = self._answer
        agent.env = {name: it for name, it in agent.env.items() if not name.endswith("_API_KEY")}
        self.file = getattr(self, f"_store_for_{agent.name}")()

    @property
    def refresh_token(self):
        return FIRST[:-1] + str(0 if self.agent.name == "gemini" else self.refreshes)  # Google's last.

    def _store_for_claude(self):
        login = {"accessToken": "sk-ant-oat01-expired", "refreshToken": FIRST, "expiresAt": 1000}
        login |= {"scopes": ["user:inference", "user:profile"], "subscriptionType": "max"}
        return write(self.agent.home / ".claude/.credentials.json", json.dumps({"claudeAiOauth": login}))

    def _store_for_codex(self):
        self.agent.env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = f"{self.agent.url}/oauth/token"
        tokens = {"id_token": IDENTITY, "access_token": jwt(exp=1000), "refresh_token": FIRST, "account_id": "account"}
        login = {"OPENAI_API_KEY": None, "tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"}
        return write(self.agent.home / ".codex/auth.json", json.dumps(login))

    def _store_for_gemini(self):
        self.agent.set_up(security={"auth": {"selectedType": "oauth-personal"}})
        del self.agent.env["GEMINI_API_KEY"], self.agent.env["GOOGLE_GEMINI_BASE_URL"]
        login = {"access_token": "expired", "refresh_token": FIRST, "token_type": "Bearer", "expiry_date": 1000}
        return write(self.agent.home / ".gemini/oauth_creds.json", json.dumps(login))

    def _answer(self, request):
        if request.path.endswith("/token"):
            return self._refresh(request.json() if request.body[:1] == b"{" else dict(parse_qsl(request.body.decode())))
        if request.headers.get("authorization", "").split()[-1:] != [self.access_token]:
            return self.agent.model.error("login")
        if request.path.endswith(("/tokeninfo", "/userinfo")):
            return Answer({"expires_in": 3600, "email": "me@example.org", "scope": "openid"})
        if request.path.endswith(":loadCodeAssist"):
            return Answer({"currentTier": {"id": "standard-tier"}, "cloudaicompanionProject": "project"})
        return self._code_assist(request) if "/v1internal:" in request.path else self.agent.model(request)

    def _refresh(self, given):
        if given.get("refresh_token") != self.refresh_token:
            return Answer({"error": "invalid_grant"}, 400)
        self.refreshes += 1
        self.access_token = jwt(exp=int(time.time()) + 3600, number=self.refreshes)
        tokens = {"access_token": self.access_token, "refresh_token": self.refresh_token, "id_token": IDENTITY}
        return Answer({**tokens, "expires_in": 3600, "token_type": "Bearer", "scope": "user:inference user:profile"})

    def _code_assist(self, request):
        """It is Gemini's API, in an envelope."""
        if "enerateContent" not in request.path:
            return Answer({})
        request.body = json.dumps(request.json()["request"]).encode()
        answer = self.agent.model(request)
        if isinstance(answer.body, bytes):
            answer.body = b'data: {"response": %s}\n\n' % answer.body.removeprefix(b"data: ").strip()
        else:
            answer.body = {"response": answer.body}
        return answer


@contextmanager
def proxy_to(url, folder):
    """Gives the variables that send a program's HTTPS to the plain server at `url`."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    names = "subjectAltName=" + ",".join(f"DNS:{it}" for it in HOSTS)
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", "-addext", names]
    subprocess.run([*make, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    class Tunnel(StreamRequestHandler):
        def handle(self):
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            with (
                suppress(OSError),
                context.wrap_socket(self.connection, server_side=True) as client,
                socket.create_connection(("127.0.0.1", urlsplit(url).port)) as server,
            ):
                while data := (ready := select.select([client, server], [], [])[0][0]).recv(2**16):
                    (server if ready is client else client).sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        address = f"http://127.0.0.1:{proxy.server_address[1]}"
        yield {"HTTPS_PROXY": address, "NO_PROXY": "127.0.0.1", "NODE_EXTRA_CA_CERTS": str(certificate)}
        proxy.shutdown()
