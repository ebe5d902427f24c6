"""What became of the report and of the follow-ups. Reasons come from closed lists, never from a server's words."""

from typing import Literal

from protoagent.sdk import Model

PUBLICATION_LOG = "evidence/report-publication.log"

PublicationReason = Literal[
    "",
    "identical_document",
    "report_missing",
    "checkout_unavailable",
    "base_branch_unavailable",
    "worktree_failed",
    "copy_failed",
    "stage_failed",
    "commit_failed",
    "push_failed",
    "pull_request_unavailable",
    "pull_request_disabled",
    "provider_unsupported",
    "repository_missing",
    "repository_ambiguous",
    "invalid_configuration",
    "write_flow_conflict",
]
FilingReason = Literal[
    "",
    "gate_expired",
    "gate_unresolved",
    "nothing_approved",
    "no_follow_ups",
    "not_a_portfolio_result",
    "project_missing",
    "project_ambiguous",
    "tracker_unavailable",
    "tracker_error",
    "credentials_unavailable",
    "already_filed",
    "duplicate_follow_up",
    "limit_reached",
    "invalid_row",
    "filing_disabled",
]


class PublicationReceipt(Model):
    outcome: Literal["published", "unchanged", "failed"]
    reason: PublicationReason = ""
    branch: str | None = None
    document: str | None = None
    pull_request_url: str | None = None
    log: str = PUBLICATION_LOG


class FiledIssue(Model):
    key: str
    url: str | None


class FilingRow(Model):
    id: str
    outcome: Literal["filed", "already_filed", "failed", "not_filed"]
    reason: FilingReason = ""
    issue: FiledIssue | None = None


class FilingReceipt(Model):
    outcome: Literal["filed", "partial", "nothing_filed", "failed"] = "nothing_filed"
    reason: FilingReason = "filing_disabled"
    considered: int = 0
    filed: int = 0
    already_filed: int = 0
    failed: int = 0
    not_filed: int = 0
    tracker: str | None = None
    project: str | None = None
    rows: list[FilingRow] = []

    @classmethod
    def of(cls, rows: list[FilingRow], tracker: str | None = None, project: str | None = None) -> "FilingReceipt":
        receipt = cls(reason="", considered=len(rows), tracker=tracker, project=project, rows=rows)
        for row in rows:
            setattr(receipt, row.outcome, getattr(receipt, row.outcome) + 1)
        if receipt.filed:
            receipt.outcome = "partial" if receipt.failed or receipt.not_filed else "filed"
        else:
            worst = min(rows, key=lambda row: ("failed", "not_filed", "already_filed").index(row.outcome))
            receipt.outcome, receipt.reason = "failed" if receipt.failed else "nothing_filed", worst.reason
        return receipt


class Receipts(Model):
    """The part of a result that says what was delivered."""

    report_publication: PublicationReceipt | None = None
    follow_up_filing: FilingReceipt | None = None
