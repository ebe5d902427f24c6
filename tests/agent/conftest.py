import pytest

from protoagent.agent.agent import ModelAgent
from protoagent.basics.errors import PeerError
from protoagent.basics.models import Arguments, Model
from protoagent.config.settings import Settings
from protoagent.tools.registry import Tool, Tools
from tests.support.gateway import serve_gateway


class Note(Arguments):
    text: str
    times: int = 1


class KeyedNote(Note):
    key: str = ""


class Echo(Model):
    text: str


class Bench:
    """An agent in the test's process, with tools that record their calls."""

    def __init__(self, gateway, root):
        self.gateway, self.root = gateway, root
        self.made, self.events, self.agents = [], [], []
        self.during_call = None
        self.tools = Tools()
        self.tools.add(Tool.of(self.look, read_only=True))
        self.tools.add(Tool.of(self.write))
        self.tools.add(Tool.of(self.send))

    async def look(self, args: Note) -> Echo:
        """Reads."""
        return await self._record("look", args)

    async def write(self, args: Note) -> Echo:
        """Has an effect each time."""
        return await self._record("write", args)

    async def send(self, args: KeyedNote) -> Echo:
        """Has one effect for each key."""
        return await self._record("send", args)

    async def _record(self, name, args):
        self.made.append((name, args))
        if self.during_call:
            await self.during_call()
        if args.text == "refuse":
            raise PeerError("The team is down.")
        return Echo(text=args.text * getattr(args, "times", 1))

    def agent(self, **model):
        settings = Settings.model_validate({"model": self.gateway.config["model"] | model})
        self.agents.append(ModelAgent(self.root, settings, self.tools))
        return self.agents[-1]

    async def turn(self, text="Go.", *, turn_id="t", context_id="c", allowed=None, **model):
        """Each turn has a new agent, as it would after a restart."""

        async def record(event):
            self.events.append(event)

        self.events = []
        agent = self.agent(**model)
        return await agent.run_turn(text, context_id=context_id, turn_id=turn_id, allowed=allowed, on_event=record)

    @property
    def streamed(self):
        return "".join(event.text for event in self.events if event.type == "text")


@pytest.fixture
async def bench(gateway, tmp_path):
    bench = Bench(gateway, tmp_path)
    yield bench
    for agent in bench.agents:
        await agent.close()


@pytest.fixture(scope="module")
def shared_gateway():
    with serve_gateway() as gateway:
        yield gateway
