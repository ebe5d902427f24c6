"""Where an instance keeps its data."""

import re
from pathlib import Path

import platformdirs

from protoagent.basics.errors import ConfigError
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


def address_file(root: Path) -> Path:
    """Written by the daemon that holds `root` once it listens: its pid and URL."""
    return root / "daemon.json"
