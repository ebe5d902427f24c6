"""All that a model can do in a review: read one project's tracked files, and report what it can quote."""

import re
from collections.abc import Awaitable, Callable, Iterable
from typing import Annotated

from pydantic import Field

from protoagent.sdk import (
    ANY_CASE,
    FILLED,
    Arguments,
    BadInput,
    Model,
    Text,
    Tool,
    Word,
    shorten,
)

from ...estate.layout import is_under
from ...findings import Finding, Severity
from .notes import line_mark

MAX_FINDINGS = 25
MAX_ROWS = 200
MAX_MATCHES = 50
MIN_QUOTE = 8
SEARCH_BATCH = 200

Read = Callable[[Iterable[str]], Awaitable[dict[str, str]]]

_HOLDS_SECRETS = re.compile(
    r"(^|/)(\.env(?!\.(example|sample|template)$)(\.[^/]*)?|\.(npmrc|netrc|pypirc)|id_(rsa|ecdsa|ed25519)|credentials|"
    r"[^/]*\.(env|pem|key|p12|pfx|jks|tfstate))$",
    re.IGNORECASE,
)


class Listing(Arguments):
    folder: Word = Field("", description="Default: the whole project.")
    skip: int = Field(0, ge=0)


class Reading(Arguments):
    path: Word
    line: int = Field(1, ge=1, description="The first line wanted.")


class Searching(Arguments):
    text: Annotated[Word, FILLED] = Field(description="Plain text, in any letter case.")


class Report(Arguments):
    path: Word
    line: int = Field(ge=1)
    quote: Text = Field(
        max_length=2000, description="The text that starts on that line, exactly, without line numbers."
    )
    title: Annotated[Word, FILLED] = Field(description="One line, fit to be the title of an issue.")
    severity: Annotated[Severity, ANY_CASE] = "low"
    detail: Text = ""
    recommendation: Text = ""


class Rows(Model):
    rows: list[str]
    more: bool


class Kept(Model):
    id: str


class ReviewTools:
    """Paths are looked up among the commit's files and never on a disk, so none can lead out of the project."""

    def __init__(self, lens: str, folder: str, paths: Iterable[str], read: Read) -> None:
        self.findings: dict[str, Finding] = {}
        self.opened: set[str] = set()
        self.dropped = 0
        self._lens, self._folder, self._read = lens, folder, read
        self.paths = dict.fromkeys(sorted(it for it in paths if is_under(it, folder) and not _HOLDS_SECRETS.search(it)))

    def all(self) -> list[Tool]:
        return [
            Tool.of(it, read_only=True) for it in (self.list_files, self.read_file, self.search, self.report_finding)
        ]

    async def list_files(self, args: Listing) -> Rows:
        """List the project's files."""
        folder = "" if args.folder == "." else args.folder.removeprefix("./").strip("/")
        wanted = (folder, f"{self._folder}/{folder}".strip("/"))
        paths = [it for it in self.paths if any(is_under(it, prefix) for prefix in wanted)][args.skip :]
        return Rows(rows=paths[:MAX_ROWS], more=len(paths) > MAX_ROWS)

    async def read_file(self, args: Reading) -> Rows:
        """Read up to 200 numbered lines of a file."""
        path, lines = await self._open(args.path)
        self.opened.add(path)
        shown = enumerate(lines[args.line - 1 : args.line - 1 + MAX_ROWS], args.line)
        return Rows(rows=[f"{n}: {shorten(it, 400)}" for n, it in shown], more=len(lines) >= args.line + MAX_ROWS)

    async def search(self, args: Searching) -> Rows:
        """Find the lines of the project that hold a text."""
        paths, rows, wanted = list(self.paths), [], args.text.lower()
        for start in range(0, len(paths), SEARCH_BATCH):
            for path, text in sorted((await self._read(paths[start : start + SEARCH_BATCH])).items()):
                lines = enumerate(text.split("\n"), 1) if wanted in text.lower() else ()
                rows += [f"{path}:{n}: {shorten(it.strip(), 200)}" for n, it in lines if wanted in it.lower()]
            if len(rows) > MAX_MATCHES:
                break
        return Rows(rows=rows[:MAX_MATCHES], more=len(rows) > MAX_MATCHES)

    async def report_finding(self, args: Report) -> Kept:
        """Report one problem. It is dropped unless `quote` is really at `path` and `line`."""
        try:
            finding = await self._verified(args)
        except BadInput as error:
            self.dropped += 1
            raise BadInput(f"Dropped: {error.detail}") from None
        return Kept(id=self.findings.setdefault(finding.id, finding).id)

    async def _verified(self, args: Report) -> Finding:
        path, lines = await self._open(args.path)
        quote = " ".join(args.quote.split())
        if len(quote) < MIN_QUOTE:
            raise BadInput(f"A quote needs at least {MIN_QUOTE} characters.")
        if not quote_is_at(args.quote, lines, args.line):
            raise BadInput(f"That quote does not start at {path}:{args.line}.")
        if len(self.findings) >= MAX_FINDINGS:
            raise BadInput(f"The limit is {MAX_FINDINGS} findings.")
        return Finding(
            id=f"model:{self._lens}:{path}:{line_mark(lines[args.line - 1])}",
            # A real quote shows where, and not that the model is right. So it cannot fail a project.
            severity="medium" if args.severity == "high" else args.severity,
            title=args.title,
            evidence=f"{path}:{args.line}",
            detail=args.detail,
            recommendation=args.recommendation,
            by_model=True,
        )

    async def _open(self, given: str) -> tuple[str, list[str]]:
        name = given.removeprefix("./")
        path = next((it for it in (name, f"{self._folder}/{name}") if it in self.paths), None)
        if path is None:
            raise BadInput(f"{shorten(given, 200)} is not one of this project's files; see list_files.")
        text = (await self._read([path])).get(path)
        if text is None:
            raise BadInput(f"{path} is too large, or is not text.")
        return path, text.split("\n")


def quote_is_at(quote: str, lines: list[str], line: int) -> bool:
    """It must start on that very line. Only the amount of white space may differ."""
    span = lines[line - 1 : line + quote.strip().count("\n")]
    place = " ".join(" ".join(span).split()).find(" ".join(quote.split()))
    return bool(span) and 0 <= place < len(" ".join(span[0].split()))
