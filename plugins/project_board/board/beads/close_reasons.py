"""What an issue's `close_reason` says about how it ended.

The end is kept there, and not in a label, because every beads tool clears the reason when it reopens an issue.
"""

import re
from typing import Literal, NamedTuple

from protoagent.sdk import one_line, shorten

MARKED_DONE = "marked done"

_MERGE = re.compile(
    r"merged:(?: \w+://\S+)?(?: commit (?P<commit>\w+))?(?P<reverted> \(reverted(?: by (?P<by>\w+))?\))?"
)
_LEAD_IN = r"(?:(?:clos(?:ed|ing)|marked|resolved|resolution|as|this|it|is|it's|we|i|an?|now|exact)\W+)*"
_REFUSALS = (
    r"(?:wo ?n'?t|will not|not going to) ?(?:do|fix|implement|build|merge|be \w+)"
    r"|not (?:planned|doing|needed|wanted|required|necessary|relevant|applicable|a bug|reproducible)"
    r"|no longer (?:planned|needed|wanted|required|necessary|relevant|applicable|applies)"
    r"|(?:can ?not|can'?t|could not|unable to) repro(?:duce)?|works for me|work(?:s|ing) as (?:intended|designed)"
    r"|out of scope|decided against|(?:created|opened|filed) (?:by mistake|in error)"
)
# These words also begin reports of finished work, such as "Duplicate rows are gone", so they must stand alone.
_VERDICTS = (
    r"dup(?:e|licated?)?|cancell?ed|obsoleted?|super[sc]eded|replaced(?= by)|invalid|abandoned|rejected|declined"
    r"|withdrawn|dropped|discarded|descoped|scrapped|stale|outdated|redundant|unnecessary|unneeded|by design|n/a"
)
_AFTER_VERDICT = (
    r"\s*(?:$|[^\w\s-]|-(?!\w))|\s+(?:of|by|as|in favou?r|because|since|due|per|see|with|now)\b|\s+\w+-\w"
    r"|\s+(?:issue|ticket|task|request)\b"
)
_GIVEN_UP = re.compile(rf"\W*{_LEAD_IN}(?:(?:{_REFUSALS.replace(' ', '[ -]')})\b|(?:{_VERDICTS})(?:{_AFTER_VERDICT}))")


class Close(NamedTuple):
    kind: Literal["by hand", "given up", "marked done", "merged", "reverted"]
    merge_commit: str = ""
    reverted_by: str = ""
    words: str = ""
    """The start of what a person wrote."""


BY_HAND = Close("by hand")


def read_close(reason: str) -> Close:
    """Only the exact words that a loop writes count as a merge, since anyone can type "merged"."""
    if merge := _MERGE.fullmatch(reason):
        return Close("reverted" if merge["reverted"] else "merged", merge["commit"] or "", merge["by"] or "")
    words = shorten(one_line(reason), 200)
    if words.partition(":")[0] == MARKED_DONE:
        return Close("marked done", words=words.partition(":")[2].strip())
    given_up = _GIVEN_UP.match(words.casefold().replace("\u2019", "'").replace("_", " "))
    return Close("given up" if given_up else "by hand", words=words)


def merged(pr_url: str, commit: str) -> str:
    return " ".join(filter(None, ("merged:", pr_url, commit and f"commit {commit}")))


def reverted(reason: str, commit: str) -> str:
    return f"{restored(reason)} (reverted{commit and f' by {commit}'})"


def restored(reason: str) -> str:
    return reason.partition(" (reverted")[0]
