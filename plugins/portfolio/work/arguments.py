"""How callers say what waits for what."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from protoagent.sdk import FILLED, Arguments, BadInput, TextList, Word, parse_json, parse_yaml, validate

from ...project_board.api import Criteria, Priority, Prose, Work
from .records import Until

_ENDS = ("to_board", "to_feature")


def _from_text(given: Any) -> Any:
    return parse_json(given.encode(), "until") if isinstance(given, str) and given.strip() else given or None


def _joined_names(given: Any) -> Any:
    """YAML reads `api: bd-1`, with its space, as a mapping."""
    if not isinstance(given, list):
        return given
    return [":".join(map(str, *it.items())) if isinstance(it, dict) and len(it) == 1 else it for it in given]


class Wait(Arguments):
    """What one waiter waits for and, if it is to be held, the work itself."""

    blockers: Annotated[TextList, BeforeValidator(_joined_names)] = Field(
        [], description="Each as board:feature or board:label."
    )
    until: Annotated[Until | None, BeforeValidator(_from_text)] = None
    advisory: bool = Field(False, description="Only show it in the plan, and hold nothing.")
    replace: bool = Field(False, description="Remove the waiter's other links.")
    note: Prose = ""
    title: Word = ""
    spec: Prose = ""
    acceptance_criteria: Criteria = ""
    files_to_modify: TextList = []
    priority: Priority | None = None
    foundation: bool = False

    @property
    def work(self) -> dict[str, Any]:
        """The fields of the work that were given."""
        given = self.model_dump(include=set(Work.model_fields))
        return {name: value for name, value in given.items() if value or (name == "priority" and value is not None)}

    def check(self, *, has_blocker: bool) -> None:
        described = self.title or self.spec or self.acceptance_criteria or self.files_to_modify
        if described and not (self.title and self.spec.strip()):
            raise ValueError(
                "held work needs both a title and a spec; edit work that is held already (`protoagent edit`)"
            )
        if self.advisory and self.title:
            raise ValueError("held work cannot be advisory; dispatch it, and link the feature")
        if self.until and self.until.tag and not has_blocker:
            raise ValueError("a wait for a tag needs a blocker, whose merge the tag must contain")
        if wrong := [it for it in self.blockers if not all(map(str.strip, it.partition(":")))]:
            raise ValueError(f"a blocker is written board:feature, and {wrong[0][:80]} is not")


class LinkArguments(Wait):
    from_board: Word = ""
    from_feature: Word = Field("", description="The feature that waits or, with title and spec, a label for it.")
    to_board: Word = ""
    to_feature: Word = Field("", description="The feature or label that must merge first.")
    remove: Word = Field("", description="The id of a link to remove.")

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        if self.remove:
            return self
        one_blocker = self.to_board or self.to_feature or not (self.blockers or self.until)
        needed = ("from_board", "from_feature", *(_ENDS if one_blocker else ()))
        if missing := [end for end in needed if not getattr(self, end)]:
            raise ValueError(f"a link needs {' and '.join(missing)}")
        self.check(has_blocker=bool(self.to_feature or self.blockers))
        return self


class Entry(Wait):
    board: Annotated[Word, FILLED]
    label: Annotated[Word, FILLED] = Field(description="A label for held work, or the id of a feature that waits.")

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        if not (self.blockers or self.until or self.title or self.replace):
            raise ValueError("needs blockers, or a title and a spec")
        self.check(has_blocker=bool(self.blockers))
        return self


class PlanEdit(Arguments):
    items: list[Entry] = []
    remove: TextList = Field([], description="The ids of links to remove.")
    drop: TextList = Field([], description="Held work to drop, each as board:label.")


class EditPlanArguments(PlanEdit):
    text: str = Field("", description="The text of a plan file, in place of items, remove and drop.")
    dry_run: bool = Field(False, description="Only say what the edit would do.")

    @model_validator(mode="after")
    def _check_one_form(self) -> Self:
        if self.text and (self.items or self.remove or self.drop):
            raise ValueError("give a plan file's text, or else items, remove and drop")
        return self

    def edit(self) -> PlanEdit:
        if not self.text:
            return self
        if not (given := parse_yaml(self.text.encode(errors="replace"), "The plan file")):
            raise BadInput("The plan file is empty; it needs items, remove or drop.")
        return validate(PlanEdit, {"items": given} if isinstance(given, list) else given, "The plan file")
