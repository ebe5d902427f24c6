"""Working out all that one job is given, and making its folders. Everything here blocks."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from protoagent.basics.text import digest, safe_name
from protoagent.jobs.processes import CannotStart
from protoagent.jobs.sandbox import toolchains
from protoagent.jobs.sandbox.access import Command, JobAccess, Policy
from protoagent.jobs.sandbox.daemons import Daemons
from protoagent.jobs.sandbox.home import furnish, furnish_passing
from protoagent.jobs.sandbox.logins import LentLogin
from protoagent.jobs.sandbox.loopback import loopback_ports
from protoagent.jobs.sandbox.mirrors import MirrorFile, mirror_files
from protoagent.jobs.sandbox.python import python_aids
from protoagent.jobs.sandbox.variables import configures_tools, is_of_the_users_home, service_addresses
from protoagent.jobs.sandbox.view import View, exists, real, within
from protoagent.storage.files import remove

_LANDLOCK_READS = [Path(it) for it in ("/proc", "/etc/resolv.conf", "/run/systemd/resolve", "/dev/urandom")]
_LANDLOCK_WRITES = [Path("/dev", it) for it in ("null", "zero", "full", "random", "shm")]
_NO_PROXY = re.compile(r"^.*no[-_]?proxy.*$", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Scratch:
    """The folders of one job, which are deleted when it ends."""

    private: Path
    """Under the instance root. The job can read it."""
    temporary: Path
    """In the system's temporary folder, since the path of a Unix socket has to be short."""

    @classmethod
    def make(cls, root: Path) -> "Scratch":
        (jobs := root / "sandbox" / "jobs").mkdir(parents=True, exist_ok=True, mode=0o700)
        return cls(real(Path(tempfile.mkdtemp(dir=jobs))), real(Path(tempfile.mkdtemp(prefix=_prefix(root)))))

    def remove(self) -> None:
        remove(self.private)
        remove(self.temporary)

    @staticmethod
    def remove_leftovers(root: Path) -> None:
        for folder in (root / "sandbox" / "jobs", *Path(tempfile.gettempdir()).glob(f"{_prefix(root)}*")):
            with suppress(OSError, RecursionError):
                if folder.lstat().st_uid == os.getuid():
                    remove(folder)


@dataclass(frozen=True)
class Prepared:
    """A job that any kind of sandbox can start."""

    command: Command
    unconfined_env: Mapping[str, str] = field(repr=False)
    folder: Path
    view: View
    scratch: Scratch
    home: Path
    user_home: Path
    ports: Sequence[int] = ()
    control_port: int | None = None
    logins: Sequence[LentLogin] = ()
    lost_credentials: Sequence[Path] = ()
    """The mirrors' files whose copies lack something."""


@dataclass(frozen=True)
class Preparer:
    kind: str
    policy: Policy
    daemons: Daemons
    hidden: Sequence[Path]

    def prepare(self, command: Command, access: JobAccess, scratch: Scratch) -> Prepared:
        policy, user_home = self.policy, Path(command.env.get("HOME") or Path.home())
        lasting, folder = home_of(self.daemons.root, access.home), real(access.folder)
        home = real(access.passing_home) if access.passing_home else lasting
        _check_program(command, folder)
        logins = {
            it.variable: LentLogin(it, command.env, user_home, scratch.private / it.variable) for it in access.logins
        }
        shown = [*policy.read, *policy.write]
        mirrors = list(mirror_files(command.env, user_home))
        copies = [it for it in mirrors if not within(real(it.source), shown)]
        env = self._environment(command.env, access, home, scratch)
        env |= {name: str(it.folder) for name, it in logins.items()}
        aids = python_aids(env, user_home, home, scratch.private, landlock=self.kind == "landlock")

        hidden = [*map(real, [*self.daemons.roots, *self.hidden])]
        write = [home, lasting, scratch.temporary, *(it.folder for it in logins.values()), *policy.write]
        write += [] if access.read_only else [folder]
        named = _safe(_named(command.argv, env, copies, user_home), hidden, [folder, *write], user_home)
        programs = _safe(toolchains.on_path(env, user_home), hidden, [folder, *write], user_home)
        # cargo also looks for its settings in the folders above its own, and stops at one that it cannot open.
        harmless = [it.source for it in copies if not it.had_credentials]

        links = {str(it.relative_to(user_home)): it for it in _outermost_in(user_home, [*named, *shown])}
        links |= {it.place: it.source for it in mirrors if it not in copies and not within(it.source, links.values())}
        files = {it.place: it.text for it in copies} | aids.files
        files = {place: text for place, text in files.items() if not within(Path(place), map(Path, links))}
        contents = files, links | aids.links, [*shown, *(it.source for it in mirrors)]
        if access.passing_home:
            furnish_passing(home, lasting, *contents)
        else:
            furnish(home, *contents)

        lost = [it.source for it in copies if it.had_credentials]
        landlock = self.kind == "landlock"
        view = View.of(
            found=[*toolchains.SYSTEM, *(_LANDLOCK_READS if landlock else ()), *programs, *named, *harmless],
            hidden=[*hidden, user_home, *lost, *toolchains.system_secrets()],
            read=[folder, scratch.private, *access.read, *policy.read],
            write=[*write, *(_LANDLOCK_WRITES if landlock else ())],
        )
        settings = [*(it.text for it in mirrors), *(text for it in logins.values() for text in it.settings)]
        services = loopback_ports([*service_addresses(env), *(_NO_PROXY.sub("", it) for it in settings)])
        return Prepared(
            Command(command.argv, env | aids.env),
            command.env,
            folder,
            view,
            scratch,
            home,
            user_home,
            ports=sorted({*policy.ports, *(services and services - self.daemons.ports())}),
            control_port=None if (port := self.daemons.control_port()) in policy.ports else port,
            logins=list(logins.values()),
            lost_credentials=lost,
        )

    def _environment(self, given: Mapping[str, str], access: JobAccess, home: Path, scratch: Scratch) -> dict[str, str]:
        """A variable that names a cache of the user's stays only if the user has let jobs write there."""
        env = {k: v for k, v in given.items() if not is_of_the_users_home(k) or within(Path(v), self.policy.write)}
        temporary = "/tmp" if self.kind == "bubblewrap" else str(scratch.temporary)
        env |= {"HOME": str(home)} | dict.fromkeys(("TMPDIR", *access.temporary_variables), temporary)
        if self.kind == "landlock":  # Java reads neither HOME nor TMPDIR.
            options = f'-Duser.home="{home}" -Djava.io.tmpdir="{temporary}" {env.get("JAVA_TOOL_OPTIONS", "")}'
            env["JAVA_TOOL_OPTIONS"] = options.strip()
            env = {**access.under_landlock, **env}
        return env


def home_of(root: Path, name: str) -> Path:
    return real(root) / "sandbox" / "homes" / safe_name(name)


def _prefix(root: Path) -> str:
    return f"protoagent-{digest(str(root))[:10]}-"


def _check_program(command: Command, folder: Path) -> None:
    """Inside a sandbox, a program that is missing would look like one that has failed."""
    name = command.argv[0]
    if not shutil.which(str(folder / name) if "/" in name else name, path=command.env.get("PATH", os.defpath)):
        cause = "Permission denied" if "/" in name and exists(folder / name) else "No such file or directory"
        raise CannotStart(f"{name} could not be started: {cause} ({name}).")
    if not folder.is_dir():
        raise CannotStart(f"{name} could not be started: No such file or directory ({folder}).")


def _named(argv: Sequence[str], env: Mapping[str, str], mirrors: Sequence[MirrorFile], home: Path) -> list[Path]:
    """What the command line, the tools' variables and the mirrors' settings name."""
    texts = [value.replace(":/", " /") for name, value in env.items() if configures_tools(name) and "://" not in value]
    texts += [*service_addresses(env), *(it.text for it in mirrors)]
    files = toolchains.named_files(argv, home)
    programs = (path for file in files for path in toolchains.program(file, home))
    return [*toolchains.managers(home), *programs, *(path for it in texts for path in toolchains.paths_in(it, home))]


def _safe(found: Iterable[Path], hidden: Sequence[Path], write: Sequence[Path], home: Path) -> list[Path]:
    """Leave out what is hidden, what holds the home, and what is reached through a link that a job could have made."""

    def is_safe(path: Path) -> bool:
        target = real(path)
        if within(path, write) or within(real(home), [target]) or target in hidden:
            return False
        return not (within(path, hidden) or within(target, hidden)) or toolchains.is_environment(target)

    return [it for it in dict.fromkeys(found) if exists(it) and is_safe(it)]


def _outermost_in(home: Path, paths: Iterable[Path]) -> list[Path]:
    """The job's home gets a link to each, so that `~/name` means the same there. Whole folders count as one."""
    inside = {it for it in paths if home in it.parents}
    return [it for it in inside if inside.isdisjoint(it.parents)]
