"""Many real team apps in one process, each on its own port. Run by the fleet benchmarks.

Prints one line of JSON: each team's URL, and that of a forwarder which adds a delay to every request.
"""

import asyncio
import json
import sys
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path

from yarl import URL

from protoagent.config.cascade import Config, Layer
from protoagent.daemon.lifecycle import open_host, serving

DELAY_S = 0.05


async def pipe(reader, writer, delay_s):
    with suppress(ConnectionError):
        while data := await reader.read(2**20):
            await asyncio.sleep(delay_s)
            writer.write(data)
    writer.close()


async def forward(port, reader, writer):
    team_reader, team_writer = await asyncio.open_connection("127.0.0.1", port)
    await asyncio.gather(pipe(reader, team_writer, DELAY_S), pipe(team_reader, writer, 0))


async def main(homes):
    values = {"plugins": {"enabled": ["project_board"]}, "network": {"port": 0}, "log": {"level": "error"}}
    async with AsyncExitStack() as stack:
        urls = []
        for home in homes:
            host = await stack.enter_async_context(open_host(home, Config([Layer("the benchmark", values)])))
            await stack.enter_async_context(serving(host))
            slow = await asyncio.start_server(partial(forward, URL(host.url).port), "127.0.0.1", 0)
            urls.append([host.url, f"http://127.0.0.1:{slow.sockets[0].getsockname()[1]}"])
        print(json.dumps(urls), flush=True)
        await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(main([Path(home) for home in sys.argv[1:]]))
