"""Where an instance keeps its data."""

import os
import re
import stat
from pathlib import Path

import platformdirs

from protoagent.basics.errors import ConfigError, StorageError
from protoagent.instance.current import current_instance, environment


def box_root() -> Path:
    """The folder shared by all instances on this machine."""
    return (
        Path(environment().get("PROTOAGENT_BOX_ROOT") or platformdirs.user_data_dir("protoagent"))
        .expanduser()
        .resolve()
    )


def instance_root() -> Path:
    """The folder that holds all of the current instance's state."""
    if current := current_instance():
        return current.root
    if home := environment().get("PROTOAGENT_HOME"):
        return Path(home).expanduser().resolve()
    instance = environment().get("PROTOAGENT_INSTANCE") or "default"
    if not re.fullmatch(r"\w[\w.-]*", instance):
        raise ConfigError("PROTOAGENT_INSTANCE must be a plain name; use PROTOAGENT_HOME to give a path.")
    return box_root() / instance


def make_private(root: Path) -> None:
    """Make the folder if it is missing, and close it to other users, which hides all in it whatever its own mode."""
    try:
        for folder in reversed([it for it in (root, *root.parents) if not it.is_dir()]):
            folder.mkdir(mode=0o700, exist_ok=True)
        if problem := why_not_private(root):
            raise StorageError(problem)
        if root.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            root.chmod(0o700)
    except OSError as error:
        raise StorageError(
            f"{root} cannot be used: {error.strerror}; set PROTOAGENT_HOME to a folder of your own."
        ) from None


def why_not_private(root: Path) -> str:
    """Why the folder cannot be closed to other users, as a sentence with the mend; empty if it can."""
    found = root.stat()
    if found.st_mode & stat.S_ISVTX and found.st_mode & stat.S_IWOTH:
        return f"{root} is shared by all users; set PROTOAGENT_HOME to a folder of your own."
    if os.geteuid() not in (0, found.st_uid):
        return f"{root} belongs to another user; set PROTOAGENT_HOME to a folder of your own."
    return ""


def lock_file(root: Path) -> Path:
    """Locked by the daemon that holds `root`."""
    return root / "daemon.lock"


def address_file(root: Path) -> Path:
    """Written by the daemon that holds `root` once it listens: its pid and URL."""
    return root / "daemon.json"
