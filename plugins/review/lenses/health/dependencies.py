"""Runtime dependencies that nothing in the project names."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from posixpath import basename, dirname
from typing import Any

from ...estate.layout import is_under
from .code import Code, Gap, Outcome, Source
from .kinds import SCRIPTS, language_of

_NOT_A_USE = re.compile(
    r"(\.(md|rst|lock|sum)|-lock\.(json|yaml)|shrinkwrap\.json|\.(cdx|spdx)\.json|bom[\w.-]*)$", re.I
)

# Loaded by name, by another package or by a tool, or run as a command.
_NPM_INDIRECT = re.compile(
    r"^@(types|babel|angular|emotion|nestjs|swc|fontsource|popperjs|testing-library|opentelemetry|vue|nuxtjs|grpc)/|"
    r"(^|[/-])(plugins?|presets?|loader|cli|config|polyfills?|adapter|driver|theme|runtime|types|webpack|eslint|babel|"
    r"serverless|postcss|jest|karma|grunt|gulp|scripts|native|expo|dev|bin|pino|prettier|lint|tools)([/-]|$)|"
    r"^(typescript|tslib|ts-node|tsx|core-js|react|react-dom|react-is|vue|svelte|next|nuxt|rxjs|zone\.js|graphql|sass|"
    r"node-sass|less|stylus|sharp|pg|pg-hstore|mysql2?|mariadb|(better-)?sqlite3|tedious|mssql|oracledb|mongodb|pug|jade|"
    r"ejs|hbs|handlebars|reflect-metadata|class-(validator|transformer)|encoding|bufferutil|utf-8-validate|nodemon|pm2|"
    r"npm|yarn|mocha|vite|esbuild|tailwindcss|autoprefixer|jquery|popper\.js|prop-types|prisma|concurrently|husky|"
    r"source-map-support|google-protobuf)$"
)
# Each is loaded by packages with this in their names.
_NPM_PEERS = {"aws-sdk": "aws", "chart.js": "chart", "js-yaml": "config", "dotenv": "config", "moment": "date"}

# Without a lock file nothing shows what is another package's peer. These seldom are.
_NPM_LEAVES = frozenset(
    """async axios bcrypt bcryptjs bluebird body-parser chalk cheerio cookie-parser cors got helmet js-yaml jsonwebtoken
    lodash mkdirp moment morgan nanoid node-fetch ramda request request-promise rimraf superagent underscore uuid
    validator xml2js""".split()  # noqa: SIM905
)

# A Python package's name does not give its module's, so only these are judged. Each is used by importing it.
_PYTHON_MODULES = {
    name: name.replace("-", "_")
    for name in """arrow boto3 celery django elasticsearch faker fastapi flask flask-cors flask-login flask-migrate
    flask-restful flask-sqlalchemy httpx loguru marshmallow matplotlib nltk openai pandas paramiko pendulum pymongo
    pynamodb requests scipy seaborn selenium sqlalchemy stripe structlog tabulate tenacity tqdm tweepy
    twilio""".split()  # noqa: SIM905
} | {"beautifulsoup4": "bs4", "pyyaml": "yaml", "scikit-learn": "sklearn", "opencv-python": "cv2", "pyjwt": "jwt"}
_OFTEN_PULLED_IN = {
    "requests",
    "pyyaml",
    "boto3",
    "httpx",
    "tqdm",
    "tenacity",
    "pyjwt",
    "sqlalchemy",
    "scipy",
    "pandas",
}
_FROZEN = re.compile(
    r"^\s*# via\b|^(certifi|idna|six|markupsafe|itsdangerous|typing.extensions|jmespath)==", re.I | re.M
)


@dataclass(frozen=True)
class _Declared:
    name: str
    used_as: str
    """A regex that any use matches."""
    may_be_a_peer: bool = False


def unused_dependencies(code: Code) -> Iterator[Outcome]:
    if code.unsearched:
        return
    for manifest in code.manifests:
        name = basename(manifest.name)
        if name in _READERS:
            try:
                declared = _READERS[name](manifest, code)
            except (ValueError, TypeError, AttributeError, RecursionError):
                reason = f"{manifest.name} does not parse, so its dependencies were not checked."
                yield Gap("dead_code", reason, (manifest.path,), lapse=True)
            else:
                yield from _unused(manifest, declared, code)
        elif not name.endswith(".sln"):
            yield Gap("dead_code", f"Unused dependencies are not looked for in {name}.", (manifest.path,))


def _unused(manifest: Source, declared: list[_Declared], code: Code) -> Iterator[Outcome]:
    if not any(is_under(it.name, dirname(manifest.name)) for it in code.own):
        return  # A layer or a tool set, whose users are elsewhere.
    users = [it for it in code.texts.values() if basename(it.name) not in _READERS and not _NOT_A_USE.search(it.name)]
    text = "\n".join(it.text for it in users)
    for dependency in declared:
        if re.search(dependency.used_as, text, re.IGNORECASE):
            continue
        if dependency.may_be_a_peer:
            reason = f"Nothing names {dependency.name}, but with no package-lock.json it cannot be told from a peer."
            yield Gap("dead_code", reason, (manifest.path,))
            continue
        name = re.escape(dependency.name)
        starts = re.search(r'"dependencies"\s*:|^\[dependencies\]|^dependencies\b', manifest.text, re.MULTILINE)
        place = re.compile(rf"""(?:^|(?<=[\s"'])){name}(?![\w./-])""", re.IGNORECASE | re.MULTILINE)
        found = place.search(manifest.text, starts.start() if starts else 0)
        yield manifest.finding(
            "dead_code",
            "unused-dependency",
            "low",
            manifest.line_at(found.start()) if found else 1,
            f"Remove the unused dependency {dependency.name} from {manifest.path}",
            "Remove it, and run the tests.",
            subject=dependency.name,
            detail="No source, script or configuration file of the project names it.",
        )


def _npm(manifest: Source, code: Code) -> list[_Declared]:
    """The lock file knows which packages are another's peer, and what their commands are called."""
    package = json.loads(manifest.text)
    if not any(it.language in SCRIPTS for it in code.own):
        return []  # Its packages are tools for a project in another language.
    names = list(package.get("dependencies") or {})
    about = ("name", "description", "keywords", "repository", "homepage", "bugs", "dependencies", "devDependencies")
    settings = json.dumps({key: value for key, value in package.items() if key not in about})
    everything = [*names, *(package.get("devDependencies") or {})]
    lock = code.texts.get(manifest.name.removesuffix(".json") + "-lock.json")
    locked: dict[str, Any] = json.loads(lock.text).get("packages", {}) if lock else {}
    peers = {peer for it in locked.values() for peer in it.get("peerDependencies", {})}

    def indirect(name: str) -> bool:
        scope, _, last = name.rpartition("/")
        stem = _NPM_PEERS.get(name, last)
        wrapped = any(
            stem in it or (scope and it.startswith(scope)) for it in everything if it != name and "@types/" not in it
        )
        is_run = any(it in settings for it in locked.get(f"node_modules/{name}", {}).get("bin", {}))
        return bool(_NPM_INDIRECT.search(name) or name in peers or last in settings or wrapped or is_run)

    quoted = r"""(?<![\w-]){}(?![\w-])"""
    return [
        _Declared(it, quoted.format(re.escape(it)), may_be_a_peer=not (locked or it in _NPM_LEAVES))
        for it in names
        if not (package.get("workspaces") or indirect(it))
    ]


def _python(requirements: list[str]) -> list[_Declared]:
    written = [found[0] for it in requirements if (found := re.match(r"[A-Za-z][\w.-]*", it.strip()))]
    names = {it.lower().replace("_", "-"): it for it in written}
    unknown = names.keys() - _PYTHON_MODULES.keys()
    return [
        _Declared(names[name], rf"\b({_PYTHON_MODULES[name]}|{name})\b")
        for name in names
        if name in _PYTHON_MODULES
        and not any(name in other for other in names if other != name)
        and not (name in _OFTEN_PULLED_IN and unknown)
    ]


def _requirements(manifest: Source, _: Code) -> list[_Declared]:
    """A frozen or compiled list holds the dependencies of dependencies too."""
    return [] if _FROZEN.search(manifest.text) else _python(manifest.lines)


def _pyproject(manifest: Source, _: Code) -> list[_Declared]:
    table = tomllib.loads(manifest.text)
    poetry = table.get("tool", {}).get("poetry", {}).get("dependencies", {})
    return _python([*table.get("project", {}).get("dependencies", []), *(it for it in poetry if it != "python")])


def _go(manifest: Source, _: Code) -> list[_Declared]:
    direct = re.findall(r"^(?:require[ \t]+|[ \t]+)([\w.~/-]+) v[^\s]+[ \t]*$", manifest.text, re.MULTILINE)
    return [_Declared(it, re.escape(it)) for it in direct if manifest.text.count(it) == 1]


def _cargo(manifest: Source, code: Code) -> list[_Declared]:
    """A crate that is listed with features, or that links a library, may be there only to switch something on."""
    table = tomllib.loads(manifest.text)
    features = json.dumps(table.get("features", {}))
    macros = any("derive(" in it.text for it in code.texts.values() if language_of(it.name) == "Rust")
    return [
        _Declared(name, re.sub(r"^rust-|[-_](rs|wasi)$", "", name).replace("-", "[-_]?"))
        for name, wanted in table.get("dependencies", {}).items()
        if isinstance(wanted, str)
        and name not in features
        and not name.endswith(("-sys", "openssl"))
        and not (macros and name.startswith(("serde", "prost")) and name != "serde_json")
    ]


_READERS: dict[str, Callable[[Source, Code], list[_Declared]]] = {
    "package.json": _npm,
    "requirements.txt": _requirements,
    "requirements.in": _requirements,
    "pyproject.toml": _pyproject,
    "go.mod": _go,
    "Cargo.toml": _cargo,
}
