"""Which files a run judges, when the project has more than its budget."""

import re
from collections.abc import Sequence

from .code import Source

BASIS = "focus paths; entry points and the leading file of each module; then size times churn"
TEST_WEIGHT = 0.25

_ENTRY_POINT = re.compile(
    r"(^|/)(__main__|main|app|server|handler|cli|program)\.\w+$|^(src/)?index\.\w+$", re.IGNORECASE
)
_WRAPPERS = {"src", "main", "java", "kotlin", "scala", "lib", "pkg", "internal", "packages", "apps"}


def module_of(name: str) -> str:
    """The first folder that says something about what is in it."""
    folders = name.split("/")[:-1]
    telling = next((place for place, folder in enumerate(folders) if folder not in _WRAPPERS), len(folders))
    return "/".join(folders[: telling + 1]) or "."


def by_worth(sources: Sequence[Source]) -> list[Source]:
    def worth(source: Source) -> float:
        return source.size * max(source.churn, 1) * (TEST_WEIGHT if source.is_test else 1)

    ranked = sorted(sources, key=lambda it: (-worth(it), it.path))
    leaders = set({module_of(it.name): it.path for it in reversed(ranked)}.values())
    return sorted(ranked, key=lambda it: not (it.path in leaders or _ENTRY_POINT.search(it.name)))
