"""Runtime dependencies that nothing in the project names."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from posixpath import basename, dirname

from protoagent.sdk import listed

from ...estate.layout import is_under
from .code import Code, Gap, Outcome, Source
from .kinds import SCRIPTS, language_of
from .npm_locks import read_npm_lock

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

_SIBLING = re.compile(r':\s*"(\*"|workspace:|file:|link:)')
_NO_LOCK = "only a lock file of npm, pnpm or Yarn 2 can tell that from another package's peer"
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
_REQUIREMENT = re.compile(r"[A-Za-z][\w.-]*+(?![+:/])")
_FROZEN = re.compile(
    r"^\s*# via\b|^(certifi|idna|six|markupsafe|itsdangerous|typing.extensions|jmespath)==", re.I | re.M
)


@dataclass(frozen=True)
class _Declared:
    name: str
    used_as: str
    """A regex that any use matches."""
    doubt: str = ""
    """Why it may be needed although nothing names it."""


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
    unnamed = [it for it in declared if not re.search(it.used_as, text, re.IGNORECASE)]
    for doubt in sorted({it.doubt for it in unnamed if it.doubt}):
        names = listed((it.name for it in unnamed if it.doubt == doubt), 8)
        yield Gap("dead_code", f"Nothing names {names}, but {doubt}.", (manifest.path,))
    for dependency in (it for it in unnamed if not it.doubt):
        if _serves_a_sibling(dependency.name, manifest, code):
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


def _serves_a_sibling(name: str, manifest: Source, code: Code) -> bool:
    """A workspace's library may import a package that only the application which uses it declares."""
    needs_a_sibling = basename(manifest.name) == "package.json" and _SIBLING.search(manifest.text)
    pattern = re.sub(r"[^\w@/-]", ".", name)
    return bool(needs_a_sibling) and code.matches_outside(f"""["']{pattern}["'/]""")


def _npm(manifest: Source, code: Code) -> list[_Declared]:
    """The lock file knows which packages are another's peer, and what their commands are called."""
    package = json.loads(manifest.text)
    if not any(it.language in SCRIPTS for it in code.own):
        return []  # Its packages are tools for a project in another language.
    names = list(package.get("dependencies") or {})
    about = ("name", "description", "keywords", "repository", "homepage", "bugs", "dependencies", "devDependencies")
    settings = json.dumps({key: value for key, value in package.items() if key not in about})
    everything = [*names, *(package.get("devDependencies") or {})]
    lock = read_npm_lock(code.nearest_npm_lock(dirname(manifest.path)))

    def indirect(name: str) -> bool:
        scope, _, last = name.rpartition("/")
        stem = _NPM_PEERS.get(name, last)
        wrapped = any(
            stem in it or (scope and it.startswith(scope)) for it in everything if it != name and "@types/" not in it
        )
        is_needed = lock and (name in lock.peers or any(it in settings for it in lock.commands.get(name, ())))
        return bool(_NPM_INDIRECT.search(name) or last in settings or wrapped or is_needed)

    quoted = r"""(?<![\w-]){}(?![\w-])"""
    return [
        _Declared(it, quoted.format(re.escape(it)), "" if lock or it in _NPM_LEAVES else _NO_LOCK)
        for it in names
        if not (package.get("workspaces") or indirect(it))
    ]


def _python(requirements: list[str], frozen: bool = False) -> list[_Declared]:
    written = [found[0] for it in requirements if (found := _REQUIREMENT.match(it.strip()))]
    names = {it.lower().replace("_", "-"): it for it in written}
    unknown = names.keys() - _PYTHON_MODULES.keys()

    def doubt(name: str) -> str:
        if frozen:
            return "a frozen list also holds what its packages need"
        if name in unknown:
            return "a package may be imported under another name, or run as a command"
        is_extended = any(name in other for other in names if other != name)
        return "another package may need it" if is_extended or (name in _OFTEN_PULLED_IN and unknown) else ""

    def used_as(name: str) -> str:
        spelled = re.sub(r"[.-]", "[-_.]?", name)
        return rf"\b({_PYTHON_MODULES.get(name, spelled)}|{spelled})\b"

    return [_Declared(names[it], used_as(it), doubt(it)) for it in names]


def _requirements(manifest: Source, _: Code) -> list[_Declared]:
    return _python(manifest.lines, frozen=bool(_FROZEN.search(manifest.text)))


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
