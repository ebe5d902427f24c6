"""The knobs of a full review, and its table of the days on which support ends."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field

from protoagent.sdk import ANY_CASE, Arguments, BadInput, TextList, Word, parse_yaml, validate

from ..findings import LENS_SCHEMAS, Depth, Finding
from ..lenses.options import Day, RepoPath
from ..lenses.security.options import SecurityOptions
from ..payload import Dollars, EndOfLife, Payload, PresetName, lens_names

BUILT_IN_TABLE = Path(__file__).with_name("end-of-life.yaml")
MAX_TABLE_BYTES = 1024 * 1024
SELECTING_KNOBS = ("projects", "auto_select_threshold", "max_projects", "max_children")


class EndOfLifeTable(Arguments):
    dated: Day
    runtimes: dict[Word, dict[Word, Day]]

    def as_knobs(self) -> dict[str, Any]:
        rows = [
            {"runtime": runtime, "version": version, "end_of_life": str(day)}
            for runtime, ends in self.runtimes.items()
            for version, day in ends.items()
        ]
        return {"eol_runtimes": rows, "eol_dated": str(self.dated)}


def read_table(path: Path) -> EndOfLifeTable:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path} cannot be read ({error.strerror}); give a table like {BUILT_IN_TABLE}.") from None
    if len(data) > MAX_TABLE_BYTES:
        raise BadInput(f"{path} is larger than the limit of 1 MiB.")
    return validate(EndOfLifeTable, parse_yaml(data, str(path)), f"{path} is not a table like {BUILT_IN_TABLE}")


@cache
def built_in_table() -> EndOfLifeTable:
    return read_table(BUILT_IN_TABLE)


class FullPayload(Payload):
    preset: ClassVar[PresetName] = "full-review"

    root_path: RepoPath = Field(".", description="Where the walk starts. That folder is a project too.")
    max_depth: int = Field(1000, ge=0, le=1000, description="How many levels below it the walk looks.")
    lenses: Annotated[TextList, AfterValidator(lens_names)] = Field(
        list(LENS_SCHEMAS), description="The lenses to run."
    )
    depth: Annotated[Depth, ANY_CASE] = Field("deep", description="If it is not given, a lens opens every file.")
    eol_runtimes: list[EndOfLife] | None = Field(None, description="In place of the built-in end-of-life table.")
    eol_dated: Day | None = Field(None, description="The day on which eol_runtimes was last checked.")
    max_cost_usd: Dollars | None = Field(50, description="With use_model: the model reads no more once this is spent.")
    max_cost_usd_per_child: Dollars = Field(2.0, description="With use_model: the most for one lens on one project.")
    use_cache: bool = Field(True, description="Reuse today's results for the same commit, options and tools.")

    def with_table(self) -> "FullPayload":
        """The same knobs, with the built-in table where none was given."""
        if self.eol_runtimes is not None:
            return self
        return FullPayload.model_validate(self.model_dump(exclude_unset=True) | built_in_table().as_knobs())


class FullSecurityOptions(SecurityOptions):
    eol_runtimes: list[EndOfLife] = []
    is_outermost: bool = False
    """The project is the review's root_path."""
    referrals: list[Finding] = []
    """The project's share of the secrets and weak workflows that were found across the repository."""
    not_looked_for: list[Literal["secret", "workflow"]] = []
    """The kinds of referral whose check did not run."""
