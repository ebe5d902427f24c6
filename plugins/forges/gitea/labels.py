from ..github_style.wire import Label
from ..hosted.rest import Rest

LABEL_COLOUR = "#ededed"


async def label_ids(rest: Rest, repo_path: str, names: list[str]) -> list[int]:
    """Gitea takes labels by id, and makes none by itself, so those that are missing are made here."""
    path = f"{repo_path}/labels"
    known = {label.name.lower(): label.id for label in await rest.pages(path, Label)} if names else {}
    for name in names:
        if name.lower() not in known:
            known[name.lower()] = (await rest.create(path, {"name": name, "color": LABEL_COLOUR}, Label)).id
    return [known[name.lower()] for name in names]
