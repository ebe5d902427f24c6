"""Telling which failures have the same cause."""

import re

from protoagent.sdk import shorten

_PATH = r"/.*?(?=[.,:;]?$|[.,:;] | \(| (by|that|is|was|has|does|cannot) )"
"""It may hold spaces, so it runs to the end of its clause."""
_PARTICULARS = re.compile(rf" (on|at) [0-9a-f]{{10,64}}\b| (in|on) {_PATH}", re.MULTILINE)
_OBJECT = re.compile(r"(?<= )[0-9a-f]{10,64}\b")
_BRANCH = re.compile(r"\bfeat/\S*[^\s.]|(?<![\w./-])[\w.+/-]+[/_-][\w.]+-[0-9a-z]{6}\b(?![\w/-]|\.\w)")
"""A team may set its own prefix, but the ids that a board gives end in six random characters."""
_VARYING = re.compile(r"(?<![\w.])/[^\s:'\"]+|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\bbd-\w+|\b\d+(?:[.:]\d+)*m?s?\b")
_ADVICE = re.compile(r" (?=No fix round is left|Mend |Its step has no coder|This team has no coder|Then unblock)")
_SAID = " It said: "


def cause_of(reason: str) -> str:
    """What failed and what it last said, without the commits, folders and counts that tell two features apart."""
    what, _, said = _ADVICE.split(reason.strip(), maxsplit=1)[0].partition(_SAID)
    if not said:
        what = _sentences(what)[0]
    what = _BRANCH.sub("Its branch", _OBJECT.sub("…", _PARTICULARS.sub("", what)))
    return shorten(what, 200) + f"{_SAID}{shorten(_VARYING.sub('…', said), 200)}" * bool(said)


def advice_in(reason: str) -> str:
    """What `cause_of` leaves off the end."""
    return " ".join(_ADVICE.split(reason, maxsplit=1)[1:] if _SAID in reason else _sentences(reason)[1:])


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=\.)\s", text.strip(), maxsplit=1)
