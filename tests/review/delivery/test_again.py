"""Delivering a review from the files that it left."""

import asyncio
import json

import pytest

from protoagent.sdk import utc_now
from protoagent_plugins.flows.api import Execution, Flow
from protoagent_plugins.review.delivery.again import deliver_again
from protoagent_plugins.review.delivery.channels import without_daemon
from protoagent_plugins.review.presentation import trouble_in
from protoagent_plugins.review.tools import last_config_of


def again(estate, result, **steps):
    ids = dict.fromkeys(("id", "root_id"), result["runner"]["id"])
    payload = {"target_repo_path": str(estate.site.checkout)}
    run = Execution(**ids, flow="portfolio-review", state="SUCCEEDED", payload=payload, created_at=utc_now())
    config = {"create_pull_request": True} | {name: {"enabled": True, **it} for name, it in steps.items()}

    async def deliver():
        async with without_daemon() as channels:
            return await deliver_again(run, estate.out, {"git_clone_config": config}, channels, print)

    return asyncio.run(deliver())


def test_each_failed_step_is_mended_by_itself_and_nothing_is_filed_twice(estate):
    first = estate.review(publish={"branch": "main"}, file={"max_issues": 1})
    assert (trouble_in(first).state, len(estate.issues())) == ("Not delivered", 1)

    published = again(estate, first, report_publication={})
    assert published["report_publication"]["outcome"] == "published" and published["publication"]["pr_url"]
    assert published["follow_up_filing"] == first["follow_up_filing"]
    assert trouble_in(published).state == "Partly filed"

    lost = again(estate, first, follow_up_filing={"project_id": "nobody/nothing"})
    assert (trouble_in(lost).state, lost["rollup"]["issues_filed"]) == ("Not filed", 1)

    filed = again(estate, first, follow_up_filing={"max_issues": 2})
    assert (trouble_in(filed), filed["report_publication"]) == (None, published["report_publication"])
    assert [it["title"] for it in estate.issues()] == ["api: One", "api: Two", "web: Three"]
    assert all("Mend it." in it["body"] for it in estate.issues())
    assert json.loads((estate.out / "result.json").read_text()) == filed
    assert json.loads((estate.out / "evidence/findings.json").read_text())["follow_ups"] == filed["follow_ups"]

    idle = again(estate, first, follow_up_filing={}, report_publication={})
    assert (idle["follow_up_filing"]["filed"], idle["follow_up_filing"]["already_filed"]) == (0, 3)
    assert idle["report_publication"] == published["report_publication"] | {
        "outcome": "unchanged",
        "reason": "identical_document",
    }


@pytest.mark.parametrize(
    ("first", "tracker", "project", "then"),
    [
        ({"project_id": "ann/debt"}, "board", "web", {"tracker": "board:web", "project_id": ""}),
        ({"tracker": "board:web"}, "gitea", "ann/app", {"tracker": "forge"}),
        ({}, "gitea", "ann/debt", {"tracker": "forge", "project_id": "ann/debt"}),
        ({"project_id": "https://other.example/Ann/Debt"}, "gitea", "ann/debt", {"tracker": "forge"}),
    ],
)
def test_a_retry_goes_to_the_tracker_that_was_tried_last(first, tracker, project, then):
    flow = Flow(id="a", preset="a", slug="a", name="A", config={"git_clone_config": {"follow_up_filing": first}})
    result = {
        "git": {"remote": "git@git.example:ann/app"},
        "follow_up_filing": {"tracker": tracker, "project": project},
    }
    run = Execution(
        id="1",
        root_id="1",
        flow="a",
        state="SUCCEEDED",
        definition=flow,
        result=result,
        payload={},
        created_at=utc_now(),
    )
    assert last_config_of(run)["git_clone_config"]["follow_up_filing"] == first | then
