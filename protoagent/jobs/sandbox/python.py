"""Making `pip install` work with a Python of the user's, which a job can read and not write."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from protoagent.basics.text import digest
from protoagent.jobs.sandbox.view import is_file, real

_PYENV_HOOK = """\
# After pip, pyenv writes its shims again, and fails the command if it cannot. This starts pip before that is arranged.
case " $* " in " pip"* | *" -m pip "*) shift; PATH="$PYENV_BIN_PATH:$PATH" exec "$PYENV_COMMAND_PATH" "$@" ;; esac
"""
_USER_CUSTOMIZE = """\
# pip installs in the home when access() says that it cannot write its Python, and under Landlock that says it can.
# Python reads this file only outside a virtual environment.
import os, sys
words = getattr(sys, "orig_argv", None) or getattr(sys, "argv", [])
if any(os.path.basename(it).rstrip("0123456789.") == "pip" for it in words[:4]) and "install" in words:
    if not any(it.startswith(("-t", "--target", "--prefix", "--root", "--python")) for it in words):
        os.environ.setdefault("PIP_USER", "1")
"""
_SHEBANG = re.compile(rb"\A#!\S*/python[\d.]*\n")
_LONGEST_SCRIPT = 4096


@dataclass
class PythonAids:
    env: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    """For the job's home."""
    links: dict[str, Path] = field(default_factory=dict)


def python_aids(env: Mapping[str, str], user_home: Path, home: Path, private: Path, *, landlock: bool) -> PythonAids:
    """`private` is a folder of this job's, which it can read."""
    aids = PythonAids()
    path = env.get("PATH", os.defpath).split(os.pathsep)
    if any(Path(it).name == "shims" for it in path):
        (private / "pyenv/exec").mkdir(parents=True)
        (private / "pyenv/exec/sandbox.bash").write_text(_PYENV_HOOK)
        aids.env["PYENV_HOOK_PATH"] = str(private / "pyenv")
    if landlock:
        (private / "python").mkdir()
        (private / "python/usercustomize.py").write_text(_USER_CUSTOMIZE)
        aids.env["PYTHONPATH"] = os.pathsep.join(filter(None, [env.get("PYTHONPATH"), str(private / "python")]))
    for packages in user_home.glob(".local/lib/python*/site-packages"):
        aids.files[str(packages.relative_to(user_home) / "the-users.pth")] = _also_imports_from(packages)
    for index, programs in enumerate(map(Path, path)):
        if programs.is_absolute() and is_file(programs.parent / "pyvenv.cfg"):
            layer = _layer_over(programs.parent, aids, home)
            path.insert(index, str(layer / "bin"))
            aids.env |= {"VIRTUAL_ENV": str(layer)} if env.get("VIRTUAL_ENV") else {}
            break
    aids.env["PATH"] = os.pathsep.join([*path, *(str(home / it) for it in (".local/bin", ".cargo/bin", "go/bin"))])
    return aids


def _layer_over(venv: Path, aids: PythonAids, home: Path) -> Path:
    """A virtual environment in the job's home that has the packages and the commands of `venv`, and takes new ones."""
    place = Path(".venvs", digest(str(venv), str(real(venv / "bin/python")))[:8])
    with suppress(OSError):
        aids.files[str(place / "pyvenv.cfg")] = (venv / "pyvenv.cfg").read_text(errors="replace")
        for packages in venv.glob("lib/python*/site-packages"):
            aids.files[str(place / packages.relative_to(venv) / "the-users.pth")] = _also_imports_from(packages)
        for file in (venv / "bin").iterdir():
            if re.fullmatch(r"python[\d.]*", file.name):
                aids.links[str(place / "bin" / file.name)] = real(file)
            elif is_file(file) and file.stat().st_size < _LONGEST_SCRIPT:
                script, changed = _SHEBANG.subn(b"#!/usr/bin/env python\n", file.read_bytes())
                aids.files |= {str(place / "bin" / file.name): os.fsdecode(script)} if changed else {}
    return home / place


def _also_imports_from(packages: Path) -> str:
    return f"import site; site.addsitedir({str(packages)!a})\n"
