"""What the loop has done for one feature."""

from pydantic import Field

from protoagent.sdk import Model

from .budgets import Spend
from .work_log import Event, Run


class Progress(Model):
    timeline: list[Event]
    gens: list[Run] = Field(description="The coder's runs.")
    spend: Spend
    branch: str
