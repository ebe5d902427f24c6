"""Private functions that nothing calls. As for files, one mention anywhere in the project keeps one alive."""

import re
from collections import Counter
from collections.abc import Iterator

from .code import Code, HealthFinding, Source
from .patterns import matches_in_code

_IN_SCRIPTS = r"^(?:async )?function (\w+)"
# Each matches the top-level functions that the language hides from other packages.
_PRIVATE = {
    "Python": r"(?<=\n\n)(?:async )?def (_[a-z]\w*)",  # The empty line above rules out a decorator.
    "Go": r"(?<=\n\n)func (?!main\b|init\b)([a-z]\w*)",
    "JavaScript": _IN_SCRIPTS,
    "TypeScript": _IN_SCRIPTS,
}
_IS_A_MODULE = re.compile(r"^(import|export) ", re.MULTILINE)
_LOOKS_UP_BY_NAME = re.compile(r"\b(globals|locals|vars)\(\)|sys\.modules\[|\beval\(")


def dead_functions(code: Code) -> Iterator[HealthFinding]:
    sources = [it for it in code.in_languages(_PRIVATE) if _may_hide_functions(it)]
    if code.unsearched or not sources:
        return
    mentions = Counter(word for it in code.texts.values() for word in re.findall(r"\w+", it.text))
    for source in sources:
        pattern = _PRIVATE[source.language]
        unnamed = [it for it in re.findall(pattern, source.text, re.MULTILINE) if mentions[it] == 1]
        if not unnamed:
            continue
        for found in (it for it in matches_in_code(pattern, source) if it[1] in unnamed):
            title = f"Delete the function {found[1]} in {source.path}, which nothing calls"
            line, mend = source.line_at(found.start()), "Delete it, or call it where it was meant to be used."
            yield source.finding("dead_code", "dead-function", "low", line, title, mend, subject=found[1])


def _may_hide_functions(source: Source) -> bool:
    """The functions of a script that is no module are global, so a page may call them."""
    is_global = _PRIVATE[source.language] == _IN_SCRIPTS and not _IS_A_MODULE.search(source.text)
    return not (source.is_test or is_global or _LOOKS_UP_BY_NAME.search(source.text))
