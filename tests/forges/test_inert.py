"""Text that is posted on a forge reads the same, and does nothing there."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from protoagent_plugins.forges.inert import BREAK, inert_markdown, inert_text

# What the forges' docs say that they act on.
MENTION = re.compile(r"(?<![a-zA-Z0-9])@\w")
CLOSING = re.compile(
    r"\b(clos|fix|resolv|implement|reopen)\w*:?\s+(issues?\s+)?([\w/]*#\d|GH-\d|http\S+/issues/\d)", re.I
)
QUICK_ACTION = re.compile(r"^/\w+( .*)?$", re.MULTILINE)


def shown_as_prose(markdown):
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    return re.sub(r"<code.*?</code>", " ", html, flags=re.DOTALL)


@pytest.mark.parametrize("make_inert", [inert_text, inert_markdown])
@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("Ask @ann and (@org/team).", "Ask @|ann and (@|org/team)."),
        ("Fixes #1, CLOSES: a/b#2", "Fixes| #1, CLOSES|: a/b#2"),
        ("**Resolves** GH-3", "**Resolves|** GH-3"),
        ("Implements issue https://h/a/b/-/issues/4", "Implements issue| https://h/a/b/-/issues/4"),
        (f"Fixes{' ' * 500}#1", f"Fixes|{' ' * 500}#1"),
        ("Behebt #5", "Behebt| #5"),
        ("Fixes PROJ-6 in UTF-8", "Fixes| PROJ-6 in UTF-8"),
        ("Do it.\n/merge\n/assign me", "Do it.\n|/merge\n|/assign me"),
        ("Tidy [skip ci]", "Tidy [|skip ci]"),
        ("Mail a@b.org (#7) about\n/usr/bin, 1 < 2 & 3", "Mail a@b.org (#7) about\n/usr/bin, 1 < 2 & 3"),
    ],
)
def test_only_what_would_act_is_broken(make_inert, text, safe):
    assert make_inert(text) == safe.replace("|", BREAK) == make_inert(make_inert(text))


def test_markdown_renders_and_its_code_can_be_copied():
    spec = "## Goal\n\n- **Add** `@types/node` to <https://h/x>\n\n```py\n@cache\ndef f(): return '<b>' + '$'\n```"
    assert inert_markdown(spec) == spec == inert_markdown(spec.replace("\n", "\r\n"))


def test_a_link_with_an_at_sign_still_leads_there():
    assert inert_markdown("[x](https://h/@types/node) @ann") == f"[x](https://h/%40types/node) @{BREAK}ann"


@pytest.mark.parametrize(
    "text",
    [
        "&#64;ann &commat;ann",
        "\\`@ann`",
        "`a\n\n@ann`",
        "| a | b |\n|-|-|\n| `x | @ann` |",
        "<i title='`'>@ann`",
        "- ```\n@ann\n```",
    ],
)
def test_what_only_looks_like_code_or_hides_a_mention_is_broken(text):
    assert MENTION.search(shown_as_prose(text)) and not MENTION.search(shown_as_prose(inert_markdown(text)))


@pytest.mark.parametrize("text", ["$`$ @ann `", "https://h/` @ann `", ">>>\n```\n>>>\n@ann\n```"])
def test_where_forges_differ_on_what_is_code_nothing_counts_as_code(text):
    assert "@ann" not in inert_markdown(text)


@pytest.mark.parametrize("text", ["<!-- open", "```\nopen", "~~~~ sh\nopen\n~~~", "<details>", "![x](http://h/x.png)"])
def test_nothing_is_embedded_and_what_follows_is_not_hidden(text):
    html = shown_as_prose(f"{inert_markdown(text)}\n\nThe gate passed.")
    assert "<p>The gate passed.</p>" in html and not re.search("<(img|details|!--)", html)


PIECES = ["@ann", "`", "```", "\n", "\n\n", " ", "    ", "- ", "> ", "|", "\\", "<b>", "[", "](x)", "_", "*", "&#64;"]


@given(st.lists(st.sampled_from([*PIECES, "Fixes", ":", "#1", "/close", "\r"]), max_size=25).map("".join))
def test_no_text_acts(text):
    for safe, prose in ((inert_text(text),) * 2, (inert_markdown(text), shown_as_prose(inert_markdown(text)))):
        assert not (MENTION.search(prose) or CLOSING.search(safe) or QUICK_ACTION.search(safe))
    assert inert_text(text).replace(BREAK, "") == text
