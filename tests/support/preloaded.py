"""What the fork server of `forked.py` loads once, so that no command has to."""

import gc
import importlib
from pathlib import Path

import dbos  # noqa: F401
import pytest  # noqa: F401 - multiprocessing runs the parent's main script again in each child.
import rich.table  # noqa: F401

from protoagent.sdk import Model

CHECKOUT = Path(__file__).parents[2]
PACKAGES = {"protoagent": "protoagent", "plugins": "protoagent_plugins"}
# These take longer to load than the few tests that use them would save.
LEFT_OUT = {"mcp", "conversation", "turn", "security", "health"}


def _import_the_product():
    for folder, package in PACKAGES.items():
        for path in sorted((CHECKOUT / folder).rglob("[!_]*.py")):
            parts = path.relative_to(CHECKOUT / folder).with_suffix("").parts
            if not LEFT_OUT.intersection(parts):
                importlib.import_module(".".join((package, *parts)))


def _build(model):
    """Our models put off building their validators until their first use."""
    model.model_rebuild(raise_errors=False)
    for subclass in model.__subclasses__():
        _build(subclass)


gc.disable()
_import_the_product()
_build(Model)
gc.freeze()
gc.enable()
