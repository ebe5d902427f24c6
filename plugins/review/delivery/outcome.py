"""Writing the receipts back into a review's result."""

from collections.abc import Sequence

from ..receipts import FilingReceipt, PublicationReceipt
from ..result import FollowUp, Publication, Result
from .wording import publication_line


def with_issues(follow_ups: Sequence[FollowUp], filing: FilingReceipt) -> list[FollowUp]:
    """A follow-up that this receipt gives no issue keeps the one from an earlier delivery."""
    issues = {it.id: it.filed_issue for it in follow_ups if it.filed_issue}
    issues |= {row.id: row.issue for row in filing.rows if row.issue}
    return [it.model_copy(update={"filed": it.id in issues, "filed_issue": issues.get(it.id)}) for it in follow_ups]


def with_receipts(result: Result, published: PublicationReceipt | None, filing: FilingReceipt) -> Result:
    rollup = result.rollup.model_copy(update={"issues_filed": len({it.id for it in result.follow_ups if it.filed})})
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
