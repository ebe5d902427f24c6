"""Delivering a review from the files that it left."""

import asyncio
import json

from protoagent.sdk import utc_now
from protoagent_plugins.flows.api import Execution
from protoagent_plugins.review.delivery.again import deliver_again
from protoagent_plugins.review.delivery.channels import without_daemon
from protoagent_plugins.review.presentation import trouble_in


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
    assert (trouble_in(lost).state, lost["rollup"]["issues_filed"]) == ("Partly filed", 1)

    filed = again(estate, first, follow_up_filing={"max_issues": 2})
    assert (trouble_in(filed), filed["report_publication"]) == (None, published["report_publication"])
    assert [it["title"] for it in estate.issues()] == ["api: One", "api: Two", "web: Three"]
    assert all("Mend it." in it["body"] for it in estate.issues())
    assert json.loads((estate.out / "result.json").read_text()) == filed
    assert json.loads((estate.out / "evidence/findings.json").read_text())["follow_ups"] == filed["follow_ups"]
