"""Recognising committed files that nobody on the project wrote."""

import re
from typing import Literal

from ..estate.layout import EXCLUDED_DIRS

Foreign = Literal["vendored", "generated", "minified"]

# `bin` holds a project's own scripts as often as its build output.
_VENDORED_DIRS = (EXCLUDED_DIRS - {"bin"}) | {
    *("vendors", "vendored", "_vendor", "third-party", "thirdparty", "3rdparty", "jspm_packages", "web_modules"),
    *(".yarn", ".pnpm-store", ".serverless", ".mvn", "Carthage", "Godeps", "dist-packages"),
}
_GENERATED_DIRS = {"generated", "__generated__", "genproto", "_generated", "generated-sources"}
_LIBRARY = re.compile(
    r"(^|/)(wwwroot/lib/|[^/]+\.(dist|egg)-info/|(gradlew|mvnw)(\.bat|\.cmd)?$"
    r"|(jquery|bootstrap|modernizr|popper|font-?awesome)([-.][\w.-]*)?\.(js|css)$)"
)
_GENERATED_NAME = re.compile(
    r"(_pb2(_grpc)?\.pyi?|\.pb(\.gw)?\.(go|cc|h)|_pb\.(js|d\.ts)|\.(g|freezed)\.dart|\.(g|[Dd]esigner)\.cs"
    r"|[._](generated|gen)\.\w+|\.(js|css)\.map|\.lock|-lock\.(json|yaml)|npm-shrinkwrap\.json|go\.sum)$"
)
_MINIFIED_NAME = re.compile(r"[.-](min|bundle|chunk)\.(m?js|css)$")
_GENERATED_MARK = re.compile(
    r"^\W*(code generated\b.*do not edit|@generated|<auto-?generated|(auto(matically)?[- ]?)?generated (by|from|code)\b"
    r"|this (file|code) (is|was|has been) (auto(matically)?[- ]?)?generated|auto-?generated\b)",
    re.IGNORECASE | re.MULTILINE,
)
_LIBRARY_BANNER = re.compile(r"/\*!|/\*[\s*]*@license [\w .-]{1,40} v\d+\.\d")


def by_name(path: str) -> Foreign | None:
    """`path` is relative to the project, whose own folder may have any name."""
    folders = set(path.split("/")[:-1])
    if folders & _VENDORED_DIRS or _LIBRARY.search(path):
        return "vendored"
    if folders & _GENERATED_DIRS or _GENERATED_NAME.search(path):
        return "generated"
    return "minified" if _MINIFIED_NAME.search(path) else None


def compiled_from(path: str) -> list[str]:
    """The files beside a JavaScript file from which a compiler would make it."""
    found = re.fullmatch(r"(.+)\.([mc]?)js", path)
    return [f"{found[1]}.{it}" for it in (f"{found[2]}ts", "tsx", "coffee")] if found else []


def by_content(path: str, text: str) -> Foreign | None:
    if _GENERATED_MARK.search("\n".join(text[:4000].split("\n")[:30])):
        return "generated"
    if not path.endswith((".js", ".mjs", ".cjs", ".css")):
        return None
    if len(text) > 1000 and len(text) / (text.count("\n") + 1) > 200:
        return "minified"
    return "vendored" if _LIBRARY_BANNER.match(text) else None
