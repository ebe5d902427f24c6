"""Making a shell command of several lines fail when any of them does."""

import asyncio
import subprocess
from functools import lru_cache

_CHECK = "protoagent_status=$?; [ $protoagent_status = 0 ] || exit $protoagent_status"


async def strict_script(command: str) -> str:
    """`set -e` alone lets a line such as `build && test` fail unnoticed, so each line's status is checked too."""
    return await asyncio.to_thread(_with_checks, command) if "\n" in command else command


@lru_cache(maxsize=256)
def _with_checks(command: str) -> str:
    done: list[str] = []
    pending = ""
    for line in command.replace("\r\n", "\n").split("\n"):
        pending += f"{line}\n"
        if _is_complete(pending):
            done.append(f"{pending}{_CHECK}\n")
            pending = ""
    return "".join(["set -e; ", *done, pending])


def _is_complete(lines: str) -> bool:
    """The shell decides, without running anything. An open quote, loop or here-document swallows the last brace."""
    argv = ["/bin/sh", "-nc", f"{{ {lines}}}"]
    return not subprocess.run(argv, env={}, stdin=subprocess.DEVNULL, capture_output=True, check=False).returncode
