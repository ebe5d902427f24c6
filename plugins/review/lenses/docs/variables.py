"""Environment variables that the reader is told to set."""

import re
from collections.abc import Iterable, Iterator

from .claims import Claim, Statement
from .codebase import Codebase
from .documents import Code, Document, is_guide
from .shell import NOT_MEANT, Command

_NAME = re.compile(r"[A-Z][A-Z0-9]*(_+[A-Z0-9]+)+")
_TABLE_ROW = re.compile(r"\| *[`*]*(\w+)[`*]* *\|(?!.*(?i:deprecated|removed|no longer))")
_TOLD_TO_SET = re.compile(r"\benv(ironment(al)?)?[ -]var|\.env\b|\b(set|export)( the)? `\w+_", re.IGNORECASE)
_SET_BY_OTHERS = re.compile(
    r"\b(sets|injects|provides|exposes|automatically|(set|provided|injected) by)\b", re.IGNORECASE
)
_READ_BY_OTHERS = re.compile(
    r"(AWS|AMAZON|AZURE|ARM|GOOGLE|GCP|GCLOUD|CLOUDSDK|CLOUDFLARE|CF|OTEL|DD|NODE|NPM|YARN|PNPM|DOCKER|COMPOSE|BUILDKIT"
    r"|BUILDX|KUBE\w*|HELM|SKAFFOLD|TF|GIT|GH|GITHUB|GITLAB|CI|JAVA|JDK|MAVEN|GRADLE|SPRING|ANDROID|PYTHON\w*|PIP|UV|POETRY"
    r"|PYTEST|CONDA|VIRTUAL|FLASK|DJANGO|RAILS|RACK|BUNDLE|ASPNETCORE|DOTNET|CARGO|RUST\w*|GO\w*|CGO|CMAKE|LD|DYLD|LC|XDG"
    r"|SSL|SSH|SLS|SERVERLESS|POSTGRES|PG\w*|MYSQL|MONGO|CUDA|HF|OPENAI|ANTHROPIC|GRPC|PLAYWRIGHT|PUPPETEER|YOUR|MY)_"
    r"|.*_(PROXY|HOME|OPTS|OPTIONS|PATH|FLAGS)$"
)
_OWN_PROGRAMS = re.compile(r"npm|yarn|pnpm|node|python[\d.]*|go|cargo|make|java|ruby|php|dotnet|\./.*")


def check_variables(document: Document, commands: Iterable[Command], codebase: Codebase) -> Iterator[Claim]:
    for line, name in _named(document, commands):
        if _NAME.fullmatch(name) and (claim := _judge(document, line, name, codebase)):
            yield claim


def _named(document: Document, commands: Iterable[Command]) -> Iterator[tuple[int, str]]:
    lines = document.text.split("\n")
    scripted = _scripted_lines(document)
    for command in commands:
        # Among values that the page's own commands expand, one more is a leftover and not a setting.
        exported = not command.words and "export " in lines[command.line - 1] and command.line not in scripted
        if not command.doubtful and (exported or (command.words and _OWN_PROGRAMS.fullmatch(command.words[0]))):
            yield from ((command.line, it) for it in command.assigned)
    if _TOLD_TO_SET.search(document.text):
        yield from ((number, found[1]) for number, line in enumerate(lines, 1) if (found := _TABLE_ROW.match(line)))
    for code in document.code:
        told = code.language in ("env", "dotenv") or _TOLD_TO_SET.search(code.lead)
        if not told or NOT_MEANT.search(code.lead) or _is_set_by_others(code, lines):
            continue
        for line, text in enumerate(code.text.split("\n"), code.line):
            if found := re.match(r"(\w+)(=|$)" if code.inline else r"(\w+)=", text):
                yield line, found[1]


def _scripted_lines(document: Document) -> set[int]:
    expanded = set(re.findall(r"\$\{?(\w+)", document.text))
    blocks = (it for it in document.code if len(expanded & set(re.findall(r"export (\w+)=", it.text))) > 1)
    return {line for it in blocks for line in range(it.line, it.line + it.text.count("\n") + 1)}


def _is_set_by_others(code: Code, lines: list[str]) -> bool:
    """A list's introduction may say that a platform sets what follows."""
    above = (it for it in reversed(lines[: code.line]) if it.strip() and not re.match(r"\s|[-*|]", it))
    return _SET_BY_OTHERS.search(next(above, "")) is not None


def _judge(document: Document, line: int, name: str, codebase: Codebase) -> Claim | None:
    project = codebase.project
    statement = Statement("env_var", f"set {name}", document.path, line, name, project.path)
    if place := codebase.mentioned(name, project.folder):
        return statement.holds(place)
    if _READ_BY_OTHERS.match(name) or re.search(rf"(\$\{{?|[%<\[]|\$env:|env[.:(\[]+.?){name}\b", document.text):
        return None
    parts = re.split("_+", name.lower())
    if _is_dependency(parts[0], codebase) or _is_tool(parts[0], document):
        return None
    if place := _bound(parts, codebase) or codebase.mentioned(name, ""):
        return statement.holds(place)
    removed = codebase.removed_from_code(name)
    if not (removed or is_guide(document.path)):
        return None
    return statement.drifted("no code or configuration mentions it", None, removed)


def _is_tool(word: str, document: Document) -> bool:
    """KO_DOCKER_REPO is read by ko, which the page runs or has the reader install."""
    runs = any(re.search(rf"^\s*(\$ )?{word} ", it.text, re.MULTILINE) for it in document.code)
    return runs or re.search(rf"\binstall \W?{word}\b", document.text, re.IGNORECASE) is not None


def _is_dependency(word: str, codebase: Codebase) -> bool:
    """SENTRY_DSN is read by the package sentry-sdk. The project's own name in its manifest is no such sign."""
    texts = "\n".join(codebase.manifests.values()).lower()
    others = re.sub(r"""^\W*(name|description|module|url|homepage|repository)\b.*""", "", texts, flags=re.MULTILINE)
    return re.search(rf"""(^|["'@/>]){word}(?![a-z0-9.])""", others, re.MULTILINE) is not None


def _bound(parts: list[str], codebase: Codebase) -> str | None:
    """Frameworks read APP_DB_HOST into db.host or dbHost, and code builds names from a prefix."""
    folder = codebase.project.folder
    prefix = codebase.mentioned(f"""["'`]{parts[0].upper()}_*(["'`]|[$]?[{{]|%s)""", folder)
    if prefix and (place := codebase.mentioned("[_.-]*".join(parts[1:]), folder, any_case=True)):
        return place
    return codebase.mentioned(f"(^|[^A-Za-z_]){'[_.:-]*'.join(parts)}($|[^A-Za-z_])", folder, any_case=True)
