"""Relative links, images and heading anchors."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from .claims import Claim, Statement
from .codebase import Codebase, resolve, upwards
from .documents import MARKDOWN, Document, is_guide

_EXTERNAL = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_TEMPLATED = re.compile(r"[{}<>$*]|\.\.\.|^[A-Z_]+_(URL|LINK)$|^(url|link)$|^@")
_FORGE_ANCHOR = re.compile(r"|top|readme|l\d+(c\d+)?(-l?\d+(c\d+)?)?|[/!].*|fn.*\d")
_SITES = (
    *(
        "mkdocs.yml",
        "mkdocs.yaml",
        "docusaurus.config.js",
        "docusaurus.config.ts",
        "_config.yml",
        "conf.py",
        "book.toml",
    ),
    *(".vitepress", ".vuepress", "hugo.toml", "hugo.yaml", "astro.config.mjs", "mint.json", "docs.json", ".nojekyll"),
    *("website/docusaurus.config.js", "website/docusaurus.config.ts", "docfx.json", "theme.config.tsx"),
)


def check_links(document: Document, codebase: Codebase) -> Iterator[Claim]:
    # A site generator has routes and anchors of its own, so only its links to Markdown files are judged.
    markers = (posixpath.join(folder, it) for folder in upwards(document.folder) for it in _SITES)
    in_site = not is_guide(document.path) and (document.text.startswith("---\n") or any(map(codebase.exists, markers)))
    for line, written in document.links:
        address, _, anchor = written.strip().partition("#")
        name, anchor = unquote(address.partition("?")[0]), unquote(anchor)
        if _EXTERNAL.match(written.strip()) or _TEMPLATED.search(name) or "\0" in name:
            continue
        if in_site and (name.startswith("/") or not name.endswith(MARKDOWN)):
            continue
        # A link that climbs out of the repository is to a forge's page, such as ../../issues.
        target = resolve("" if name.startswith("/") else document.folder, name.lstrip("/")) if name else document.path
        if target is None:
            continue
        statement = Statement("link", unquote(written), document.path, line, target, codebase.project.path)
        if codebase.exists(target):
            yield _anchor(statement, target, "" if in_site else anchor, codebase)
        elif in_site and _is_made_by_the_site(target, codebase):
            yield statement.not_checkable("A script or the site's settings name it, so the docs build may make it.")
        elif claim := _missing(statement, target, name, codebase):
            yield claim


def _is_made_by_the_site(target: str, codebase: Codebase) -> bool:
    outermost = [it for it in upwards(target) if not codebase.exists(it)][-1]
    name = re.sub(r"[^\w-]", ".", posixpath.basename(outermost))
    end = """(["' ]|$)""" if outermost == target else """[/"']"""
    return codebase.mentioned(f"""[/"' ]{name}{end}""", "") is not None and not codebase.renamed(target)


def _missing(statement: Statement, target: str, name: str, codebase: Codebase) -> Claim | None:
    if codebase.is_opaque(target):
        return statement.not_checkable("It lies in a submodule or behind a symbolic link.")
    if codebase.is_compiled(target):
        return None
    if codebase.is_made_later(target) or (name.endswith(".html") and codebase.exists(f"{target[:-5]}.md")):
        return None
    if name.startswith("/") and not posixpath.splitext(name)[1] and not codebase.exists(target.partition("/")[0]):
        return None  # More likely a route of the application than a file.
    same_name = codebase.by_name.get(posixpath.basename(target).lower(), [])
    above = [it for it in same_name if posixpath.dirname(it) in upwards(codebase.project.folder)]
    elsewhere = [] if posixpath.basename(target).lower() == "readme.md" else codebase.namesakes(target) or above
    moved = [it for it in same_name if it.lower() == target.lower()] or elsewhere
    removed = codebase.removed_in([target])
    if removed and (renamed := codebase.renamed(target)):
        return statement.drifted(f"nothing is there; it is now {renamed}", f"{renamed}:1", removed, minor=True)
    if len(moved) == 1:
        shows = f"nothing is there; a file of that name is at {moved[0]}"
        return statement.drifted(shows, f"{moved[0]}:1", removed, minor=True)
    lacks_scheme = re.match(r"(www\.|[\w.-]+\.(com|org|io|net|dev)(/|$))", name)
    return statement.drifted("it lacks https://" if lacks_scheme else "nothing is there", None, removed)


def _anchor(statement: Statement, target: str, anchor: str, codebase: Codebase) -> Claim:
    page = posixpath.join(target, "README.md") if target in codebase.folders else target
    wanted = anchor.lower().removeprefix("user-content-")
    if _FORGE_ANCHOR.fullmatch(wanted) or not page.lower().endswith(MARKDOWN) or not (found := codebase.document(page)):
        return statement.holds(f"{target or '.'}:1")
    if _loose(wanted) in map(_loose, found.anchors):
        return statement.holds(f"{page}:1")
    where = "this page" if page == statement.path else codebase.project.relative(page)
    return statement.drifted(f"{where} has no such heading", f"{page}:1", minor=True)


def _loose(anchor: str) -> str:
    """Forges differ over emoji and runs of hyphens, so a link that works on any of them passes."""
    return re.sub(r"-+", "-", re.sub(r"[\ufe0f\u200d]", "", anchor)).strip("-")
