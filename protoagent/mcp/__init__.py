"""The tool registry over MCP. The mcp library is heavy, so only `server` and its users import it."""
