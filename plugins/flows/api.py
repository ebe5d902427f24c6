"""What other plugins use of the flow engine. Importing it loads neither dbos nor a server."""

from .catalog import CallableFlow as CallableFlow
from .catalog import Flows as Flows
from .ceilings import Ceilings as Ceilings
from .executions import Child as Child
from .history import History as History
from .once import run_once as run_once
from .questions import Answer as Answer
from .questions import Question as Question
from .run import Run as Run
