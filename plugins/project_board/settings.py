from typing import Annotated

from pydantic import Field

from protoagent.sdk import ANY_CASE, Arguments, Seconds, Text, TextList, Word

from ..forges.api import USUAL_PREFIX, MergeMethod
from .habits import BranchPrefix, Label, PullHabits

Rounds = Annotated[int, Field(ge=0, le=100)]
Cap = Annotated[int, Field(ge=0)]
Dollars = Annotated[float, Field(ge=0)]


class Budget(Arguments):
    runs_per_feature: Cap = Field(12, description="Coder runs that one feature may have in all.")
    tokens_per_feature: Cap | None = Field(None, description="Tokens that one feature may use.")
    usd_per_feature: Dollars | None = Field(None, description="Dollars that one feature may cost.")
    runs_per_day: Cap | None = Field(None, description="Coder runs in a UTC day.")
    tokens_per_day: Cap | None = Field(None, description="Tokens in a UTC day.")
    usd_per_day: Dollars | None = Field(None, description="Dollars in a UTC day.")

    @property
    def has_daily_cap(self) -> bool:
        return (self.runs_per_day, self.tokens_per_day, self.usd_per_day) != (None, None, None)


class BoardSettings(Arguments):
    repo: Text = Field(
        "", description="A checkout, a bare repository or a git URL. Without one there is a board but no loop."
    )
    db_path: Text = Field("", description="The board's folder. Default: .beads in a checkout, or in the instance root.")
    base_branch: Word = Field("", description="The branch that features merge into. Default: the stored one.")
    loop_enabled: bool = Field(True, description="Run the loop. With no coder it only watches for merges.")
    coder: Word = Field("", description="The delegate that writes the code. Default: the one named coder, if any.")
    fallback_coder: Word = Field("", description="The delegate that writes it while the coder's provider is limited.")
    coder_timeout_s: Seconds = Field(1800, description="How long one coder run may take.")
    setup_cmd: Text = Field("", description="A shell command that runs before the coder and before the gate.")
    copy_files: TextList = Field([], description="Untracked files of the checkout that jobs get. Never offered.")
    local_gate_cmd: Text = Field("", description="A shell command that must pass on a commit before it is offered.")
    local_gate_timeout_s: Seconds = Field(600, description="How long the gate, or the set-up, may take.")
    local_gate_max: Rounds = Field(2, description="Fix rounds after each of gate, screening and hooks.")
    max_file_mb: float = Field(
        50, gt=0, description="A larger file goes back to the coder, unless the feature names it."
    )
    protected_paths: TextList = Field(
        [], description="Files, folders or globs whose change `auto_merge` leaves to a person."
    )
    reviewer: Word = Field("", description="A delegate that reads each change against its spec before it is offered.")
    ci_fix_max: Rounds = Field(2, description="Fix rounds after red CI.")
    review_fix_max: Rounds = Field(3, description="Fix rounds after requested changes or a reviewer's veto.")
    conflict_fix_max: Rounds = Field(2, description="Fix rounds after a conflict with the base.")
    env_passthrough: TextList = Field([], description="Variables for the set-up and gate, beyond the basic ones.")
    max_concurrent: int = Field(1, ge=1, le=64, description="Features built at once.")
    max_pending_reviews: int = Field(20, ge=1, description="Open offers at which no further feature is started.")
    forge: Annotated[Word, ANY_CASE] = Field(
        "auto",
        description="Where branches are offered: local, git, github, gitlab or gitea. `auto` keeps the stored one.",
    )
    auto_merge: bool = Field(False, description="Merge an offer once the merged result passes the gate.")
    merge_method: Annotated[MergeMethod, ANY_CASE] = Field("squash", description="How the daemon merges, if allowed.")
    branch_prefix: BranchPrefix = Field(USUAL_PREFIX, description="What the branch of each new feature starts with.")
    pull_request: PullHabits = Field(default_factory=PullHabits)
    issue_label: Label = Field("", description="Build each open issue that someone with write access gives this label.")
    accept_commands: bool = Field(
        False, description="Run the commands that a campaign sends. A PM's own local teams always do."
    )
    budget: Budget = Field(default_factory=Budget)
