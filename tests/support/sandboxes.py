"""Jobs in a real sandbox, with a home, a box and an instance that the test made."""

import asyncio
from pathlib import Path

import pytest

from protoagent.jobs.sandbox.kinds import landlock
from protoagent.sdk import JobAccess, Shared, job_environment, load_config, open_sandbox
from tests.support.programs import missing, need

TOKEN = "the-daemons-token"
_shared = Shared()


def need_kind(kind):
    if kind == "bubblewrap":
        for program in ("bwrap", "slirp4netns"):
            need(program, mend="install bubblewrap and slirp4netns")
    elif not landlock.version():
        missing("This kernel has no Landlock.")
    return kind


def need_landlock(version):
    if landlock.version() < version:
        pytest.skip(f"This kernel's Landlock is older than version {version}, so it cannot stop that.")


def path_without(folder, *programs):
    """A PATH that has the system's programs but for these."""
    folder.mkdir()
    for source in ("/usr/bin", "/bin"):
        for file in Path(source).iterdir():
            if file.name not in programs and not (folder / file.name).is_symlink():
                (folder / file.name).symlink_to(file)
    return str(folder)


def write(path, text="private\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if text.startswith("#!"):
        path.chmod(0o755)
    return path


class Jobs:
    """A script is sent on stdin, since the files that a command line names can be read."""

    def __init__(self, folder, kind):
        self.kind, self.home = kind, folder / "user"
        self.box = self.home / ".local/share/protoagent"
        self.root = self.box / "default"
        self.folder = self.root / "workspaces" / "one"
        self.folder.mkdir(parents=True)
        self.env = {"HOME": str(self.home), "PROTOAGENT_BOX_ROOT": str(self.box), "PROTOAGENT_HOME": str(self.root)}
        self.configure()

    def configure(self, token=TOKEN, shared=_shared, **settings):
        config = load_config(self.root, None, {"auth": {"token": token}, "sandbox": {"kind": self.kind, **settings}})
        self.sandbox = open_sandbox(self.root, config, shared)

    def start(self, script="", *, argv=("sh",), named=(), timeout_s=60, on_output=None, **access):
        access, env = JobAccess(self.folder, **access), job_environment(named)
        return self.sandbox.run(argv, access, env=env, timeout_s=timeout_s, stdin=script, on_output=on_output)

    def run(self, script="", **options):
        return asyncio.run(self.start(script, **options))

    def says(self, script="", **options):
        finished = self.run(script, **options)
        assert finished.ok, finished
        return finished.output.strip()

    def readable(self, *files, **options):
        script = "".join(f"cat '{it}' > /dev/null 2>&1 && echo '{it}'\n" for it in files)
        assert all(it.is_file() for it in files)
        return set(map(Path, self.says(f"{script}true", **options).splitlines()))

    def status(self):
        return asyncio.run(self.sandbox.status())
