"""The knobs of a portfolio review."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field

from protoagent.sdk import ANY_CASE, Arguments, Seconds, Text, TextList, Word

from .findings import DOCS, Depth
from .lenses.options import Day, RepoPath, RepoPaths, Repository
from .lenses.security.options import OSV_HELP, OsvSource

MAX_PROJECTS = 12
MAX_CHILDREN = 25


def lens_names(names: list[str]) -> list[str]:
    return list(dict.fromkeys(name.lower() for name in names))


PresetName = Literal["portfolio-review", "full-review"]
Dollars = Annotated[float, Field(ge=0)]


class EndOfLife(Arguments):
    runtime: Annotated[Word, ANY_CASE]
    version: Word
    end_of_life: Day


class Payload(Repository):
    preset: ClassVar[PresetName] = "portfolio-review"

    root_path: RepoPath = Field(".", description="Where the walk starts. That folder is never a project itself.")
    max_depth: int = Field(3, ge=0, le=1000, description="How many levels below it the walk looks.")
    exclude_paths: RepoPaths = Field([], description="Folders to skip. They win over include_paths.")
    include_paths: RepoPaths = Field(
        [], description="Folders that are projects whatever they hold; . is the repository."
    )
    as_of: Day | None = Field(None, description="The day that staleness is measured from. Default: today.")
    eol_runtimes: list[EndOfLife] | None = Field(None, description="The only source of end-of-life points.")
    auto_select_threshold: int = Field(3, ge=0, description="With fewer projects than this, all are reviewed unasked.")
    projects: RepoPaths | None = Field(None, description="The projects to review, in place of the first question.")
    lenses: Annotated[TextList, AfterValidator(lens_names)] = Field(
        [DOCS], description="The lenses to run. An empty list is an inventory."
    )
    depth: Annotated[Depth, ANY_CASE] = Field("standard", description="How many files a lens may open.")
    max_projects: Annotated[int, Field(ge=0), AfterValidator(lambda asked: min(asked, MAX_PROJECTS))] = Field(
        5, description=f"Projects to run lenses on; at most {MAX_PROJECTS}."
    )
    max_children: Annotated[int, Field(ge=0), AfterValidator(lambda asked: min(asked, MAX_CHILDREN))] = Field(
        20, description=f"Lens runs to start; at most {MAX_CHILDREN}."
    )
    max_cost_usd: Dollars | None = Field(None, description="No lens starts once measured spend has crossed this.")
    max_cost_usd_per_child: Dollars = Field(2.0, description="The callable list may lower it, and never raises it.")
    child_timeout_seconds: Seconds = Field(3600, description="How long one lens run may take.")
    use_model: bool = Field(False, description="Have the configured model read more for each lens. It is sent files.")
    osv: OsvSource = Field("", description=OSV_HELP)
    previous_result: Text = Field("", description="An earlier review's folder or its result.json, to report drift.")
    lens_options: dict[str, dict[str, Any]] = Field({}, description="For each lens, knobs of its own.")
