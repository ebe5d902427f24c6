"""What the follow-up question says that an answer will do."""

from typing import TYPE_CHECKING, Any

from ..estate.snapshot import without_credentials
from ..stages.questions import Effect
from .boards import board_mismatch
from .config import config_or_fault

if TYPE_CHECKING:
    from .channels import DeliveryChannels


async def effect_of_approval(
    config: dict[str, Any], source: str, candidates: int, channels: "DeliveryChannels | None"
) -> Effect:
    """It asks the PM outside any step, which is safe: it only words a question, and the one asked first stands."""
    wanted = config_or_fault(config)[0].follow_up_filing
    if not (wanted.enabled and candidates):
        return Effect("keep", "kept", "Your choice is only recorded. Nothing is filed, and no work starts.")
    mismatch = await board_mismatch(channels, wanted, source)
    if wanted.board:
        fate = f"filed and built on the board {wanted.board}" + ", which is another repository's" * bool(mismatch)
        where = f"on the board {wanted.board}, whose coder then builds it"
    else:
        fate = "filed as issues"
        where = f"as an issue in {without_credentials(wanted.project_id) or 'the reviewed repository'}"
    effect = f"When you answer, each that you choose is filed {where}, unless it was filed there before."
    limit = f"At most {wanted.max_issues} can be filed at a time." * (wanted.max_issues < candidates)
    return Effect("file", fate, " ".join(filter(None, [mismatch, effect, limit])))
