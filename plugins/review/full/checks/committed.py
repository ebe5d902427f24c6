"""Folders of installed dependencies that are in git. Vendoring that a toolchain means to be committed is left alone."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from protoagent.sdk import counted

from ...findings import Finding
from ...lenses.security.ids import finding

_BY_NAME = re.compile(r"(.*?/|)(node_modules|bower_components|jspm_packages|site-packages|\.pnpm-store|vendor/bundle)/")
# A file that only an installer writes, with the folder that it gives away.
_BY_MARKER = {
    "virtualenv": re.compile(r"(.+)/pyvenv\.cfg$"),
    "composer": re.compile(r"((?:.*/)?vendor)/composer/installed\.json$"),
    "nuget": re.compile(r"((?:.*/)?packages)/[^/]+/[^/]+\.nupkg$"),
    "pip": re.compile(r"(.+)/[^/]+\.dist-info/RECORD$"),
}
_NEEDED_IN_GIT = re.compile(r"(^|/)(tests?|__tests__|specs?|test[-_]?data|_*(fixtures?|mocks?)_*|\.github)/", re.I)


def committed_dependencies(paths: Sequence[str], folder: str) -> Iterator[Finding]:
    """`paths` are those of the project in `folder`. Tests and GitHub actions need what they hold, and are exempt."""
    kinds: dict[str, str] = {}
    for path in paths:
        if named := _BY_NAME.match(path):
            kinds.setdefault(named[1] + named[2], named[2])
        else:
            kinds |= {marked[1]: kind for kind, it in _BY_MARKER.items() if (marked := it.match(path))}
    inside = [it for it in kinds if len(it) > len(folder) and not _NEEDED_IN_GIT.search(it[len(folder) :])]
    outermost = [it for it in inside if not any(it.startswith(f"{other}/") for other in inside)]
    sizes = Counter(top for top in outermost for path in paths if path.startswith(f"{top}/"))
    for top, files in sizes.most_common():
        first = min((it for it in paths if it.startswith(f"{top}/")), key=lambda it: ("/." in it[len(top) :], it))
        found = finding(
            "committed",
            top,
            1,
            kinds[top],
            "medium",
            f"Remove {top} from git: {counted(files, 'file')} of installed dependencies",
            detail="No update tool or audit sees these copies, and they can differ from what the manifest asks for.",
            mend="Check that the build installs them, commit a lock file, run `git rm -r --cached`, and ignore it.",
        )
        yield found.model_copy(update={"evidence": f"{first}:1"})
