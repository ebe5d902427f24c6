"""What a commit's checks come to, and what a coder is told of those that failed. Pure."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from protoagent.sdk import listed, redact, shorten

from ..offers import ChecksState, MergeHold
from .site_api import Check

MAX_FAILURE_TEXT = 7_000
NAMED = 5
_LOG_NOISE = re.compile(
    r"section_(start|end):\d+:[^\r\n]*\r|\x1b\[[0-9;?]*[A-Za-z]|^\d{4}-\d\d-\d\dT[\d:.]+Z |[\0\r]", re.MULTILINE
)
_LAST_ERROR = re.compile(r".*^##\[error\][^\n]*", re.DOTALL | re.MULTILINE)


def any_ran(checks: Sequence[Check]) -> bool:
    return any(it.verdict != "skipped" for it in checks)


def not_reported(checks: Sequence[Check], required: Sequence[str], workflows: Sequence[str]) -> list[str]:
    """Gitea's names of required checks are patterns."""
    names = [name for name in required if not any(name == it.name or fnmatchcase(it.name, name) for it in checks)]
    return [*names, *(path for path in workflows if not any(it.workflow == path for it in checks))]


def verdict_on(checks: Sequence[Check], missing: Sequence[str], *, fresh: bool) -> tuple[ChecksState, MergeHold | None]:
    """`missing` names what should have reported and has not, which takes a person once the commit is not `fresh`."""
    verdicts = {it.verdict for it in checks}
    if "failed" in verdicts:
        return "failed", None
    if stuck := [f"{it.name} ({it.state})" for it in checks if it.verdict == "needs_person"]:
        return "pending", MergeHold(kind="needs_person", text=f"A person must approve or rerun {listed(stuck, NAMED)}.")
    if "pending" in verdicts or (fresh and (missing or not any_ran(checks))):
        return "pending", None
    if missing:
        text = f"No result has come from {listed(missing, NAMED)}. If none will, merge it on the forge."
        return "pending", MergeHold(kind="needs_person", text=text)
    return "passed" if checks else "none", None


def telling_end(log: str) -> str:
    """Actions goes on to log its clearing up after the step that failed."""
    plain = _LOG_NOISE.sub("", log)
    up_to_error = _LAST_ERROR.match(plain)
    return redact(up_to_error[0] if up_to_error else plain).strip()[-MAX_FAILURE_TEXT:]


def failures(checks: Sequence[Check], logs: Mapping[str, str]) -> str:
    """Each failed check gets an equal share, so that one long log does not crowd out the others."""
    failed = [it for it in checks if it.verdict == "failed"]
    share = max(MAX_FAILURE_TEXT // max(len(failed), 1), 100)
    return "\n\n".join(_failure(it, logs.get(it.log_path, ""), share) for it in failed)


def _failure(check: Check, log: str, share: int) -> str:
    said = shorten("\n".join(filter(None, (f"{check.name}: {check.state}", *check.said))), share // 3 if log else share)
    return f"{said}\nThe end of its log:\n{log[len(said) - share :]}" if log else said
