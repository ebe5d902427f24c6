"""Faults in Python, from ruff. It sees copies of the sampled files in an empty folder, and no configuration."""

import ast
import json
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from protoagent.sdk import Model, basic_environment, last_line, shorten

from ...findings import Severity
from .code import Category, Code, Gap, Outcome, Source

TIMEOUT_S = 120


@dataclass(frozen=True)
class _Rule:
    severity: Severity
    mend: str
    category: Category = "correctness"


_RULES = {
    code: rule
    for codes, rule in {
        "F821 F823": _Rule("high", "Define or import the name first; this line raises when it runs."),
        "F501 F502 F503 F505 F506 F507 F508 F509 F521 F524 F525 PLE1300": _Rule(
            "high", "Make the format string agree with its arguments; this line raises when it runs."
        ),
        "B016 F901": _Rule("medium", "Raise an exception; this raises a TypeError instead."),
        "F601": _Rule("medium", "Remove or rename one of the keys; only the last value is kept."),
        "F631 F634": _Rule("medium", "Remove the brackets or the comma; a tuple is always true."),
        "F632": _Rule("medium", "Compare with == or !=; identity of literals is an accident of the interpreter."),
        "B015": _Rule("medium", "Assign with =, or assert it; the comparison's result is thrown away."),
        "B002 PLW0711": _Rule("medium", "Rewrite the line; it does not do what it seems to."),
        "B012": _Rule("medium", "Move it out of `finally`, where it discards any exception."),
        "B025": _Rule("medium", "Merge the handlers; the second one never runs."),
        "PLE1205 PLE1206": _Rule("medium", "Give the message one placeholder for each argument, or it is not logged."),
        "PLW0133": _Rule("medium", "Add `raise`; the exception is made and thrown away."),
        "ASYNC210 ASYNC251": _Rule("medium", "Use the async equivalent; this stops the event loop.", "performance"),
        "T100": _Rule("low", "Remove the debugger call.", "quality"),
    }.items()
    for code in codes.split()
}
_SUPPLIED = frozenset(
    """_ N_ ngettext gettext get_ipython display reveal_type WindowsError spark dbutils sc snakemake
    unicode basestring long xrange unichr raw_input file buffer cmp reload execfile""".split()  # noqa: SIM905
)
_MAKES_NAMES = re.compile(r"\b(globals|locals|vars)\(\)|(?<![.\w])exec\(|\bbuiltins\b|sys\.modules\[__name__\]")
_RUN_BY_A_HOST = re.compile(r"(^|/)(conf|config|settings|\w+_config)(\.py$|/)|(^|/)(docs?|examples?|templates?)/|\{\{")


class _Place(Model):
    row: int


class _Diagnostic(Model):
    code: str | None
    message: str
    filename: str
    location: _Place


def python_faults(code: Code) -> Iterator[Outcome]:
    sources = [it for it in code.in_languages(["Python"]) if it.whole]
    if cut := tuple(it.path for it in code.in_languages(["Python"]) if not it.whole):
        yield Gap("correctness", "Python files longer than max_file_kb were not checked for faults.", cut, lapse=True)
    try:
        found = _run_ruff(sources) if sources else []
    except subprocess.SubprocessError as error:
        said = last_line((getattr(error, "stderr", None) or b"").decode(errors="replace"))
        reason = f"Python was not checked for faults: ruff failed ({shorten(said, 200) or 'it ran out of time'})."
        yield Gap("correctness", reason, tuple(it.path for it in sources), lapse=True)
        return
    for filename, diagnostics in groupby(sorted(found, key=lambda it: it.filename), key=lambda it: it.filename):
        yield from _judge(sources[int(Path(filename).stem[1:])], list(diagnostics))


def parse(source: Source) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _run_ruff(sources: list[Source]) -> list[_Diagnostic]:
    options = ["--isolated", "--no-cache", "--no-respect-gitignore", "--exit-zero", "--target-version=py314"]
    argv = [
        sys.executable,
        "-P",
        "-m",
        "ruff",
        "check",
        *options,
        f"--select={','.join(_RULES)}",
        "--output-format=json",
    ]
    with tempfile.TemporaryDirectory(prefix="protoagent-ruff-") as folder:
        for number, source in enumerate(sources):
            (Path(folder) / f"f{number}.py").write_text(source.text, encoding="utf-8")
        env = basic_environment()
        done = subprocess.run(argv, cwd=folder, env=env, capture_output=True, timeout=TIMEOUT_S, check=True)
    return [_Diagnostic.model_validate(it) for it in json.loads(done.stdout)]


def _judge(source: Source, diagnostics: list[_Diagnostic]) -> Iterator[Outcome]:
    if broken := [it for it in diagnostics if it.code not in _RULES]:
        # Python 2 and templates look the same to a parser as a mistake does.
        reason = f"{source.path}:{broken[0].location.row} does not parse as Python 3, so it was not checked for faults."
        yield Gap("correctness", reason, (source.path,), lapse=True)
        return
    seen, harmless = set(), _never_raising(source)
    for diagnostic in diagnostics:
        assert diagnostic.code
        rule, line, subject = _RULES[diagnostic.code], diagnostic.location.row, None
        if diagnostic.code == "B015" and "raises" in source.text:
            continue  # A test may compare only to see that the comparison raises.
        if diagnostic.code == "F821":
            subject = diagnostic.message.split("`")[1]
            made = subject in _SUPPLIED or subject.startswith("__") or _MAKES_NAMES.search(source.text)
            if made or subject in seen or (subject, line) in harmless:
                continue
            seen.add(subject)
        message = diagnostic.message.replace("`", "").rstrip(".")
        doubtful = source.is_test or _RUN_BY_A_HOST.search(source.name) or (subject and _is_bound(subject, source))
        yield source.finding(
            rule.category,
            diagnostic.code,
            "medium" if rule.severity == "high" and doubtful else rule.severity,
            line,
            f"Fix {source.path}: {message[0].lower()}{message[1:].partition('. ')[0]}",
            rule.mend,
            subject=subject,
            detail=f"ruff {diagnostic.code}: {message}.",
        )


def _is_bound(name: str, source: Source) -> bool:
    """ruff also calls a name undefined when it is deleted, or bound later in a loop; that may never raise."""
    return bool(re.search(rf"\bdel\b.*\b{name}\b|^\s*{name} = ", source.text, re.MULTILINE))


def _never_raising(source: Source) -> set[tuple[str, int]]:
    """The names in annotations, with their lines. Many are never evaluated."""
    tree = parse(source)
    nodes = ast.walk(tree) if tree else ()
    notes = [it for node in nodes for key in ("annotation", "returns") if (it := getattr(node, key, None))]
    return {
        (word, line)
        for note in notes
        for word in re.findall(r"\w+", ast.unparse(note))
        for line in range(note.lineno, note.end_lineno + 1)
    }
