from protoagent.sdk import Model, PeerError

from ..github_style.wire import Label
from ..hosted.rest import Rest

LABEL_COLOUR = "#ededed"


class _Labelled(Model):
    labels: list[Label] | None = None


async def label_ids(rest: Rest, repo_path: str, names: list[str]) -> list[int]:
    """Gitea takes labels by id, and makes none by itself, so those that are missing are made here."""
    path = f"{repo_path}/labels"
    known = {label.name.lower(): label.id for label in await rest.pages(path, Label)} if names else {}
    for name in names:
        if name.lower() not in known:
            label = await _of_the_organisation(rest, repo_path, name)
            known[name.lower()] = (label or await rest.create(path, {"name": name, "color": LABEL_COLOUR}, Label)).id
    return [known[name.lower()] for name in names]


async def _of_the_organisation(rest: Rest, repo_path: str, name: str) -> Label | None:
    """A second label of its name would hide its issues from every search by that name."""
    try:
        labels = await rest.pages(f"/orgs/{repo_path.split('/')[2]}/labels", Label)
    except PeerError as error:
        if error.peer_status not in (403, 404):
            raise
        # A person owns the repository, or the token may not read organisations. An open issue may have the label.
        issues = await rest.pages(f"{repo_path}/issues", _Labelled)
        labels = [label for it in issues for label in it.labels or ()]
    return next((it for it in labels if it.name.lower() == name.lower()), None)
