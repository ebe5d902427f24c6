from aiohttp import web

from protoagent.sdk import Arguments, Document, JsonFile, Model, Registry, respond


class HelloSettings(Arguments):
    greeting: str = "Hello"


class Tally(Document):
    greetings: int = 0


class Greet(Arguments):
    name: str


class Greeting(Model):
    text: str


def register(registry: Registry) -> None:
    settings = registry.config(HelloSettings)
    tally = JsonFile(registry.host.root / "hello.json", Tally)

    async def hello_greet(args: Greet) -> Greeting:
        """Greet someone by name."""
        async with tally.edit() as stored:
            stored.greetings += 1
        return Greeting(text=f"{settings.greeting}, {args.name}!")

    async def count(_: web.Request) -> web.Response:
        return respond(await tally.read())

    registry.register_tool(hello_greet)
    registry.register_routes([web.get("/count", count)])
