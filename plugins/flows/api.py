"""What other plugins use of the flow engine. Importing it loads neither dbos nor a server."""

from .actions.history import History as History
from .model.ceilings import Ceilings as Ceilings
from .model.definitions import CallableFlow as CallableFlow
from .model.executions import Child as Child
from .model.questions import Answer as Answer
from .model.questions import Question as Question
from .running.catalog import Flows as Flows
from .running.once import run_once as run_once
from .running.run import Run as Run
