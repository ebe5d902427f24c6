import json

import pytest
import yaml

from protoagent_plugins.flows.api import Answer
from protoagent_plugins.review.findings import DOCS, LENS_SCHEMAS
from tests.support.estates import review
from tests.support.gitea import GiteaRepo, running_gitea
from tests.support.github import GitHubRepo
from tests.support.repos import git


class Estate:
    """A repository on a site, reviewed in this process by a lens that reports what `faults` says."""

    def __init__(self, site, folder, monkeypatch):
        self.site, self.folder, self.out, self.home = site, folder, folder / "out", folder / "home"
        self.faults = {"api": ["One", "Two"], "web": ["Three"]}
        self.answer = lambda ids: {"approved": ids}
        self.push({f"{project}/go.mod": "" for project in self.faults})
        self.home.mkdir()
        self.reach_at(site.site_url)
        self._preset = folder / "lens.yaml"
        self._preset.write_text(json.dumps({"slug": DOCS, "name": "Scripted"}))
        for name, value in {"PROTOAGENT_HOME": str(self.home), **site.env}.items():
            monkeypatch.setenv(name, value)

    def push(self, files):
        self.site.push("main", files)
        git(self.site.checkout, *self.site._signed_in, "pull", "-q", "--ff-only", self.site.url, "main")

    def reach_at(self, url):
        (self.home / "config.yaml").write_text(yaml.safe_dump({"forges": self.site.settings(url)}))
        git(self.site.checkout, "remote", "set-url", "origin", f"{url}/{self.site.name}.git")

    def review(self, publish=None, file=None, knobs=None, **clone):
        """`publish` and `file` are the two blocks; giving one turns it on."""
        blocks = {"report_publication": publish, "follow_up_filing": file}
        clone |= {name: {"enabled": True, **block} for name, block in blocks.items() if block is not None}
        options = {"lenses_run_by": [(self._preset, self._lens)], "config": {"git_clone_config": clone}}
        return review(self.site.checkout, self.out, ask=self._ask, **options, **(knobs or {}))

    def published(self, clone=None, **block):
        receipt = self.review(publish=block, **(clone or {}))["report_publication"]
        return receipt["outcome"], receipt["reason"]

    def filed(self, **block):
        return self.review(file=block)["follow_up_filing"]

    def issues(self):
        if self.site.kind == "github":
            return [it for it in self.site.items if "pull_request" not in it]
        return sorted(self.site.api("GET", "/issues?state=all&type=issues"), key=lambda it: it["number"])

    def lose_the_ledger(self):
        [ledger] = self.home.glob("review/delivered/*.json")
        ledger.unlink()

    async def _lens(self, run):
        project = run.payload["project_path"]
        findings = [
            {"id": f"x:{project}:{n}", "severity": "high", "title": title, "evidence": f"{project}/go.mod:1"}
            | {"detail": title, "recommendation": "Mend it."}
            for n, title in enumerate(self.faults[project])
        ]
        return {"schema": LENS_SCHEMAS[DOCS], "verdict": "fail" if findings else "pass", "findings": findings}

    async def _ask(self, question):
        if isinstance(self.answer, str):
            return Answer(status=self.answer)
        return Answer(status="answered", answer=self.answer([it["id"] for it in question.items]), answered_by="token")


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    return running_gitea(tmp_path_factory)


@pytest.fixture
def on_gitea(gitea, tmp_path, monkeypatch):
    return Estate(GiteaRepo(gitea, tmp_path / "site"), tmp_path, monkeypatch)


@pytest.fixture
def on_github(server, tmp_path, monkeypatch):
    return Estate(GitHubRepo(server, tmp_path / "site"), tmp_path, monkeypatch)


@pytest.fixture(params=["on_gitea", "on_github"])
def estate(request):
    return request.getfixturevalue(request.param)
