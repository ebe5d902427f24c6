"""Filing on boards, and what a person is told of it beforehand. The PM is a stand-in that knows dispatch keys."""

import asyncio
import json
from functools import partial

import pytest

from protoagent.sdk import NotFound, utc_now
from protoagent_plugins.flows.api import Answer, Execution, run_once
from protoagent_plugins.review import parent
from protoagent_plugins.review.delivery.again import deliver_again
from protoagent_plugins.review.delivery.boards import board_mismatch
from protoagent_plugins.review.delivery.channels import DeliveryChannels
from protoagent_plugins.review.delivery.config import FollowUpFiling
from protoagent_plugins.review.delivery.places import places_of
from protoagent_plugins.review.estate.repository import Reviewed
from protoagent_plugins.review.findings import DOCS, LENS_SCHEMAS
from protoagent_plugins.review.reports.stored import StoredReview
from tests.support.repos import git, make_repo


def filing_on(board, **more):
    return {"git_clone_config": {"follow_up_filing": {"enabled": True, "tracker": f"board:{board}", **more}}}


async def lens(run):
    project = run.payload["project_path"]
    finding = {"id": f"x:{project}", "severity": "high", "title": "Mend it", "evidence": "go.mod:1"}
    return {"schema": LENS_SCHEMAS[DOCS], "verdict": "fail", "findings": [finding]}


class Fleet:
    """Two boards, each with a repository of its name. `shop` is reviewed."""

    def __init__(self, folder):
        self.out, self.preset = folder / "out", folder / "lens.yaml"
        self.repos = {it: str(make_repo(folder / it, {"go.mod": "", "api/go.mod": ""})) for it in ("shop", "blog")}
        self.titles = {it: [] for it in self.repos}
        self.channels = DeliveryChannels(folder, None, self._call)
        self.payload = {"target_repo_path": self.repos["shop"], "lenses": [DOCS], "include_paths": ["."], "osv": "off"}
        self.preset.write_text(json.dumps({"slug": DOCS, "name": "Scripted"}))

    async def review(self, config, approve=True):
        async def ask(question):
            self.asked, self.effect = question, question.input_schema["properties"]["approved"]["description"]
            return Answer(status="answered", answer={"approved": [it["id"] for it in question.items if approve]})

        flows = [(self.preset, lens), (parent.PRESET, partial(parent.portfolio_review, channels=self.channels))]
        self.result = await run_once(flows, "portfolio-review", self.payload, folder=self.out, config=config, ask=ask)

    async def deliver(self, config):
        ids = dict.fromkeys(("id", "root_id"), self.result["runner"]["id"])
        run = Execution(**ids, flow="portfolio-review", state="SUCCEEDED", payload=self.payload, created_at=utc_now())
        self.result = await deliver_again(run, self.out, config, self.channels, print)
        return [row["outcome"] for row in self.result["follow_up_filing"]["rows"]]

    async def places(self):
        stored = StoredReview(self.out)
        found = await places_of(stored.result, Reviewed(stored.pinned(self.repos["shop"])), self.channels)
        return [(it.board, it.issue.key) for it in found[stored.result.follow_ups[0].id]]

    async def _call(self, tool, arguments):
        [board] = arguments.get("boards") or [arguments["board"]]
        if board not in self.repos:
            raise NotFound(f"No board is named {board}.")
        if tool == "portfolio_status":
            return {"teams": [{"repo": self.repos[board]}]}
        self.titles[board].append(arguments["title"])
        return {"feature": {"id": f"{board}-{len(self.titles[board])}"}, "created": True}


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path)


async def test_after_the_wrong_board_each_follow_up_is_filed_once_on_the_right_one(fleet):
    await fleet.review(filing_on("blog"))
    assert await fleet.deliver(filing_on("blog")) == ["already_filed"] * 2
    assert await fleet.deliver(filing_on("shpo")) == ["failed"] * 2
    assert (fleet.result["rollup"]["issues_filed"], await fleet.places()) == (2, [("blog", "blog-1")])
    assert await fleet.deliver(filing_on("shop", max_issues=1)) == ["filed", "not_filed"]
    assert await fleet.deliver(filing_on("blog", max_issues=0)) == ["already_filed"] * 2
    assert await fleet.deliver(filing_on("shop", max_issues=1)) == ["already_filed", "filed"]
    assert [it["filed_issue"]["key"] for it in fleet.result["follow_ups"]] == ["shop-1", "shop-2"]
    assert fleet.titles["blog"] == fleet.titles["shop"] and len(fleet.titles["shop"]) == 2
    assert await fleet.places() == [("blog", "blog-1"), ("shop", "shop-1")]
    next(fleet.channels.ledgers.glob("*.json")).unlink()
    assert await fleet.places() == [("shop", "shop-1")]


async def test_the_roots_follow_up_has_no_dot_for_a_project(fleet):
    await fleet.review(filing_on("shop"))
    assert {it["title"] for it in fleet.asked.items} == set(fleet.titles["shop"]) == {"Mend it", "api: Mend it"}


@pytest.mark.parametrize(
    ("config", "fate", "effect"),
    [
        ({}, "kept", "Nothing is filed, and no work starts."),
        (filing_on("shop"), "filed and built on the board shop", "on the board shop, whose coder then builds it"),
        (filing_on("shop", max_issues=1), "filed and built on the board shop", "At most 1 can be filed"),
        (filing_on("blog"), "filed and built on the board blog, which is another repository's", "blog builds /"),
        (filing_on("", tracker="forge", project_id="ann/debt"), "filed as issues", "as an issue in ann/debt"),
    ],
)
async def test_the_question_says_what_an_answer_does(fleet, config, fate, effect):
    await fleet.review(config, approve=False)
    assert fleet.asked.title == f"Which follow-ups for shop should be {fate}?" and effect in fleet.effect


def test_a_board_is_another_repositorys_only_if_that_is_known(fleet, tmp_path):
    def differs(source, built):
        fleet.repos["it"] = str(built)
        wanted = FollowUpFiling(enabled=True, tracker="board:it")
        return bool(asyncio.run(board_mismatch(fleet.channels, wanted, str(source))))

    shop, blog, clone = tmp_path / "shop", tmp_path / "blog", tmp_path / "clone"
    git(tmp_path, "clone", "-q", shop, clone)
    git(blog, "remote", "add", "origin", "git@git.example:ann/blog.git")
    assert differs(shop, blog) and differs("https://git.example/ann/shop", blog)
    assert not any([differs(shop, f"{shop}/"), differs(clone, shop), differs(shop, clone)])
    assert not differs("https://git.example/Ann/blog", blog)
    assert not any([differs(shop, ""), differs(shop, tmp_path / "elsewhere")])
