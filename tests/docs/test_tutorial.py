"""The tutorial's commands run in one shell, in the default sandbox, and print what it says that they do."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.sandboxes import need_kind

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_tutorial_runs_as_written(tmp_path):
    need_kind("landlock")
    (folder := tmp_path / "tutorial").mkdir()
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "PROTOAGENT_BOX_ROOT": str(tmp_path / "box")}
    printed, shown = "", 0
    for language, block in re.findall(r"(?s)```(sh|text)\n(.*?)```", TUTORIAL.read_text()):
        if language == "sh":
            ran = subprocess.run(["sh", "-ec", block], cwd=folder, env=env, capture_output=True, text=True, check=False)
            printed = ran.stdout + ran.stderr
            assert ran.returncode == 0, f"{block}\n{printed}"
        else:
            assert " ".join(block.split()) in " ".join(printed.split()), printed
            shown += 1
    assert shown
