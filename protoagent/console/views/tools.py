"""The tools page, which calls any tool as `protoagent call` does."""

from protoagent.host.pages import Context, Page, Pages, Query
from protoagent.tools.registry import Tools
from protoagent.tools.wording import description_of, fields_of


class ToolsView:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools

    def pages(self) -> Pages:
        listing = Page("tools", "console/tools.html", self.listing, "Tools", 130)
        return Pages([listing, Page("tool", "console/tool.html", self.one, "Tools")])

    async def listing(self, query: Query) -> Context:
        words = query.get("q", "").lower().split()
        described = [(it, description_of(it)) for it in sorted(self._tools, key=lambda it: it.name)]
        return {"tools": [(it, text) for it, text in described if all(w in f"{it.name} {text.lower()}" for w in words)]}

    async def one(self, query: Query) -> Context:
        tool = self._tools.get(query.get("name", ""))
        return {"tool": tool, "description": description_of(tool), "fields": fields_of(tool)}
