"""The receipts in sentences, for the command's last lines and for the console."""

from protoagent.sdk import counted

from ..receipts import FilingReason, FilingReceipt, PublicationReason, PublicationReceipt

_NO_COMMIT = "its commit could not be built"
_NOT_PUBLISHED: dict[PublicationReason, str] = {
    "report_missing": "the review wrote no such file",
    "checkout_unavailable": "the repository could not be fetched",
    "base_branch_unavailable": "the forge has no such base branch",
    "worktree_failed": _NO_COMMIT,
    "copy_failed": _NO_COMMIT,
    "stage_failed": "its path in the repository cannot hold a file",
    "commit_failed": _NO_COMMIT,
    "push_failed": "the push was refused, or the branch moved meanwhile",
    "pull_request_unavailable": "the forge did not open the pull request",
    "pull_request_disabled": "the flow allows no pull request, and a direct commit is never made",
    "provider_unsupported": "the repository is not on a forge that this instance has a token for",
    "repository_missing": "the reviewed folder has no origin with a URL",
    "repository_ambiguous": "the flow lists several repositories, and the review named none",
    "invalid_configuration": "its branch is a base branch, or its settings are not valid",
    "write_flow_conflict": "its branch is one that teams write to",
}
_NOT_FILED: dict[FilingReason, str] = {
    "gate_expired": "nobody said in time which follow-ups to keep",
    "gate_unresolved": "nobody was asked which follow-ups to keep, or the question was withdrawn",
    "nothing_approved": "no follow-up was approved",
    "no_follow_ups": "the review has no follow-ups",
    "not_a_portfolio_result": "result.json is no longer this review's",
    "project_missing": "the reviewed folder has no origin with a URL, or the forge has no such repository",
    "project_ambiguous": "the flow lists several repositories, and none was chosen for the issues",
    "tracker_unavailable": "the forge or the PM is not set up, or did not answer",
    "tracker_error": "the tracker refused it",
    "credentials_unavailable": "there is no token, or it was refused",
    "already_filed": "it was filed before",
    "duplicate_follow_up": "another follow-up has its id",
    "limit_reached": "the limit on how many to file was reached",
    "invalid_row": "it is missing from the result, or has no title",
    "filing_disabled": "filing is off",
}


def publication_line(receipt: PublicationReceipt) -> str:
    if receipt.outcome == "published":
        return f"Published {receipt.document} on {receipt.branch}: {receipt.pull_request_url}"
    if receipt.outcome == "unchanged":
        return f"{receipt.document} is unchanged, so nothing was published."
    return f"{publication_failure(receipt)} See {receipt.log}."


def publication_failure(receipt: PublicationReceipt | None) -> str:
    """Empty unless it failed."""
    if receipt is None or receipt.outcome != "failed":
        return ""
    return f"The report was not published: {_NOT_PUBLISHED[receipt.reason]}."


def why_not_filed(receipt: FilingReceipt, reason: FilingReason) -> str:
    if reason == "project_missing" and receipt.tracker == "board":
        return f"the PM has no board named {receipt.project}"
    return _NOT_FILED[reason]


def filing_failure(receipt: FilingReceipt | None) -> str:
    """Empty unless an approved follow-up is left with no issue."""
    if receipt is None:
        return ""
    if reasons := [row.reason for row in receipt.rows if not row.issue]:
        causes = "; ".join(dict.fromkeys(why_not_filed(receipt, it) for it in reasons))
        left = f"{len(reasons)} of {counted(len(receipt.rows), 'approved follow-up')}"
        return f"{left} {'was' if len(reasons) == 1 else 'were'} not filed: {causes}."
    return f"Filing stopped: {why_not_filed(receipt, receipt.reason)}." if receipt.outcome == "failed" else ""


def filing_summary(receipt: FilingReceipt) -> str:
    if not receipt.rows:
        return f"Nothing was filed: {why_not_filed(receipt, receipt.reason)}."
    where = f" on {receipt.tracker} {receipt.project}" if receipt.tracker else ""
    filed = f"Filed {receipt.filed}{where}" if receipt.filed else f"Nothing new was filed{where}"
    counts = {"filed before": receipt.already_filed, "failed": receipt.failed, "left out": receipt.not_filed}
    return "; ".join([filed, *(f"{n} {words}" for words, n in counts.items() if n)]) + "."


def filing_lines(receipt: FilingReceipt) -> list[str]:
    rows = [
        f"  {row.id}: {row.issue.url or row.issue.key if row.issue else row.reason}"
        for row in receipt.rows
        if row.outcome != "already_filed"
    ]
    return [filing_summary(receipt), *rows, *([failure] if rows and (failure := filing_failure(receipt)) else [])]
