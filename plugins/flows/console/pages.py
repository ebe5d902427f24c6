from protoagent.sdk import Context, Page, Pages, Query

from ..actions.views import flow_view
from ..running.catalog import Flows


def flow_pages(flows: Flows) -> Pages:
    async def listing(_: Query) -> Context:
        known = await flows.all()
        return {"flows": [flow_view(it, known) for it in known]}

    return Pages([Page("flows", "flows/flows.html", listing, "Flows", 115)])
