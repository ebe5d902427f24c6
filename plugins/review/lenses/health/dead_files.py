"""Modules that nothing names. The test is crude on purpose: one mention anywhere keeps a file alive."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from posixpath import basename, dirname, splitext

from protoagent.sdk import listed

from .code import Code, Gap, Outcome, Source
from .kinds import SCRIPTS
from .python_faults import parse

_JUDGED = {*SCRIPTS, "Python", "Rust", "Go"}
_WORD = re.compile(r"[\w-]+")
_FOUND_BY_A_FRAMEWORK = re.compile(
    r"(^|/)(\.[^/]+|pages|routes|api|functions|layouts|middlewares?|plugins|migrations|versions|seed(er)?s|commands|"
    r"templatetags|templates?|public|static|assets|scripts?|bin|examples?|samples?|docs?|benches|benchmarks|config|"
    r"settings|locales?|i18n|tasks|dags|spiders|hooks\.\w+|stories|tools|cmd|theme|emails)/|"
    r"(^|/)([.+_]|(index|main|app|server|handler|page|layout|route|loading|error|global-error|not-found|template|"
    r"default|sitemap|robots|manifest|middleware|proxy|instrumentation|entry|root|setup\w*|gatsby-\w+|\w+file|sw|"
    r"service-worker|worker|wsgi|asgi|manage|admin|apps|models|urls|tasks|signals|settings|conf|config|lambda_function|"
    r"function_app|sitecustomize|lib|mod|build|\w*-?image|icon|mdx-components)\.)|\.(config|conf|stories|story|setup)\.|"
    r"\.(ios|android|native|web)\.|[\[\]$]",
    re.IGNORECASE,
)
_LOADS_BY_PATTERN = re.compile(
    r"require\.context|import\.meta\.glob|(?<![.\w])(require|import)\(\s*(?![\s/]|['\"][^'\"]*['\"]\s*\))|"
    r"\b(import_module|__import__|iter_modules|walk_packages|spec_from_file_location|autodiscover\w*|automod)\b|"
    r"""["'](nuxt|unplugin-[\w-]+|@fastify/autoload|sails|egg|ember-cli|@adonisjs/core|@strapi/strapi|meteor[\w-]*|"""
    r"""expo-router|(react|jsx)-email|require-(all|dir\w*))["']"""
)
_EXPORTS = re.compile(r"^export |^module\.exports\b|^exports\.\w", re.MULTILINE)
_RUNS_ITSELF = re.compile(
    r"\A#!|require\.main|import\.meta\.main|\b(exports\.|function |const |def )\w*handler\b", re.I
)


def dead_files(code: Code) -> Iterator[Outcome]:
    own = [it for it in code.opened if not it.is_test]
    if others := [it for it in own if it.language not in _JUDGED]:
        languages = listed(sorted({it.language for it in others}))
        yield Gap("dead_code", f"Dead files are not looked for in {languages}.", tuple(it.path for it in others))
    if code.unsearched:
        yield Gap(
            "dead_code", f"Dead code was not looked for, since {code.unsearched[0]} could not be searched.", lapse=True
        )
        return
    judged = [it for it in own if it.language in _JUDGED and not _FOUND_BY_A_FRAMEWORK.search(it.name)]
    if not judged:
        return
    mentions = Counter(
        word for text in [*code.outside, *(it.text for it in code.texts.values())] for word in _words(text)
    )
    unnamed = [
        it
        for it in judged
        if mentions[_name(it)] == (_name(it) in _words(it.text))
        and _only_defines(it)
        and not _is_published(it, code)
        and not _is_globbed(it, code)
        and not _is_imported_from_outside(it, code)
    ]
    loaders = [it for it in [*code.own, *_named(code, "package.json")] if _LOADS_BY_PATTERN.search(it.text)]
    if unnamed and loaders:
        reason = f"Dead files cannot be told from live ones, since {loaders[0].name} loads modules by pattern."
        yield Gap("dead_code", reason, tuple(it.path for it in unnamed), lapse=True)
        return
    for source in unnamed:
        yield source.finding(
            "dead_code",
            "dead-file",
            "low",
            1,
            f"Delete {source.path}, which nothing imports or names",
            "Delete it, or name it where it is used.",
            subject="",
            detail="Its name is in no other file of the project, and nothing elsewhere in the repository imports it.",
            weight=1 + source.size / 200,
        )


def _words(text: str) -> set[str]:
    words = set(_WORD.findall(text.lower()))
    return words | {part for word in words if "-" in word for part in word.split("-")}


def _name(source: Source) -> str:
    """What an importer has to write. In Go that is the folder."""
    name = basename(dirname(source.path)) if source.language == "Go" else basename(source.name).partition(".")[0]
    return max(_WORD.findall(name.lower()), key=len, default="")


def _named(code: Code, name: str) -> list[Source]:
    return [it for it in code.manifests if basename(it.name) == name]


def _only_defines(source: Source) -> bool:
    """A file that does something when it is run may be a script that people start by hand."""
    if _RUNS_ITSELF.search(source.text) or not source.size:
        return False
    if source.language == "Python":
        body = tree.body if (tree := parse(source)) else []
        acts = [it for it in body if isinstance(it, ast.Expr) and not isinstance(it.value, ast.Constant)]
        runs = any(isinstance(it, ast.If | ast.For | ast.While | ast.With) for it in body)
        functions = [it for it in body if isinstance(it, ast.FunctionDef | ast.AsyncFunctionDef)]
        served = any(it.decorator_list for it in functions)
        return bool(functions or any(isinstance(it, ast.ClassDef) for it in body)) and not (acts or runs or served)
    if source.language == "Go":
        return "/internal/" in f"/{source.name}" and not re.search(r"^package main\b", source.text, re.MULTILINE)
    if source.language == "Rust":
        return "src/" in source.name and "fn main(" not in source.text
    acts_at_top = re.search(r"^(await )?[\w.]+\(", source.text, re.MULTILINE)
    return source.language in ("Vue", "Svelte") or bool(_EXPORTS.search(source.text) and not acts_at_top)


def _is_published(source: Source, code: Code) -> bool:
    """The users of a library can import any module of it."""
    if source.language == "Python":
        manifests = [it for name in ("setup.py", "setup.cfg", "pyproject.toml") for it in _named(code, name)]
        return any(re.search(r"\[build-system\]|\bsetup\(|\[metadata\]", it.text) for it in manifests)
    manifests = _named(code, "package.json") if source.language in SCRIPTS else []
    return any(re.search(r'"(files|exports|publishConfig|peerDependencies)"\s*:', it.text) for it in manifests)


def _is_imported_from_outside(source: Source, code: Code) -> bool:
    """Another member of a workspace imports it through the project's folder or package, as `@shop/lib/mailer`."""
    folder = basename(source.path.removesuffix(source.name).rstrip("/"))
    packages = re.findall(r'"name"\s*:\s*"([^"]+)"', "".join(it.text for it in _named(code, "package.json")))
    owners = "|".join(re.sub(r"[^\w@/-]", ".", it) for it in {folder, *packages, source.name.partition("/")[0]})
    stem = re.sub(r"[^\w-]", ".", basename(source.name).partition(".")[0])
    return bool(folder) and code.matches_outside(f"({owners})[/.]([[:alnum:]_./-]*[/.])?{stem}([^[:alnum:]_-]|$)")


def _is_globbed(source: Source, code: Code) -> bool:
    """As in `entities: ["src/entity/*.ts"]` or `"**/*.entity.js"`."""
    folder, kind = basename(dirname(source.name)), splitext(splitext(source.name)[0])[1]
    globs = [f"{folder}/*"] * (folder not in ("", "src")) + [f"*{kind}"] * bool(kind)
    return any(glob in it.text for glob in globs for it in code.texts.values() if "tsconfig" not in it.name)
