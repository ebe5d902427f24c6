import os
import shutil

import pytest


def need(program, name=None, mend="install it"):
    """The program's path. Without it the test is skipped, or in CI fails."""
    if found := shutil.which(program):
        return found
    return missing(f"{name or program} is not installed; {mend}.")


def missing(why):
    (pytest.fail if os.environ.get("CI", "").lower() in ("true", "1") else pytest.skip)(why)
