"""The runtimes, base images and frameworks that a project's files name, each with its line."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ...estate.layout import is_dockerfile
from ...estate.runtimes import declares_runtime, read_runtimes
from .pins import Lines, Pin

_IMAGES = {
    **{name: name for name in ("node", "python", "ruby", "php", "elixir", "debian", "ubuntu", "alpine", "centos")},
    **dict.fromkeys(("eclipse-temurin", "amazoncorretto", "ibm-semeru-runtimes", "sapmachine"), "java"),
    "golang": "go",
    "java": "java-image",
    "openjdk": "openjdk-image",
}
_CODE_NAMES = {
    "wheezy": "debian 7",
    "jessie": "debian 8",
    "stretch": "debian 9",
    "buster": "debian 10",
    "bullseye": "debian 11",
    "bookworm": "debian 12",
    "trixie": "debian 13",
    "precise": "ubuntu 12.04",
    "trusty": "ubuntu 14.04",
    "xenial": "ubuntu 16.04",
    "bionic": "ubuntu 18.04",
    "focal": "ubuntu 20.04",
    "jammy": "ubuntu 22.04",
    "noble": "ubuntu 24.04",
    "boron": "node 6",
    "carbon": "node 8",
    "dubnium": "node 10",
    "erbium": "node 12",
    "fermium": "node 14",
    "gallium": "node 16",
    "hydrogen": "node 18",
    "iron": "node 20",
}
_FRAMEWORKS = {
    ("pypi", "django"): "django",
    ("gem", "rails"): "rails",
    ("composer", "laravel/framework"): "laravel",
    ("npm", "@angular/core"): "angular",
    ("npm", "angular"): "angularjs",
    ("npm", "vue"): "vue",
    **{
        ("maven", f"org.springframework.boot:spring-boot{it}"): "spring-boot"
        for it in ("", "-starter-parent", "-dependencies", "-starter", "-starter-web", "-gradle-plugin")
    },
}
_FROM = re.compile(r"^[ \t]*FROM[ \t]+(?:--\S+[ \t]+)*(\S+)(?:[ \t]+AS[ \t]+(\S+))?", re.IGNORECASE | re.MULTILINE)
_HOSTED = re.compile(r"""^[ \t]*(?:[rR]untime: *["']?(nodejs|python|ruby|dotnet)|(python)-)(\d[\d.]*)""", re.MULTILINE)
_COMPOSE_IMAGE = re.compile(r"""^[ \t]+image: *["']?([^\s"']+)""", re.MULTILINE)
_HOSTING_FILES = re.compile(r"(serverless|template|app)\.ya?ml|runtime\.txt")
_COMPOSE_FILES = re.compile(r"(docker-)?compose[\w.-]*\.ya?ml")
# These say what the code can be built with or for, and not what runs it.
_LOWER_BOUNDS = ("go.mod", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts")


@dataclass(frozen=True)
class InUse:
    runtime: str
    version: str
    """As written."""
    path: str
    line: int
    is_minimum: bool = False
    """Any later version will do."""
    only_builds: bool = False
    """It is an earlier stage of a Dockerfile, and not in the image."""


def names_runtime(path: str) -> bool:
    name = posixpath.basename(path)
    listed = name in (".node-version", "Directory.Build.props") or declares_runtime(name) or is_dockerfile(name)
    return listed or bool(_HOSTING_FILES.fullmatch(name) or _COMPOSE_FILES.fullmatch(name))


def runtimes_in(path: str, text: str) -> Iterator[InUse]:
    name, lines = posixpath.basename(path), Lines(text)
    if is_dockerfile(name):
        yield from _base_images(path, text)
    elif _COMPOSE_FILES.fullmatch(name):
        for it in _COMPOSE_IMAGE.finditer(text):
            yield from (InUse(*named, path, lines.at(it.start())) for named in _in_image(it[1]))
    elif _HOSTING_FILES.fullmatch(name):
        for it in _HOSTED.finditer(text):
            yield InUse((it[1] or it[2]).removesuffix("js"), it[3], path, lines.at(it.start()))
    else:
        read_as = {".node-version": ".nvmrc", "Directory.Build.props": "shared.csproj"}.get(name, name)
        for declared in read_runtimes(read_as, text):
            if version := declared.version:
                named, is_minimum = _judged(declared.name, version)
                line = _line_of(declared.name, version, text)
                yield InUse(declared.name, named, path, line, is_minimum or name in _LOWER_BOUNDS)


def frameworks_in(files: Mapping[str, list[Pin]]) -> Iterator[InUse]:
    for path, pins in files.items():
        for it in pins:
            if it.shipped and (name := _FRAMEWORKS.get((it.type, it.name.lower()))):
                yield InUse(name, it.version, path, it.line)


def _judged(runtime: str, written: str) -> tuple[str, bool]:
    """The version to judge, and whether it is only a minimum. Of a bounded range, that is the last that it allows."""
    if (upper := re.fullmatch(r"[^|]*<(=?) *(\d{1,4})(?:\.(\d{1,4}))?(\.0)?", written)) and runtime == "node":
        return str(int(upper[2]) - (not (upper[1] or int(upper[3] or 0)))), False
    if upper and int(upper[3] or 0):
        return f"{upper[2]}.{int(upper[3]) - (not upper[1])}", False
    any_minor = runtime != "node" and re.search(r"\^|~[=>]? *\d+\.\d+$", written)
    named = _CODE_NAMES.get(written.lower().removeprefix("lts/"), written).removeprefix("node ")
    return named, bool(any_minor or re.search("(?<!~)>|<", written))


def _line_of(runtime: str, version: str, text: str) -> int:
    """The line that has the version beside a word for the runtime, or else the first that has the version."""
    lines = [(number, line) for number, line in enumerate(text.lower().split("\n"), 1) if version.lower() in line]
    keyed = (number for number, line in lines if re.search(rf"\b{runtime}\b|framework|compiler|compatib", line))
    return next(keyed, lines[0][0] if lines else 1)


def _base_images(path: str, text: str) -> Iterator[InUse]:
    defaults = dict(reversed(re.findall(r"""(?im)^[ \t]*ARG[ \t]+(\w+)=["']?([^\s"']+)""", text)))
    stages, lines = list(_FROM.finditer(text)), Lines(text)
    in_image: set[str] = set()
    for stage in reversed(stages):
        if ships := stage is stages[-1] or (stage[2] or "").lower() in in_image:
            in_image.add(stage[1].lower())
        image = re.sub(r"\$\{?(\w+)(?::-([^}]*))?\}?", lambda it: defaults.get(it[1]) or it[2] or "?", stage[1])
        for named in _in_image(image):
            yield InUse(*named, path, lines.at(stage.start()), only_builds=not ships)


def _in_image(image: str) -> Iterator[tuple[str, str]]:
    """The runtime that an image is named for, then the system under it."""
    name, _, tag = image.lower().partition("@")[0].rpartition(":")
    official = re.sub(r"^(docker\.io/|public\.ecr\.aws/(docker|lambda)/)?(library/)?", "", name)
    runtime = "dotnet" if re.match(r"mcr\.microsoft\.com/dotnet/(?!framework)", name) else _IMAGES.get(official)
    if runtime and (version := re.match(r"\d+(\.\d+)*", tag)):
        yield runtime, version[0]
    elif jdk := re.search(r"(?:jdk|temurin|corretto)-?(\d+)", tag):
        yield "java", jdk[1]
    for word in tag.split("-"):
        if system := _CODE_NAMES.get(word) or (re.fullmatch(r"alpine\d+\.\d+", word) and f"alpine {word[6:]}"):
            named, _, release = system.partition(" ")
            if named != "node" or runtime == "node":
                yield named, release
