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
    CommitName,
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
    PmHold,
    Priority,
    Prose,
    RetryMode,
    Shipped,
    Tags,
    TakeIssue,
    Title,
    Work,
    fold_title,
    how_to_release,
    in_words,
    title_taken,
)
from .clones.archived import settle_workspaces, workspaces_in
from .clones.choice import stored_choice
from .console.columns import columns
from .console.diffs import DiffReader, file_diffs
from .console.following import REFRESH_S, offset_in
from .console.relatives import Relative, on_board
from .habits import Label
from .intake.records import merged_but_open
from .recipes.recipe import Recipe, SentFile
from .recipes.store import UNCONFIRMED
from .records.budgets import Spend
from .records.logs import LogPage, Output, output_in
from .records.progress import Progress
from .service.diffs import Diff
from .service.dispatch_text import dispatch_text
from .service.report import MergedItem, TeamReport, report_on_disk
from .service.specimen import Specimen, Trial, destination_of, open_specimen
from .settings import BoardSettings

__all__ = [
    "CREATE_FEATURE",
    "ENDINGS",
    "LANES",
    "MAX_SPEC_BYTES",
    "REFRESH_S",
    "ROUTES",
    "UNCONFIRMED",
    "BoardSettings",
    "Brief",
    "Changes",
    "CommitName",
    "CreateFeature",
    "Created",
    "Criteria",
    "DailyStatus",
    "Diff",
    "DiffReader",
    "Ending",
    "Feature",
    "FeatureRef",
    "Highlight",
    "Item",
    "Label",
    "Lane",
    "LaneFilter",
    "LaneName",
    "Listed",
    "LogPage",
    "MergedItem",
    "OpenQuestion",
    "Output",
    "PmHold",
    "Priority",
    "Progress",
    "Prose",
    "Recipe",
    "Relative",
    "RetryMode",
    "SentFile",
    "Shipped",
    "Specimen",
    "Spend",
    "StoredBoard",
    "Summary",
    "Tags",
    "TakeIssue",
    "TeamReport",
    "Title",
    "Trial",
    "Work",
    "columns",
    "destination_of",
    "dispatch_text",
    "file_diffs",
    "fold_title",
    "how_to_release",
    "in_words",
    "merged_but_open",
    "offset_in",
    "on_board",
    "open_specimen",
    "output_in",
    "read_board",
    "report_on_disk",
    "settle_workspaces",
    "stored_choice",
    "summarize",
    "title_taken",
    "workspaces_in",
]
