"""What other plugins may use. None of it needs this plugin to be enabled."""

from .board.feature import Feature
from .board.on_disk import StoredBoard, read_board
from .board.summary import Highlight, Summary, summarize
from .board.wire import (
    CREATE_FEATURE,
    ENDINGS,
    LANES,
    MAX_SPEC_BYTES,
    ROUTES,
    Brief,
    Changes,
    Created,
    CreateFeature,
    Criteria,
    DailyStatus,
    Ending,
    FeatureRef,
    Item,
    Lane,
    LaneFilter,
    LaneName,
    Listed,
    OpenQuestion,
    Priority,
    Prose,
    Title,
    Work,
    fold_title,
    how_to_release,
)
from .clones.archived import settle_workspaces, workspaces_in
from .clones.choice import stored_choice
from .console.display import columns, file_diffs, log_parts
from .records.logs import LogPage
from .records.progress import Progress
from .service.diffs import Diff
from .service.dispatch_text import dispatch_text

__all__ = [
    "CREATE_FEATURE",
    "ENDINGS",
    "LANES",
    "MAX_SPEC_BYTES",
    "ROUTES",
    "Brief",
    "Changes",
    "CreateFeature",
    "Created",
    "Criteria",
    "DailyStatus",
    "Diff",
    "Ending",
    "Feature",
    "FeatureRef",
    "Highlight",
    "Item",
    "Lane",
    "LaneFilter",
    "LaneName",
    "Listed",
    "LogPage",
    "OpenQuestion",
    "Priority",
    "Progress",
    "Prose",
    "StoredBoard",
    "Summary",
    "Title",
    "Work",
    "columns",
    "dispatch_text",
    "file_diffs",
    "fold_title",
    "how_to_release",
    "log_parts",
    "read_board",
    "settle_workspaces",
    "stored_choice",
    "summarize",
    "workspaces_in",
]
