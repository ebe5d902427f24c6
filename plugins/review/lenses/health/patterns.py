"""Faults that a few tokens prove, in any language. A match inside a comment or a string does not count."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name
from pygments.token import Comment, String

from ...findings import Severity
from .code import Category, Code, Gap, Outcome, Source
from .kinds import SCRIPTS

_CATCHING = {*SCRIPTS, "Java", "Kotlin", "Groovy", "C#", "PHP", "C and C++", "Dart", "Swift"}
_TYPES = "undefined|object|boolean|number|string|function|symbol|bigint|unknown"


@dataclass(frozen=True)
class _Pattern:
    rule: str
    languages: Collection[str]
    """Empty means all."""
    regex: str
    severity: Severity
    title: str
    mend: str
    category: Category = "correctness"
    block_has: str = ""
    """A word that must be inside the brackets which the match opens."""


_CONFLICT = _Pattern(
    "merge-conflict",
    (),
    r"^<{7} .*\n(?:(?!<{7} ).*\n){0,500}?={7}\n(?:(?!<{7} ).*\n){0,500}?>{7} ",
    "high",
    "Resolve the merge conflict committed in {}",
    "Keep one side and delete the markers; no program can read the file as it is.",
)
_PATTERNS = [
    _CONFLICT,
    _Pattern(
        "nan-comparison",
        SCRIPTS,
        r"[=!]==? *(?:Number\.)?NaN\b",
        "medium",
        "Fix the comparison with NaN in {}, whose result never varies",
        "Use Number.isNaN.",
    ),
    _Pattern(
        "typeof-typo",
        SCRIPTS,
        rf"""\btypeof +[\w.$]+ *[=!]==? *(?:(['"])(?!(?:{_TYPES})\1)\w+\1|undefined\b)""",
        "medium",
        "Fix the typeof test in {}, which compares with a value that typeof never gives",
        "Compare with one of the strings that typeof returns.",
    ),
    _Pattern(
        "assignment-in-condition",
        {*SCRIPTS, "PHP", "C and C++"},
        r"""(?:\b(?:if|while) *\(|&& |\|\| )[\w.$]+(?:->\w+)* = (?:["'\d]|(?:true|false|null|undefined)\b)""",
        "medium",
        "Fix the condition in {}, which assigns a constant in place of comparing",
        "Compare with == or ===; as written, the outcome never varies.",
    ),
    _Pattern(
        "self-comparison",
        {*_CATCHING, "Python", "Go"},
        r"(?:(?<=[(])|(?<=if )|(?<==> )|(?<=&& )|(?<=and ))(\w+(?:\.\w+)+) ===? \1(?=[),:;]| [{&|]| and | or |$)",
        "medium",
        "Fix the comparison of a value with itself in {}",
        "It is always true, so one side was meant to be another value.",
    ),
    _Pattern(
        "unreachable",
        {*SCRIPTS, "Python", "Go", "PHP"},
        r"^([ \t]+)(?:return|raise|throw)(?![\w-])(?![^\n]*\b(?:if|unless)\b)(?:[^\n]*[\w\"');\]])?\n+"
        r"\1(?!(?:async )?function|case\b|default\b|break\b|yield\b|pass\b|\w+:$)\w",
        "low",
        "Remove the code in {} that follows a return and never runs",
        "Delete it, or move it before the return if it was meant to run.",
        "dead_code",
    ),
    _Pattern(
        "async-foreach",
        SCRIPTS,
        r"\.forEach\(\s*async\b",
        "medium",
        "Await the async callbacks given to forEach in {}",
        "forEach drops their promises, so nothing waits for them or sees them fail. Use for...of or Promise.all.",
        block_has="await",
    ),
    _Pattern(
        "string-identity",
        ["Java"],
        r'[=!]= *"',
        "medium",
        "Compare strings with equals, not by identity, in {}",
        "In Java, == is true only for the same object.",
    ),
    _Pattern(
        "dropped-error",
        ["Go"],
        r"(?<=[^,(=+|&:\s]\n)[ \t]*(?:fmt\.Errorf|errors\.New)\(.*\)$",
        "medium",
        "Return the error that {} makes and throws away",
        "Return or log it; as written, the failure goes unnoticed.",
    ),
    _Pattern(
        "empty-catch",
        _CATCHING,
        r"(?<![.\w])catch *(?:\((?![^()\n]*\b(?:_\w*|ignored?|expected)\b)[^()\n]*\))?\s*\{\s*\}",
        "low",
        "Handle the error that an empty catch hides in {}",
        "Log it, pass it on, or say in a comment why it does not matter.",
    ),
    _Pattern(
        "debugger",
        {*SCRIPTS, "Ruby", "Elixir"},
        r"^[ \t]*(?:debugger;?|binding\.(?:pry|irb)|byebug|IEx\.pry(?:\(\))?)$",
        "low",
        "Remove the debugger call left in {}",
        "It stops the program wherever a debugger is attached.",
        "quality",
    ),
]
_WITH_RULES = {"Python"}.union(*(it.languages for it in _PATTERNS if it.category == "correctness"))


def pattern_faults(code: Code) -> Iterator[Outcome]:
    for source in code.opened:
        for pattern in _PATTERNS:
            if pattern.languages and source.language not in pattern.languages:
                continue
            if source.is_test and (pattern.severity == "low" or pattern.rule == "self-comparison"):
                continue
            title = pattern.title.format(source.path)
            for found in matches_in_code(pattern.regex, source):
                if pattern.block_has and pattern.block_has not in _bracketed(source.text, found.start()):
                    continue
                line = source.line_at(found.start())
                yield source.finding(pattern.category, pattern.rule, pattern.severity, line, title, pattern.mend)
    yield from _conflicts_in_settings(code)
    for language in sorted({it.language for it in code.opened} - _WITH_RULES):
        paths = tuple(it.path for it in code.in_languages([language]))
        yield Gap("correctness", f"{language} was checked for no fault but merge conflicts.", paths)


def _conflicts_in_settings(code: Code) -> Iterator[Outcome]:
    """One finding for each file. It has no snippet, since settings are where credentials are kept."""
    for source in code.settings:
        if "<<<<<<< " in source.text and (found := re.search(_CONFLICT.regex, source.text, re.MULTILINE)):
            line, title = source.line_at(found.start()), _CONFLICT.title.format(source.path)
            finding = source.finding("correctness", _CONFLICT.rule, _CONFLICT.severity, line, title, _CONFLICT.mend)
            yield finding.model_copy(update={"snippet": ""})


def _bracketed(text: str, start: int) -> str:
    depth = 0
    for bracket in re.compile(r"[()]").finditer(text, start):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return text[start : bracket.end()]
    return ""


def matches_in_code(regex: str, source: Source) -> Iterator[re.Match[str]]:
    for found in re.finditer(regex, source.text, re.MULTILINE):
        start = found.start() + len(found[0]) - len(found[0].lstrip())
        if not _prose(source.language, source.name.rpartition(".")[2].lower(), source.text)[start]:
            yield found


@lru_cache(maxsize=1)
def _prose(language: str, suffix: str, text: str) -> bytearray:
    """1 for each character of a comment or a string. Lexing is slow, so it waits for a first match."""
    lexer = find_lexer_class_for_filename(f"x.{suffix}") if language not in SCRIPTS else None
    marks = bytearray(len(text) + 1)
    for start, kind, word in (lexer() if lexer else get_lexer_by_name("typescript")).get_tokens_unprocessed(
        text + "\n"
    ):
        if kind in Comment or kind in String:
            marks[start : start + len(word)] = b"\1" * len(word)
    return marks
