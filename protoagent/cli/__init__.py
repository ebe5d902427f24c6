"""The command line. Nothing here imports aiohttp or pydantic until a command needs them."""
