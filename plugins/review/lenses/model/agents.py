"""Where a lens gets its model."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from protoagent.sdk import ModelAgent, Tools, instance_root, load_config

OpenAgent = Callable[[], AbstractAsyncContextManager[ModelAgent]]


@asynccontextmanager
async def instance_agent() -> AsyncIterator[ModelAgent]:
    """With no daemon: the model in the instance's config. The instance is only read, so a daemon may be holding it."""
    root = instance_root()
    agent = ModelAgent(root, load_config(root).settings, Tools())
    try:
        yield agent
    finally:
        await agent.close()
