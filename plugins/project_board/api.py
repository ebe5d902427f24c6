"""What other plugins may use. None of it needs this plugin to be enabled."""

from .dispatch_text import dispatch_text
from .display import columns, file_diffs, log_parts
from .feature import Feature
from .loop.diffs import Diff
from .loop.logs import LogPage
from .loop.progress import Progress
from .on_disk import StoredBoard, read_board
from .summary import Highlight, Summary, summarize
from .wire import (
    CREATE_FEATURE,
    LANES,
    MAX_SPEC_BYTES,
    ROUTES,
    Brief,
    Changes,
    Created,
    CreateFeature,
    Criteria,
    FeatureRef,
    Item,
    Lane,
    LaneFilter,
    LaneName,
    Listed,
    OpenQuestion,
    Priority,
    Prose,
    Pulse,
    Title,
    Work,
    fold_title,
)

__all__ = [
    "CREATE_FEATURE",
    "LANES",
    "MAX_SPEC_BYTES",
    "ROUTES",
    "Brief",
    "Changes",
    "CreateFeature",
    "Created",
    "Criteria",
    "Diff",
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
    "Pulse",
    "StoredBoard",
    "Summary",
    "Title",
    "Work",
    "columns",
    "dispatch_text",
    "file_diffs",
    "fold_title",
    "log_parts",
    "read_board",
    "summarize",
]
