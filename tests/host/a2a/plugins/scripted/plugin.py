import asyncio
from collections import defaultdict

from protoagent.sdk import Arguments, BadInput, Model, NoArguments, SkillReply, TextHandler


class Gate(Arguments):
    context: str


class Seen(Model):
    cancelled: list[str]
    streams: int


async def count(_, stream):
    await stream.note("Counting.")
    for number in range(500):
        await stream.text(f"{number} ")
        await asyncio.sleep(0)
    await stream.note("Counted.")
    return SkillReply("I counted.", {"to": "499"})


async def refuse(message, stream):
    if message.text == "refuse late":
        await stream.text("So far")
    raise BadInput("That will not do.", code="will_not_do")


def echo(name):
    async def answer(message, _):
        return SkillReply(f"{name}: {message.text}", {"id": message.message_id, "context": message.context_id})

    return answer


def register(registry):
    gates, cancelled = defaultdict(asyncio.Event), []

    async def hold(message, stream):
        if message.text == "hold":
            await stream.text("Held")
        try:
            await gates[message.context_id].wait()
        except asyncio.CancelledError:
            cancelled.append(message.context_id)
            raise
        return SkillReply("Released.")

    async def release(gate: Gate) -> Gate:
        """Let the held answer in this context end."""
        gates[gate.context].set()
        return gate

    async def seen(_: NoArguments) -> Seen:
        """The answers that were cancelled, and how many requests are open besides this one."""
        requests = [it for it in asyncio.all_tasks() if "_handle_request" in repr(it.get_coro())]
        return Seen(cancelled=cancelled, streams=len(requests) - 1)

    starts = {"count": count, "hold": hold, "refuse": refuse, "echo one": echo("first"), "echo": echo("second")}
    for start, answer in starts.items():
        registry.register_text_handler(TextHandler(lambda it, start=start: it.text.startswith(start), answer))
    registry.register_tool(release)
    registry.register_tool(seen)
