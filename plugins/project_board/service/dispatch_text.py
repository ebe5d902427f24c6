"""A dispatch in words: the only form that some PMs send, and that some teams read."""

from protoagent.sdk import validate

from ..board.wire import Work

_OPENING = "Put this feature on your project_board: call board_create_feature, then board_mark_ready."
_CLOSING = "Report the new feature's id and state."
_SIGNS = ("project_board", "board_create_feature", "board_mark_ready")
_TITLE, _SPEC, _CRITERIA, _FILES = "Title: ", "Spec: ", "Acceptance criteria: ", "Files to modify: "


def dispatch_text(work: Work) -> str:
    fields = {
        _TITLE: work.title,
        _SPEC: work.spec,
        _CRITERIA: work.acceptance_criteria,
        _FILES: ", ".join(work.files_to_modify),
    }
    return "\n".join([_OPENING, *(label + value for label, value in fields.items() if value), _CLOSING])


def is_dispatch_text(text: str) -> bool:
    opening, body, closing = _parts(text)
    return all(sign in opening for sign in _SIGNS) and body.startswith(_TITLE) and closing.startswith("Report")


def read_dispatch_text(text: str) -> Work:
    """Values are not escaped and may hold the labels, so the optional ones are looked for from the end."""
    title, _, rest = _parts(text)[1].removeprefix(_TITLE).partition(f"\n{_SPEC}")
    fields = {"title": title}
    before, label, files = rest.rpartition(f"\n{_FILES}")
    if (
        label
        and f"\n{_CRITERIA}" not in files
        and all(len(it.encode()) <= 500 for it in files.replace("\n", ",").split(","))
    ):
        rest, fields["files_to_modify"] = before, files
    before, label, criteria = rest.rpartition(f"\n{_CRITERIA}")
    if label:
        rest, fields["acceptance_criteria"] = before, criteria
    return validate(Work, fields | {"spec": rest}, "Bad dispatch")


def _parts(text: str) -> tuple[str, str, str]:
    opening, _, rest = text.replace("\r\n", "\n").strip().partition("\n")
    body, _, closing = rest.rpartition("\n")
    return opening, body.lstrip("\n"), closing
