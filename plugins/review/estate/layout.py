"""The closed lists of names that decide what is a project, and what is not the project's own."""

import re
from fnmatch import translate

EXCLUDED_DIRS = frozenset(
    """.cache .direnv .git .gradle .hg .idea .m2 .mypy_cache .next .nox .nuxt .pytest_cache .ruff_cache .svelte-kit
    .svn .terraform .tox .venv .vscode Pods __pycache__ bin bower_components build coverage dist htmlcov node_modules
    obj out site-packages target third_party vendor venv""".split()  # noqa: SIM905
)

STACKS = {
    "node": ("package.json",),
    "python": ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"),
    "go": ("go.mod",),
    "rust": ("Cargo.toml",),
    "jvm": ("pom.xml", "build.gradle", "build.gradle.kts"),
    "scala": ("build.sbt",),
    "php": ("composer.json",),
    "ruby": ("Gemfile", "*.gemspec"),
    "dotnet": ("*.csproj", "*.fsproj", "*.sln"),
    "cpp": ("CMakeLists.txt",),
    "dart": ("pubspec.yaml",),
    "elixir": ("mix.exs",),
    "swift": ("Package.swift", "*.xcodeproj", "*.xcworkspace"),
    "deno": ("deno.json", "deno.jsonc"),
}
FOLDER_MANIFESTS = (".xcodeproj", ".xcworkspace")
SBOM_NAMES = ("*.spdx.json", "*.cdx.json", "*.spdx", "bom.json", "sbom*.json", "sbom*.xml")

_STACK_OF = {pattern: stack for stack, patterns in STACKS.items() for pattern in patterns}
_DOCKERFILE = re.compile(
    r"(docker|container)file([.-](?!.*(ignore|md|py|[jt]s|go|r[bs])$).+)?|.+\.dockerfile", re.IGNORECASE
)
_SBOM = re.compile("|".join(map(translate, SBOM_NAMES)), re.IGNORECASE)


def detector_of(name: str) -> str | None:
    """The entry of the detector list that a file name matches."""
    pattern = name if name in _STACK_OF else f"*{name[name.rfind('.') :]}"
    return pattern if pattern in _STACK_OF else None


def stack_of(name: str) -> str | None:
    return _STACK_OF.get(detector_of(name) or "")


def is_dockerfile(name: str) -> bool:
    return _DOCKERFILE.fullmatch(name) is not None


def is_sbom(name: str) -> bool:
    return _SBOM.match(name) is not None


def is_under(path: str, prefix: str) -> bool:
    """Whole segments only: `app` is not a prefix of `apple`. The empty prefix is the repository."""
    return not prefix or path == prefix or path.startswith(f"{prefix}/")
