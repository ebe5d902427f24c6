"""git's own HTTP server, for the fakes of hosted forges."""

import base64
import os
import subprocess

import httpx

from tests.support.servers import Answer


def serve_git(request, root, token):
    """Answer a request for a bare repository under `root`. The token is the password, under any name."""
    url = httpx.URL(request.path)
    basic = request.headers.get("authorization", "").removeprefix("Basic ")
    if base64.b64decode(basic).decode().partition(":")[2] != token:
        return Answer(status=401, headers={"WWW-Authenticate": 'Basic realm="git"'})
    env = {
        "PATH": os.environ["PATH"],
        "GIT_PROJECT_ROOT": str(root),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": request.headers.get("git-protocol", ""),
        "REMOTE_USER": "bot",
        "REQUEST_METHOD": request.method,
        "PATH_INFO": url.path,
        "QUERY_STRING": url.query.decode(),
        "CONTENT_TYPE": request.headers.get("content-type", ""),
        "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", ""),
    }
    output = subprocess.run(["git", "http-backend"], input=request.body, env=env, capture_output=True, check=False)
    head, _, body = output.stdout.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return Answer(body, int(headers.pop("Status", "200")[:3]), headers)
