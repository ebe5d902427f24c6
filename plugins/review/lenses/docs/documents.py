"""Which files are docs, and their code blocks, prose, links and anchors, each with its line."""

import html
import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

MARKDOWN = (".md", ".markdown", ".mdx")
PROSE = (*MARKDOWN, ".rst", ".adoc", ".asciidoc")

_NAMED = re.compile(r"(readme|contributing|install|usage|getting[_-]started)[^/]*$|(agents|claude)\.md$", re.IGNORECASE)
_HISTORICAL = re.compile(
    r"(^|/)(change(log|s)|history|news|release[-_]?notes|releases|upgrad\w+|migrat\w+|adrs?|decisions|rfcs?|proposals"
    r"|plans|blog|archived?|versioned_docs|testdata|fixtures|__fixtures__|archetype-resources)(\.\w+$|/)"
    r"|\{\{",
    re.IGNORECASE,
)
_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
_HTML_LINK = re.compile(r"""<(?:a|img)\b[^<>]*?\s(?:href|src)\s*=\s*["']([^"'<>]+)["']""", re.IGNORECASE)
_DECLARED_ANCHOR = re.compile(r"""\b(?:id|name)\s*=\s*["']?([^"'<>\s]+)|\{:? ?#([\w-]+)""", re.IGNORECASE)


@dataclass(frozen=True)
class Code:
    line: int
    text: str
    language: str
    lead: str
    """The prose that introduces a block, or that surrounds a span."""
    inline: bool = False


@dataclass
class Document:
    path: str
    text: str
    code: list[Code] = field(default_factory=list)
    prose: list[tuple[int, str]] = field(default_factory=list)
    links: list[tuple[int, str]] = field(default_factory=list)
    anchors: set[str] = field(default_factory=set)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)


def is_prose(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return name.endswith(PROSE) or bool(_NAMED.match(name) and name.endswith(".txt")) or name == "readme"


def is_document(relative: str) -> bool:
    """Changelogs, decisions and plans describe another time, and templates another project, so they are not."""
    name = posixpath.basename(relative)
    named = _NAMED.match(name) and (is_prose(name) or (name.isupper() and "." not in name))
    in_docs = relative.lower().startswith(("docs/", "doc/")) and is_prose(name)
    return bool(named or in_docs) and not _HISTORICAL.search(relative)


def is_guide(path: str) -> bool:
    """A README and its like speak of this project. Other pages are often tutorials, about the reader's own."""
    return _NAMED.match(posixpath.basename(path)) is not None and not re.search(r"(^|/)docs?/", path, re.IGNORECASE)


def parse(path: str, text: str) -> Document:
    document = Document(path, text)
    markdown = path.lower().endswith(MARKDOWN)
    source = _FRONT_MATTER.sub(_blank, text) if markdown else _as_markdown(text)
    lines, lead, heading, slugs = source.split("\n"), "", "", Counter[str]()
    tokens = _PARSER.parse(source)
    for before, token in zip([None, *tokens], tokens, strict=False):
        start = token.map[0] + 1 if token.map else 1
        if token.type in ("fence", "code_block"):
            language = re.split(r"[^\w-]", token.info.strip().lower())[0]
            document.code.append(Code(start + (token.type == "fence"), token.content, language, f"{heading}\n{lead}"))
        elif token.type == "html_block":
            document.links += _html_links(token.content, start)
            for title in re.findall(r"<h[1-6][^<>]*>(.{0,500}?)</h", token.content, re.DOTALL | re.IGNORECASE):
                _add_anchor(document, html.unescape(re.sub(r"<[^<>]*>", "", title)), slugs)
        elif token.type == "inline":
            lead = token.content
            if before and before.type == "heading_open":
                heading = "".join(it.content for it in token.children or [] if it.type in ("text", "code_inline"))
                _add_anchor(document, heading, slugs)
            _read_inline(document, token, lines, start, heading)
    document.anchors |= {(named or braced).lower() for named, braced in _DECLARED_ANCHOR.findall(text)}
    document.links = document.links if markdown else []
    return document


def _read_inline(document: Document, token: Token, lines: list[str], start: int, heading: str) -> None:
    own = token.content.split("\n")
    document.prose += [(start + index, it) for index, it in enumerate(own)]
    line = start

    def line_of(needle: str) -> int:
        """A span that wraps hides a line break from the parser, so the count may be behind."""
        return next((it for it in range(line, start + len(own)) if needle in lines[it - 1]), line)

    for child in token.children or []:
        if child.type in ("softbreak", "hardbreak"):
            line += 1
        elif child.type == "code_inline":
            line = line_of(child.content)
            document.code.append(Code(line, child.content, "", f"{heading}\n{token.content}", inline=True))
        elif child.type in ("link_open", "image"):
            target = str(child.attrs.get("href") or child.attrs.get("src") or "")
            document.links.append((line_of(unquote(target)), target))
        elif child.type == "html_inline":
            document.links += _html_links(child.content, line)
            line += child.content.count("\n")


def _html_links(markup: str, start: int) -> list[tuple[int, str]]:
    markup = _COMMENT.sub(_blank, markup)
    return [(start + markup.count("\n", 0, it.start(1)), html.unescape(it[1])) for it in _HTML_LINK.finditer(markup)]


def _add_anchor(document: Document, title: str, seen: Counter[str]) -> None:
    slug = re.sub(r"[^\w\- ]", "", title.strip().lower()).replace(" ", "-")
    document.anchors.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
    seen[slug] += 1


def _blank(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _as_markdown(text: str) -> str:
    """Turn the code blocks of reStructuredText, AsciiDoc and plain text into Markdown's, keeping every line."""
    if "[source" in text:
        return re.sub(r"^----$", "```", text, flags=re.MULTILINE)
    return re.sub(r"^ {2,3}(?=\S)", "    ", text, flags=re.MULTILINE)
