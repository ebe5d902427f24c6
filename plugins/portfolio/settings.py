from pydantic import Field

from protoagent.sdk import Arguments, Seconds, Text, TextList, Word

from ..project_board.api import Label


class FleetBudget(Arguments):
    runs_per_day: int | None = Field(None, ge=0, description="Coder runs in a UTC day, in all local teams together.")
    tokens_per_day: int | None = Field(None, ge=0, description="Tokens that their coders may report in a UTC day.")
    usd_per_day: float | None = Field(None, ge=0, description="Dollars that their coders may report in a UTC day.")


class PortfolioSettings(Arguments):
    read_timeout_s: Seconds = Field(5, description="How long a board may take to answer a read.")
    dispatch_timeout_s: Seconds = Field(20, description="How long a board may take to answer a dispatch or a change.")
    poll_interval_s: Seconds = Field(
        10, description="Under follow, how often to read a board that has no changes route."
    )
    text_dispatch_timeout_s: Seconds = Field(300, description="How long such a team's model may take over a dispatch.")
    text_dispatch_grace_s: Seconds = Field(
        20, description="How long to watch its board before repeating a cut-off one."
    )
    wait_timeout_s: Seconds = Field(300, description="How long one try of a link's command may take.")
    env_passthrough: TextList = Field([], description="Variables for links' commands, beyond the basic ones.")
    follow: bool = Field(False, description="Keep the feed live, and send held work once its last blocker merges.")
    issue_label: Label = Field("", description="Have each board build the issues that a writer gives this label.")
    issue_interval_s: Seconds = Field(60, description="How often the boards are told to look for that label.")
    team_template: Text = Field("", description="A config file to make spawned teams from.")
    team_gateway_keys: dict[Word, Word] = Field(
        {}, description="For a template's own gateway, by URL: the PM's environment variable that holds its key."
    )
    max_coders: int = Field(4, ge=1, description="Coders that run at once, in all local teams together.")
    budget: FleetBudget = Field(default_factory=FleetBudget)
