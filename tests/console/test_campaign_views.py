"""What the pages of a campaign work out from its record."""

import re
from datetime import timedelta

import pytest

from protoagent.sdk import utc_now
from protoagent_plugins.portfolio.campaigns import changes
from protoagent_plugins.portfolio.campaigns.preview import Outcome, Preview, digest_of
from protoagent_plugins.portfolio.campaigns.recent_previews import RecentPreviews
from protoagent_plugins.portfolio.campaigns.records import Campaign, Item, Repo, Run, Step
from protoagent_plugins.portfolio.console.campaigns.chart import chart_of
from protoagent_plugins.portfolio.console.campaigns.grouping import causes_of, grid_of, matching, outcomes_of
from protoagent_plugins.portfolio.console.campaigns.summary import CampaignSummary, concern_of
from protoagent_plugins.portfolio.console.overview.needs import Need, list_needs
from protoagent_plugins.project_board.api import Brief
from tests.support.phone import needs_you

BEGAN = utc_now() - timedelta(hours=1)


def campaign_of(*runs, **fields):
    """One step, with a repository for each run."""
    settings = {"needs": [], "verify": {}, "stop_after_failures": 3, "max_open": None}
    step = Step(id="bump", title="Bump", spec="", recipe="", work="", auto_merge=False, may_use_coder=False, **settings)
    repos = [Repo(key=f"/none/svc-{n}", location=f"/none/svc-{n}", name=f"svc-{n}") for n in range(len(runs))]
    items = [Item(step="bump", repo=repo.key, wave=1, run=run) for repo, run in zip(repos, runs, strict=True)]
    parts = {"repos": {it.key: it for it in repos}, "items": {it.key: it for it in items}, "steps": {"bump": step}}
    return Campaign(name="change", began=BEGAN, started=BEGAN, **parts, **fields)


def merged(minute):
    return Run(state="merged", changed_at=BEGAN + timedelta(minutes=minute))


def test_the_chart_rises_as_items_are_done_and_the_forecast_goes_on_at_their_pace():
    summary = CampaignSummary.of(campaign_of(merged(15), merged(30), Run(state="failed"), Run()))
    chart = chart_of(summary, BEGAN + timedelta(hours=1))
    assert [it.done for it in chart.readings] == [0, 0, 1, 2, 2, 2]
    assert summary.forecast.seconds >= 3600 and chart.end == BEGAN + timedelta(seconds=3600 + summary.forecast.seconds)
    assert (chart.x, chart.y) == (pytest.approx(100 * 3600 / (3600 + summary.forecast.seconds), abs=0.01), 50)


def test_the_chart_of_an_ended_campaign_stops_at_its_last_item_and_counts_those_with_no_time_from_the_start():
    summary = CampaignSummary.of(campaign_of(Run(state="unchanged"), merged(10), resting=True))
    chart = chart_of(summary, utc_now())
    assert (chart.line, chart.end) == ("0,50 100,50 100,0", BEGAN + timedelta(minutes=10))


def test_a_revert_counts_only_what_had_merged_and_neither_a_pause_nor_an_abort_has_a_forecast():
    campaign = campaign_of(merged(1), merged(2), Run(state="cancelled"))
    changes.revert(campaign)
    campaign.items["bump /none/svc-0"].undo = Run(state="merged")
    summary = CampaignSummary.of(campaign)
    assert (len(summary.done), summary.total) == (1, 2) and campaign.began > BEGAN
    assert summary.forecast is not None
    for stopped in ({"paused": "Why."}, {"goal": "abort"}):
        assert CampaignSummary.of(campaign_of(merged(1), Run(), **stopped)).forecast is None


@pytest.mark.parametrize(
    ("run", "fields", "said"),
    [
        (Run(state="building"), {}, None),
        (Run(state="offered"), {}, None),
        (Run(), {"paused": changes.BY_A_PERSON}, None),
        (Run(state="merged"), {"resting": True}, None),
        (Run(state="cancelled"), {"resting": True, "goal": "abort"}, None),
        (Run(state="failed"), {}, "1 item failed."),
        (Run(state="failed"), {"paused": "3 of the items of bump failed."}, "3 of the items of bump failed."),
        (Run(state="offered", commit="abc1234", needs_person=True), {}, "1 offer to merge."),
        (Run(state="cancelled"), {"resting": True}, "1 item cannot go on without you."),
        (Run(), {"budget": {"runs": 0}}, "Its budget of 0 coder runs is used up; raise it, and apply the file again."),
        (Run(), {"waits": {"bump#1": {"reason": "It waits.", "needs_person": True}}}, "bump: It waits."),
    ],
)
def test_a_campaign_is_a_concern_while_it_needs_a_person(run, fields, said):
    concern = concern_of(CampaignSummary.of(campaign_of(run, **fields)))
    assert (concern and concern.detail) == said


def offer(feature, **fields):
    return Run(board="api", feature=feature, **{"state": "offered", "commit": "a1", "needs_person": True} | fields)


def test_an_item_has_no_row_of_its_own_only_while_its_campaigns_row_stands_for_it():
    def rows(**fields):
        runs = offer("failed", state="failed"), offer("offered"), offer("unread", needs_person=False)
        lanes = {"failed": "blocked", "offered": "in_review", "unread": "in_review", "other": "blocked"}
        needs = [Need(lane, "api", Brief(it, it, lane)) for it, lane in lanes.items()]
        concern = concern_of(CampaignSummary.of(campaign_of(*runs, **fields)))
        return {it.subject.title for it in list_needs(needs, [concern], show_all=True).rows}

    assert rows() == {"change", "unread", "other"}
    assert rows(paused=changes.BY_A_PERSON) == {"change", "offered", "unread", "other"}


def test_a_reverts_concern_says_so_and_an_offer_that_it_is_cancelling_is_not_put_up_to_merge():
    campaign = campaign_of(merged(1), merged(2), offer("forward"))
    changes.revert(campaign)
    first, second, _ = campaign.items.values()
    first.undo, second.undo = offer("undo"), Run(state="failed")
    concern = concern_of(summary := CampaignSummary.of(campaign))
    assert (concern.title, concern.detail) == ("Revert of change", "1 revert failed. 1 revert to merge.")
    assert grid_of(summary)[0].offers == [first]


def test_the_cause_of_a_failed_merge_is_kept_only_on_the_offer_that_was_tried():
    campaign = campaign_of(offer("tried"), offer("moved", commit="b2"), merged(1))
    for key in campaign.items:
        changes.not_merged(campaign, key, "a1", "It is locked.")
    assert [it.run.merge_error for it in campaign.items.values()] == ["The last merge failed: It is locked.", "", ""]


def test_failures_are_grouped_without_their_particulars_and_a_group_can_be_listed():
    reasons = ["It broke.", *(f"The gate exited with status 1 on {it * 10}. It said: took {it}s" for it in "12")]
    summary = CampaignSummary.of(campaign_of(*(Run(state="failed", reason=it) for it in reasons), Run()))
    gate, broke = causes_of(summary)
    assert [len(gate.items), len(broke.items)] == [2, 1]
    assert matching(summary, {"cause": gate.key}) == gate.items
    assert matching(summary, {"q": "BROKE svc", "state": "failed", "step": "bump"}) == broke.items
    assert matching(summary, {"cause": "gone"}) == matching(summary, {"step": "other"}) == []


def test_only_an_offer_that_waits_for_a_person_at_a_known_commit_is_put_up_to_merge():
    offers = [("abc1234", True), ("abc1234", False), ("", True)]
    runs = (Run(state="offered", commit=commit, needs_person=waits) for commit, waits in offers)
    assert [it.repo for it in grid_of(CampaignSummary.of(campaign_of(*runs)))[0].offers] == ["/none/svc-0"]


def test_a_preview_outlasts_progress_but_not_another_file_a_skip_or_an_abort():
    wanted, stored = campaign_of(Run(), Run()), campaign_of(Run(), Run())
    seen = [digest_of(wanted, stored)]
    assert digest_of(wanted, campaign_of(merged(1), Run(state="building"))) == seen[0]
    seen.append(digest_of(campaign_of(Run(), Run(), Run()), stored))
    for change in (lambda it: changes.skip(it, list(it.items.values())[:1]), changes.abort):
        change(stored)
        seen.append(digest_of(wanted, stored))
    assert len(set(seen)) == 4


def preview_of(name, digest, *outcomes):
    return Preview(name=name, digest=digest, repos=[], destinations={}, steps=[], outcomes=outcomes)


def test_a_previews_failures_come_first_and_then_its_commonest_diffs():
    sizes = [("unchanged", 9), ("changed", 1), ("changed", 3), ("failed", 1)]
    groups = [Outcome(step="bump", outcome=outcome, repos=["a"] * size, text="") for outcome, size in sizes]
    assert outcomes_of(preview_of("change", "1", *groups), "bump") == groups[::-1]


def test_only_the_latest_preview_of_each_of_the_last_few_campaigns_is_kept():
    previews = RecentPreviews()
    for number, name in enumerate([*"abcdef", "F"]):
        previews.add(preview_of(name, str(number)), {})
    assert list(previews.by_digest) == ["1", "2", "3", "4", "6"]


def test_each_of_a_thousand_repos_has_a_square_and_a_row_and_a_broken_record_hides_no_other(daemons):
    pm = daemons.new("pm", {"plugins": {"enabled": ["portfolio"]}})
    (folder := pm.home / "portfolio_campaigns").mkdir()
    (folder / "change.json").write_text(campaign_of(*map(merged, range(1000)), resting=True).model_dump_json())
    (folder / "torn.json").write_text("{")
    pm.start()

    def get(address):
        return pm.request("GET", f"/console/{address}")

    assert len(re.findall(r'repo=svc-\d+" title="svc-\d+: merged"', get("campaign?name=change").text)) == 1000
    for query in ("page=40", "page=9999999999", "q=svc-999&page=x"):
        assert "<b>svc-999</b>" in get(f"campaign?name=change&{query}").text
    assert "/none/svc-999" in get("campaign/repo?name=change&repo=svc-999").text
    missing = ("campaign", "campaign/repo?name=change&repo=svc", "campaign/preview?id=0")
    assert [get(it).status_code for it in missing] == [404] * 3
    assert "1,000 of 1,000 items done" in get("campaigns").text and "torn.json" in get("campaigns").text
    assert "torn.json" in needs_you(pm)

    no_step, no_commit = {"commits": {"/none/svc-1": "a" * 40}}, {"step": "bump", "commits": {"/none/svc-1": " "}}
    for tool, arguments in (("merge", no_step), ("merge", no_commit), ("skip", {}), ("retry", {"repos": "x"})):
        assert "Bad arguments" in pm.refusal(f"portfolio_campaign_{tool}", name="change", **arguments)["detail"]
    for given in ({}, {"file": "/none/a.yaml", "text": "name: a"}):
        assert "give the campaign's file" in pm.refusal("portfolio_campaign_preview", **given)["detail"]
    assert "/none/other" in pm.refusal("portfolio_campaign_skip", name="change", repos=["/none/other"])["detail"]
    late = pm.call("portfolio_campaign_merge", name="change", step="bump", commits={"/none/svc-1": "a" * 40})
    assert (late["items"], late["errors"]) == ([], {"bump svc-1": "It is merged now, so this did not merge it."})
