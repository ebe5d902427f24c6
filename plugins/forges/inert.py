"""Other people's text, made safe to post on a forge: it reads the same, but notifies nobody and commands nothing.

Each forge has its own parser, so nothing here relies on one. A zero-width space is put where it breaks the pattern
that every forge looks for.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

BREAK = "\u200b"

_KEYWORD = r"(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|(?:implement|reopen)(?:s|ed|ing)?|issues?)"
_GAP = r"(?:[*_~]*+:[*_~:]*+\s*+|[*_~]*+\s++)[\[*_~<\\`]*+"
_ISSUE = r"(?:[\w./-]*+\\?[#!]\d|GH-\d|\[?issue:\d|https?://\S{1,2000}/(?:issues|work_items|pulls?)/\d)"

# Each pattern ends where the break goes.
_MENTION = r"(?<![a-z0-9])[@\uff20](?=[^\s\u200b])"
_BEFORE_AN_ISSUE = rf"[^\W_](?={_GAP}{_ISSUE})"
"""Gitea and GitLab let a site choose its own closing keywords, so any word might be one."""
_CLOSING = rf"(?<![^\W_]){_KEYWORD}(?=[#!]\d|{_GAP}(?:{_ISSUE}|(?-i:[A-Z][A-Z0-9_]{{1,30}})-\d))"
_QUICK_ACTION = r"^[ \t]*(?=/\w+(?:\s|$))"
_SKIPS_CI = r"\[(?=(?:skip[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip|no ci)\])"
_HTML = r"<(?=[a-z/!?])(?!https?://[^\s<>`]{1,2000}>)"
_ENTITY = r"&(?=#|(?:commat|num|sol|excl);)"
_IMAGE = r"!(?=\[)"

_FLAGS = re.IGNORECASE | re.MULTILINE
_ALSO_IN_CODE = re.compile(f"{_CLOSING}|{_QUICK_ACTION}|{_SKIPS_CI}", _FLAGS)
"""Forges look for these in the raw text, or in a commit message that they make of it."""
_IN_TEXT = re.compile(f"{_MENTION}|{_BEFORE_AN_ISSUE}", _FLAGS)
_IN_PROSE = re.compile(f"{_HTML}|{_ENTITY}|{_IMAGE}|{_IN_TEXT.pattern}", _FLAGS)
_DIALECTS_DIFFER = re.compile(r"\$|>>>|\[\^|(?:://|www\.)[^\s`]{0,2000}`|\A\s*(?:---|\+\+\+|;;;)")
"""Maths, GitLab's long quotes, footnotes, bare links and front matter can each make a forge see no code where we do."""
_URL = re.compile(r"https?://[^\s<>()\[\]`]+")
_AT = re.compile("@")
_TAG = re.compile("\ue000(\\d+)\ue001")


def inert_text(text: str) -> str:
    """For a title or a commit message."""
    return _IN_TEXT.sub(rf"\g<0>{BREAK}", _ALSO_IN_CODE.sub(rf"\g<0>{BREAK}", text))


def inert_markdown(text: str) -> str:
    """It still renders, with HTML shown as text and images as links. Code stays as it is, so that it can be copied."""
    text = re.sub("[\ue000\ue001]", "", re.sub(r"\r\n?", "\n", text))
    text = _with_fence_closed(_ALSO_IN_CODE.sub(rf"\g<0>{BREAK}", text))
    code = set() if _DIALECTS_DIFFER.search(_prose(text)) else _in_code(text)
    in_urls = {it.end() for url in _URL.finditer(text) for it in _AT.finditer(text, *url.span())}

    def defuse(found: re.Match[str]) -> str:
        if found.end() in code:
            return found[0]
        return "%40" if found.end() in in_urls else found[0] + BREAK  # A break would spoil the link.

    return _IN_PROSE.sub(defuse, text)


def _in_code(text: str) -> set[int]:
    """Those places for a break that are inside code. Each is tagged, and the parser shows where the tag ends up."""
    tagged = _IN_PROSE.sub(lambda found: f"{found[0]}\ue000{found.end()}\ue001", text)
    code = (it.content for it in _tokens(tagged) if it.type in ("fence", "code_inline"))
    return {int(place) for content in code for place in _TAG.findall(content)}


def _prose(text: str) -> str:
    """The text as it was typed, less its code blocks and what its code spans hold."""
    lines = text.split("\n")
    for token in _parser().parse(text):
        if token.type == "fence" and token.map:
            lines[slice(*token.map)] = [""] * (token.map[1] - token.map[0])
    return re.sub(r"(?<![^\s(])`[^`\n]+`", "", "\n".join(lines))


def _with_fence_closed(text: str) -> str:
    """A code block that is left open would swallow whatever is posted after the text."""
    last = _parser().parse(f"{text}\n\nafter")[-1]
    return f"{text.rstrip()}\n{last.markup}" if last.type == "fence" else text


def _tokens(text: str) -> "Iterator[Token]":
    for token in _parser().parse(text):
        yield token
        yield from token.children or ()


def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table")
