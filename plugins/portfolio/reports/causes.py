"""Telling which failures have the same cause."""

import re

from protoagent.sdk import shorten

_PARTICULARS = re.compile(r"( on| at)? \b[0-9a-f]{10,64}\b| (in|on) /\S*[^\s.]|\bfeat/\S*[^\s.]")


def cause_of(reason: str) -> str:
    """The first sentence, without the commits, branches and folders that tell one feature from another."""
    first = re.split(r"(?<=\.)\s", reason.strip(), maxsplit=1)[0]
    return shorten(_PARTICULARS.sub(lambda found: "Its branch" if found[0].startswith("feat/") else "", first), 200)
