import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from protoagent.sdk import one_line
from protoagent_plugins.review.markdown import code, table, text

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~&#!-+=1. \n\x1ba", "<b>", "&amp;", "@me", "#1", "http://a.b", "```"]
HOSTILE = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def shown(inline):
    assert {it.type for it in inline.children} <= {"text", "code_inline"}
    return "".join(it.content for it in inline.children)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(HOSTILE.filter(str.strip), st.sampled_from([text, code]))
def test_any_text_renders_as_itself(value, quote):
    opening, inline, _ = PARSER.parse(quote(value))
    assert (opening.type, shown(inline)) == ("paragraph_open", one_line(value))


@settings(derandomize=True, max_examples=400, deadline=None)
@given(HOSTILE, st.sampled_from([text, code]))
def test_no_text_leaves_its_cell(value, quote):
    cells = [shown(it) for it in PARSER.parse(table(["a", "b"], [[quote(value), "end"]])) if it.type == "inline"]
    assert cells[3] == "end"
    assert cells[2].replace("\\", "") == one_line(value).replace("\\", "")


@pytest.mark.parametrize("word", ["@org/team", "#12", "a/b#12", "GH-7", "https://a.example", "www.a.example", "a@b.c"])
def test_what_a_forge_would_link_is_put_in_a_code_span(word):
    assert text(f"see {word} now") == f"see `{word}` now"


def test_plain_words_are_left_alone():
    assert text("DB_HOST is unused (see src/app.py).") == "DB_HOST is unused (see src/app.py)."
