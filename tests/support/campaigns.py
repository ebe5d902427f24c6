"""Writing campaigns, and following them."""

import yaml

from tests.support.repos import git, make_repo
from tests.support.waiting import eventually

BUMP = {"id": "bump", "title": "Bump", "run": "sed -i s/1/2/ version", "merge": "auto"}


def on(*names, **step):
    return BUMP | {"repos": [f"{it}.git" for it in names]} | step


def make_remote(folder, name, files=None):
    seed = make_repo(folder / "seeds" / name, files or {"version": "1\n"})
    git(seed, "clone", "-q", "--bare", ".", str(folder / f"{name}.git"))
    return folder / f"{name}.git"


def subjects(repo):
    """Of the commits that the base has gained, the oldest first."""
    return git(repo, "log", "--first-parent", "--reverse", "--format=%s", "main").splitlines()[1:]


class CampaignAt:
    def __init__(self, pm, folder, name="change"):
        self.pm, self.name, self.file = pm, name, folder / "campaign.yaml"

    def write(self, *steps, **keys):
        text = yaml.safe_dump({"name": self.name, **keys, "steps": list(steps)}, sort_keys=False)
        self.file.write_text(text)
        return self

    def apply(self, *steps, **keys):
        return (self.write(*steps, **keys) if steps else self).pm.call("portfolio_campaign_apply", file=str(self.file))

    def do(self, action, **arguments):
        return self.pm.call(f"portfolio_campaign_{action}", name=self.name, **arguments)

    def items(self):
        return {f"{it['step']} {it['name']}": it for it in self.do("status")["items"]}

    def states(self):
        return {name: it["state"] for name, it in self.items().items()}

    def rests(self, state, timeout=90):
        def rested():
            return (status := self.do("status"))["resting"] and status

        status = eventually(rested, timeout, 0.1, lambda: f"{self.do('status')}\n{self.pm.log}")
        assert status["state"] == state, status
        return status
