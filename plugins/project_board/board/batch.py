"""Creating a whole plan of features in one write."""

from pydantic import Field

from protoagent.sdk import Arguments, BadInput, TextList

from .beads.draft import Draft
from .creation import Made, NewFeature, create_feature
from .dependencies import add_dependency
from .lanes import lane_of
from .transitions import make_ready
from .wire import fold_title

MAX_PLAN = 500


class Planned(NewFeature):
    files: TextList | None = None


class Batch(Arguments):
    plan: list[Planned] = Field(min_length=1, max_length=MAX_PLAN)
    mark_ready: bool = False
    force: bool = Field(False, description="Create a feature even if an unfinished one has its title.")


def create_batch(draft: Draft, plan: Batch) -> list[Made]:
    """All or nothing. A dependency is a place in the plan (from 0), a title in the plan, or a feature's id."""
    made = []
    for item in plan.plan:
        alone = item.model_copy(update={"depends_on": None, "files_to_modify": item.files_to_modify or item.files})
        made.append(create_feature(draft, alone, reuse_open=not plan.force))
    ids = [it.row.id for it in made]
    names = {fold_title(item.title): it for item, it in zip(plan.plan, ids, strict=True)}
    names |= {str(place): it for place, it in enumerate(ids)}
    for item, feature_id in zip(plan.plan, ids, strict=True):
        try:
            for blocker in item.depends_on or []:
                add_dependency(draft, feature_id, names.get(fold_title(blocker), blocker))
            if plan.mark_ready and lane_of(draft.feature(feature_id)) == "backlog":
                make_ready(draft, feature_id)
        except BadInput as error:
            raise BadInput(f'Nothing was created, because of "{item.title}": {error.detail}', code=error.code) from None
    return made
