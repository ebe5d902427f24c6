"""The programs that a job may read: the system, the toolchains on PATH, and what its command line names."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from protoagent.jobs.sandbox.view import exists, is_file, real, within

_SYSTEM = "usr bin sbin lib lib32 lib64 libx32 etc opt sys nix gnu snap run/current-system var/cache/fontconfig"
SYSTEM = [Path("/", it) for it in _SYSTEM.split()]
_ROOTS_SECRETS = [Path("/etc", it) for it in ("shadow", "shadow-", "gshadow", "gshadow-", "ssh", "ssl/private")]

_MANAGERS = (
    ".pyenv .rbenv .nodenv .nvm .rustup .asdf .volta .sdkman .local/pipx .local/share/pipx .local/share/mise "
    ".local/share/fnm .local/share/uv/python .local/share/uv/tools .python-version .tool-versions .nvmrc"
)
_PROGRAM_FOLDERS = ("bin", "sbin", "shims", "condabin")
_PACKAGED = [Path(it) for it in ("/usr/bin", "/usr/sbin", "/bin", "/sbin")]
_PATH_IN_TEXT = re.compile(r"(?:^|(?<=[\s=\"'>,;|&(])|(?<=file://))(?:~|\$HOME|\$\{HOME\})?/[^\s\"'<>,;:|&()]+")


def system_secrets() -> list[Path]:
    """A service's config and its tokens, and what only a daemon that runs as root could read."""
    return [Path("/etc/protoagent"), *(_ROOTS_SECRETS if os.geteuid() == 0 else ())]


def managers(home: Path) -> list[Path]:
    """The folders of version managers, whose shims on PATH are no use without them."""
    return [home / it for it in _MANAGERS.split() if exists(home / it)]


def on_path(env: Mapping[str, str], home: Path) -> Iterator[Path]:
    for folder in dict.fromkeys(Path(it) for it in env.get("PATH", "").split(os.pathsep) if it.startswith("/")):
        if folder in _PACKAGED:
            continue
        yield folder
        yield from _installation(folder, home)
        with suppress(OSError), os.scandir(folder) as entries:
            links = [it.path for it in entries if it.is_symlink() and "/" in os.readlink(it.path)]  # noqa: PTH115
            for target in {real(Path(it)) for it in links}:
                if target.is_file() and not within(target, SYSTEM):
                    yield from program(target, home)
    yield from home.glob(".local/lib/python*/site-packages")


def program(file: Path, home: Path) -> list[Path]:
    """A file, with the installation that it is a program of."""
    return [file, *_installation(file.parent, home), *_installation(real(file).parent, home)]


def named_files(argv: Sequence[str], home: Path) -> list[Path]:
    """The files, and not the folders, that the words name by a full path. A word may be a whole shell command."""
    words = [*argv]
    for word in argv:
        with suppress(ValueError):
            words += shlex.split(word)
    paths = [_expanded(it, home) for it in words if it.startswith(("/", "~/", "$HOME/", "${HOME}/"))]
    paths += [path for word in argv for path in paths_in(word, home)]
    return [it for it in dict.fromkeys(paths) if is_file(it) and not within(it, [Path("/proc")])]


def paths_in(text: str, home: Path) -> list[Path]:
    return [_expanded(it, home) for it in _PATH_IN_TEXT.findall(text) if not it.startswith("//")]


def is_environment(folder: Path) -> bool:
    """Installed packages, which are a toolchain even where they lie in the user's checkout."""
    return folder.name == "node_modules" or any(exists(folder / it) for it in ("pyvenv.cfg", "conda-meta"))


def _installation(programs: Path, home: Path) -> list[Path]:
    """What the programs in a folder need. The folder above is not always theirs: it may be a project, or the home."""
    if packages := [it for it in programs.parents if it.name == "node_modules"]:
        return packages[-1:]
    prefix = programs.parent
    if programs.name not in _PROGRAM_FOLDERS or prefix in (home, home / ".local", Path("/")):
        return []
    if exists(prefix / "pyvenv.cfg"):
        python = real(programs / "python")
        return [prefix, programs / "python", *_whole_or_libraries(python.parent.parent, home)]
    return _whole_or_libraries(prefix, home)


def _whole_or_libraries(prefix: Path, home: Path) -> list[Path]:
    marks = ("conda-meta", "Cellar", "pkg/tool", "lib/node_modules", "lib/rustlib", "lib/modules", "libexec")
    if prefix not in (home, home / ".local") and any(exists(prefix / it) for it in marks):
        return [prefix]
    return [prefix / it for it in ("bin", "lib", "lib64", "include")]


def _expanded(text: str, home: Path) -> Path:
    return Path(os.path.normpath(re.sub(r"^(~|\$HOME|\$\{HOME\})", lambda _: str(home), text)))
