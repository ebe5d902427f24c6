"""Whether there are tests, and whether they can fail. Nothing is run, so there is no coverage figure."""

import re
from collections.abc import Iterator

from protoagent.sdk import counted

from .code import Code, Gap, HealthFinding, Outcome, Source
from .kinds import is_test_case
from .patterns import matches_in_code

LARGE_LINES = 300
THIN_FROM_LINES = 1000
THIN_RATIO = 0.05

_INLINE_TESTS = re.compile(
    r"#\[(\w+::)?test\b|^\s*>>> |^\s*iex> |import\.meta\.vitest|unittest\.TestCase", re.MULTILINE
)
_OTHER_TESTS = re.compile(r"\.(feature|bats|robot)$|(^|/)(tests?|[\w-]*[_-]tests?|test[_-][\w-]*)(\.sh$|/.*\.sh$)")
_CASE = r"^[ \t]*(?:(?:async )?def test|func Test|(?:it|test)[ (]+['\"`]|@Test\b|\[(?:Fact|Test|TestMethod)\])"
_CAN_FAIL = re.compile(
    r"assert|expect|should|verify|must|raise|throw|panic|fail|check|require\.|refute|snapshot|\bt[.,)]|\bdone\(\w|"
    r"\b(get|find)(All)?By|\bcy\.|waitFor|contextLoads|without crashing",
    re.IGNORECASE,
)
_SKIPPED = (
    r"^[ \t]*(?:(?:it|test|describe)\.skip\( *['\"`]|x(?:it|describe)[( ] *['\"`]|"
    r"@pytest\.mark\.skip\b|@unittest\.skip\(|"
    r"@(?:Disabled|Ignore)\b|\[Ignore\b|\[(?:Fact|Theory)\(Skip)"
    r"|^\t(?:t|\w+\.T\(\))\.Skip(?:f|Now)?\("  # In Go, one tab deep is outside every condition.
)
_FOCUSED = r"^[ \t]*(?:(?:it|test|describe)\.only|fit|fdescribe)\( *['\"`]"


def shape_of_tests(code: Code) -> Iterator[Outcome]:
    if code.tested_next_door:
        yield Gap("test_shape", "The project's tests are in another folder, and were not read.")
    else:
        yield from _amount(code)
    for source in (it for it in code.opened if it.is_test):
        yield from _cases(source)


def _amount(code: Code) -> Iterator[HealthFinding]:
    sources, tests = [it for it in code.own if not it.is_test], [it for it in code.own if it.is_test]
    lines, tested = sum(it.size for it in sources), sum(it.size for it in tests)
    opened = [it for it in code.opened if not it.is_test]
    if not (opened and lines) or any(_INLINE_TESTS.search(it.text) for it in sources):
        return
    if any(map(_OTHER_TESTS.search, code.texts)) or (
        tested and (lines < THIN_FROM_LINES or tested / lines >= THIN_RATIO)
    ):
        return
    start = max(opened, key=lambda it: (it.size * max(it.churn, 1), it.path))
    has = f"{counted(tested, 'line')} of tests" if tested else "no tests"
    found = start.finding(
        "test_shape",
        "few-tests" if tested else "no-tests",
        "medium" if lines >= LARGE_LINES else "low",
        1,
        f"Add tests to {code.label}, which has {has} for {counted(lines, 'line')} of code",
        f"Start with {start.name}, which has the most code and change.",
        weight=lines / LARGE_LINES,
    )
    yield about_the_project(found, start)


def about_the_project(found: HealthFinding, source: Source) -> HealthFinding:
    """The file that it points at may change from run to run, so the id holds the project's path instead."""
    project = source.path.removesuffix(source.name).rstrip("/") or "."
    return found.model_copy(update={"id": f"health:{found.category}:{project}:{found.rule}", "snippet": ""})


def _cases(source: Source) -> Iterator[HealthFinding]:
    for found in matches_in_code(_FOCUSED, source):
        title = f"Remove the focus in {source.path}, which switches off other tests"
        line = source.line_at(found.start())
        yield source.finding("test_shape", "focused-test", "medium", line, title, "Take out .only, or the f of fit.")
    if skipped := list(matches_in_code(_SKIPPED, source)):
        yield source.finding(
            "test_shape",
            "skipped-test",
            "low",
            source.line_at(skipped[0].start()),
            f"Mend or delete the tests that are always skipped in {source.path}",
            "A test that never runs protects nothing.",
            subject="",
            detail=f"Skips with no condition: {len(skipped)}.",
        )
    silent = is_test_case(source.name) and not _CAN_FAIL.search(source.text)
    if silent and (case := next(matches_in_code(_CASE, source), None)):
        title = f"Add assertions to {source.path}, whose tests check no result"
        line, mend = source.line_at(case.start()), "As they are, the tests fail only if the code crashes."
        yield source.finding("test_shape", "no-assertions", "low", line, title, mend, subject="")
