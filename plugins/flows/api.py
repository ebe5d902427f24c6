"""What other plugins use of the flow engine. Importing it loads neither dbos nor a server."""

from .actions.history import History as History
from .console.paging import page_of as page_of
from .model.ceilings import Ceilings as Ceilings
from .model.definitions import CallableFlow as CallableFlow
from .model.definitions import Flow as Flow
from .model.definitions import JsonObject as JsonObject
from .model.executions import Child as Child
from .model.executions import Execution as Execution
from .model.presentation import Presentation as Presentation
from .model.presentation import Trouble as Trouble
from .model.questions import Answer as Answer
from .model.questions import Question as Question
from .running.catalog import ConfigRules as ConfigRules
from .running.catalog import Flows as Flows
from .running.once import run_once as run_once
from .running.run import Run as Run
