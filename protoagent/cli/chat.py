"""`protoagent chat`. The model's words go to stdout, and everything about the turn to stderr."""

import json
import shlex
import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

import httpx
import typer

from protoagent.basics.errors import BadInput, PeerError, ProtoagentError
from protoagent.basics.text import one_line, printable, shorten
from protoagent.instance.client import Client, TokenOption, UrlOption, read_events


def chat(
    words: Annotated[list[str] | None, typer.Argument(metavar="[MESSAGE]", help="Send this, and exit.")] = None,
    context: Annotated[str, typer.Option(help="The id of the conversation to go on with.")] = "",
    turn: Annotated[str, typer.Option(help="The id of an unfinished turn to resume; send its message again.")] = "",
    url: UrlOption = None,
    token: TokenOption = None,
) -> None:
    """With no message, each line of input is one, until Ctrl-D."""
    session = _Session(Client(url, token), context.strip() or turn.strip() or _new_id(), turn.strip())
    try:
        if words:
            session.send(" ".join(words))
        else:
            _converse(session)
    finally:
        session.say_how_to_go_on()


class _Session:
    def __init__(self, client: Client, context_id: str, turn_id: str) -> None:
        self._client = client
        self._context_id = context_id
        self._turn_id = turn_id
        self._unfinished = ""
        """The message of a turn that did not end. Sending it again resumes that turn."""
        self._started = False
        self._in_line = False

    def send(self, text: str) -> None:
        if not self._turn_id or self._unfinished not in ("", text):
            self._turn_id = _new_id()
        self._unfinished = text
        body = {"text": text, "context_id": self._context_id, "turn_id": self._turn_id}
        try:
            for event in _events(self._client, body):
                self._started = True
                self._show(event)
                if event["type"] == "done":
                    self._turn_id = self._unfinished = ""
                    if event["stop"] != "answered":
                        raise PeerError(f"The answer is not complete ({event['stop']}); ask the agent to go on.")
                    return
        finally:
            self._end_line()
        raise PeerError(f"{self._client.url} stopped in mid-turn; start it again, and resume the turn.")

    def say_how_to_go_on(self) -> None:
        if self._started:
            flags = shlex.join(["--context", self._context_id, *(["--turn", self._turn_id] if self._turn_id else [])])
            _aside(f"To resume, send the same message with {flags}" if self._turn_id else f"To go on, pass {flags}")

    def _show(self, event: Any) -> None:
        kind = event["type"]
        if kind == "text":
            print(printable(event["text"].replace("\r", ""), keep="\n\t"), end="", flush=True)
            self._in_line = not event["text"].endswith("\n")
            return
        self._end_line()
        if kind == "tool_call":
            _aside(shorten(f"-> {event['name']} {event['arguments']}", 240))
        elif kind == "tool_result":
            _aside(shorten(f"<- {event['text']}", 240))
        elif kind == "retry":
            _aside(f"{event['detail']} Trying again in {event['wait_s']:.1f} s.")
        elif kind == "done":
            _aside(_spent(**event["usage"]))
        elif kind == "error":
            raise PeerError(event["detail"], code=event["code"])

    def _end_line(self) -> None:
        if self._in_line:
            print(flush=True)
        self._in_line = False


def _converse(session: _Session) -> None:
    """A person can try again after an error. A script stops at its first."""
    interactive = sys.stdin.isatty()
    if interactive:
        with suppress(ImportError):
            import readline  # noqa: F401  Importing it gives input() editing and history.
    while True:
        try:
            if text := input("> " if interactive else "").removeprefix("\ufeff").strip():
                session.send(text)
        except EOFError:
            return
        except UnicodeDecodeError:
            raise BadInput("The input is not valid text; save it as UTF-8.") from None
        except ProtoagentError as error:
            if not interactive or error.code == "no_model":
                raise
            print(printable(error.detail), file=sys.stderr)


def _events(client: Client, body: dict[str, str]) -> Iterator[Any]:
    """A broken stream just ends: the caller notices that `done` never came."""
    client.request("GET", "/healthz")  # For its error, which says what is wrong with the URL.
    data = json.dumps(body).encode()
    with suppress(httpx.TransportError), client.http.stream("POST", f"{client.url}/api/chat", content=data) as answer:
        if not answer.is_success:
            with suppress(ValueError, KeyError, TypeError):
                refusal = json.loads(answer.read())
                raise PeerError(str(refusal["detail"]), code=refusal["code"])
            raise PeerError(f"{client.url} answered {answer.status_code}, but not as a daemon would; check --url.")
        yield from read_events(answer)


def _spent(input_tokens: int | None, output_tokens: int | None, cost_usd: float | None) -> str:
    tokens = "tokens unknown" if input_tokens is None else f"{input_tokens} tokens in, {output_tokens} out"
    return f"({tokens}, {'cost unknown' if cost_usd is None else f'${cost_usd:.4f}'})"


def _aside(line: str) -> None:
    print(one_line(line), file=sys.stderr, flush=True)


def _new_id() -> str:
    return uuid.uuid4().hex[:16]
