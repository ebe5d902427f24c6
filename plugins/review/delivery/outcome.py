"""Writing the receipts back into a review's result, and saying them in a sentence."""

from collections.abc import Sequence

from ..result import FollowUp, Publication, Result
from .receipts import FilingReceipt, PublicationReceipt


def with_issues(follow_ups: Sequence[FollowUp], filing: FilingReceipt) -> list[FollowUp]:
    """Only the receipt can say that a row has an issue."""
    issues = {row.id: row.issue for row in filing.rows if row.issue}
    return [it.model_copy(update={"filed": it.id in issues, "filed_issue": issues.get(it.id)}) for it in follow_ups]


def with_receipts(result: Result, published: PublicationReceipt | None, filing: FilingReceipt) -> Result:
    rollup = result.rollup.model_copy(update={"issues_filed": filing.filed + filing.already_filed})
    changes: dict[str, object] = {"rollup": rollup, "report_publication": published, "follow_up_filing": filing}
    if published:
        changes["publication"] = Publication(
            open_portfolio_readme_pr=True,
            status=published.outcome,
            pr_opened=published.outcome == "published",
            pr_url=published.pull_request_url,
            reason=publication_line(published),
        )
    return result.model_copy(update=changes)


def publication_line(receipt: PublicationReceipt) -> str:
    if receipt.outcome == "published":
        return f"Published {receipt.document} on {receipt.branch}: {receipt.pull_request_url}"
    if receipt.outcome == "unchanged":
        return f"{receipt.document} is unchanged, so nothing was published."
    return f"The report was not published ({receipt.reason}); see {receipt.log}."


def filing_lines(receipt: FilingReceipt) -> list[str]:
    if not receipt.rows:
        return [f"Nothing was filed ({receipt.reason})."]
    where = f" on {receipt.tracker} {receipt.project}" if receipt.tracker else ""
    counts = f"{receipt.already_filed} filed before, {receipt.failed} failed, {receipt.not_filed} left out"
    rows = [
        f"  {row.id}: {row.issue.url or row.issue.key if row.issue else row.reason}"
        for row in receipt.rows
        if row.outcome != "already_filed"
    ]
    return [f"Filed {receipt.filed}{where}; {counts}.", *rows]
