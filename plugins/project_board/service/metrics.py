from collections import Counter

from protoagent.sdk import Metric

from ..board.lanes import lane_of
from ..board.wire import LANES
from .service import BoardService


async def board_metrics(service: BoardService) -> list[Metric]:
    lanes = Counter(map(lane_of, (await service.board.read()).features()))
    spend, loop = await service.work_log.spent_ever(), service.loop
    return [
        Metric("features", "Features on this board.", {str(lane): lanes[lane] for lane in LANES}, ["lane"]),
        Metric("loop_paused", "Whether the loop is paused.", service.work_log.paused),
        Metric("features_building", "Features that the loop is building.", len(loop.building) if loop else 0),
        Metric("coder_runs", "Coder runs started.", spend.runs, counter=True),
        Metric("coder_runs_without_cost", "Coder runs whose cost is not known.", spend.runs_without_cost),
        Metric("coder_tokens", "Tokens that coders reported.", spend.tokens or 0, counter=True),
        Metric("coder_cost_usd", "US dollars that coders reported.", spend.cost_usd or 0, counter=True),
    ]
