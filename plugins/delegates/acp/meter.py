"""What a run has used, from what its agent reports."""

from pydantic import Field

from protoagent.sdk import Prices

from .messages import Spending, Usage


class AgentPrices(Prices):
    cached_input: float | None = Field(
        None, ge=0, description="US dollars for a million tokens read from the cache. Default: `input`."
    )

    def of(self, usage: Usage) -> float:
        """Agents differ in whether `input_tokens` includes the cached ones, so what is read is taken from the total."""
        written = min(usage.total_tokens, (usage.output_tokens or 0) + (usage.thought_tokens or 0))
        cached = min(usage.total_tokens - written, usage.cached_read_tokens or 0)
        for_cached = cached * (self.input if self.cached_input is None else self.cached_input)
        return ((usage.total_tokens - written - cached) * self.input + for_cached + written * self.output) / 1_000_000


class Meter:
    def __init__(self, prices: AgentPrices | None) -> None:
        self._prices = prices
        self._prompts: list[Usage] = []
        """One for each prompt that has been answered."""
        self._so_far: Usage | None = None
        self._cost_usd: float | None = None
        self._contexts = [0]
        """The size of each model request since then. An agent that is cut short may report nothing else."""

    def record(self, spending: Spending) -> None:
        if spending.usage:
            self._prompts.append(spending.usage)
            self._contexts = [0]
        self._so_far = spending.cumulative_usage or self._so_far
        self._contexts[-1] = spending.used or self._contexts[-1]
        if spending.cost and spending.cost.currency.upper() == "USD":
            self._cost_usd = spending.cost.amount

    def tool_ended(self) -> None:
        """Its result goes to the model in a new request."""
        if self._contexts[-1]:
            self._contexts.append(0)

    def total(self, *, cut_short: bool) -> tuple[int | None, float | None]:
        """Tokens and dollars. An agent that does not know its model's price may report that it cost nothing."""
        parts = list(self._prompts)
        if cut_short and (unreported := sum(self._contexts)):
            parts.append(Usage.model_validate({"totalTokens": unreported}))
        if self._so_far and self._so_far.total_tokens >= sum(it.total_tokens for it in parts):
            parts = [self._so_far]
        tokens = sum(it.total_tokens for it in parts) if parts else None
        if self._prices and parts and not self._cost_usd:
            return tokens, sum(map(self._prices.of, parts))
        return tokens, self._cost_usd
