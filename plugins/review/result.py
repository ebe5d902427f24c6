"""result.json, schema `preloop.review.portfolio/v1`. What is not known is null."""

from datetime import datetime
from typing import Any, Literal

from pydantic import ConfigDict, Field

from protoagent.sdk import Model

from .findings import DISCLAIMER, Assessment, Check, Depth, Referrals, Severity, Verdict
from .inventory import DiscoveryFacts, DiscoveryRow
from .payload import PresetName
from .receipts import FiledIssue, FilingReceipt, PublicationReceipt

Health = Literal["healthy", "findings", "failing", "unknown"]
LensStatus = Literal["ran", "failed", "refused", "expired", "not_checkable", "not_run"]
QuestionStatus = Literal["answered", "expired", "declined", "cancelled", "unroutable", "not_asked"]
DriftState = Literal["new", "persisting", "resolved", "not_rechecked", "first_checked"]

Tone = Health

DRIFT_STATES: tuple[DriftState, ...] = ("new", "persisting", "resolved", "not_rechecked", "first_checked")
WHOLE_RESULT = "evidence/result-whole.json"
HEALTHS: tuple[Health, ...] = ("healthy", "findings", "failing", "unknown")


class GitFacts(Model):
    remote: str | None
    commit: str | None
    branch: str | None
    dirty: bool


class Runner(Model):
    kind: str | None
    id: str | None


class Discovery(DiscoveryFacts):
    projects: list[DiscoveryRow]


class Selection(Model):
    source: Literal["human", "auto_below_threshold", "payload", "expired_default", "all"]
    auto_select_threshold: int | None
    project_cap: int | None
    selected: list[str]
    over_project_cap: list[str]
    depth: Depth
    depth_source: Literal["human", "payload", "default"]


class Budget(Model):
    max_cost_usd: float | None
    ceiling_source: Literal["human", "payload"] | None
    measurement: Literal["execution_cost", "unavailable"] = "execution_cost"
    spent_usd: float | None = 0.0
    ceiling_hit: bool = False
    stopped_after: str | None = None


class QuestionRow(Model):
    phase: Literal["selection", "follow_ups"]
    asked: bool
    status: QuestionStatus
    reason: str | None = None
    request_id: str | None = None
    expires_at: datetime | None = None
    answered_by: str | None = None
    answered_at: datetime | None = None
    items: list[str] = []
    selectable_ids: list[str] = []


class RefusedLens(Model):
    lens: str
    reason: str
    callable_lenses: list[str]


class Call(Model):
    project: str
    lens: str


class FanOut(Model):
    lenses: list[str]
    lenses_refused: list[RefusedLens]
    child_cap: int | None
    max_cost_usd_per_child: float
    children_planned: int
    children_started: int
    children_over_cap: list[Call]
    parked: bool
    wait_expired: list[str]


class ChildRow(Model):
    execution_id: str | None
    state: str
    cost_usd: float | None
    label: str


class LensPayload(Model):
    project_path: str
    depth: Depth


class LensRow(Model):
    lens: str
    lens_schema: str | None = None
    lens_status: LensStatus
    reason: str | None = None
    verdict: Verdict | None = None
    health: Health = "unknown"
    counts: dict[str, int] = {"high": 0, "medium": 0, "low": 0}
    unchecked: int = Field(0, description="How many things the lens says that it could not check.")
    checked_nothing: str = Field("", description="Why the lens, though it ran, found nothing to check.")
    child: ChildRow | None = None
    result_artifact: str | None = None
    lens_payload: LensPayload | None = None


class ProjectRow(Model):
    path: str
    status: Health
    cost_usd: float | None
    lenses: list[LensRow]


class FollowUp(Model):
    id: str
    project: str
    lens: str
    title: str
    severity: Severity
    evidence: str
    rank: int = 0
    finding_id: str | None = None
    why: str = Field("", description="In a full review, why its project matters as much as it does.")
    also_in: list[str] = Field([], description="In a full review, the other projects that need the same; at most 200.")
    also_at: list[str] = Field([], description="Their evidence, and that of repeats in this project; at most 200.")
    status: Literal["approved", "unapproved"] = "unapproved"
    note: str | None = None
    approved_by: str | None = None
    approved_at: datetime | None = None
    child_execution_id: str | None = None
    filed: bool = False
    filed_issue: FiledIssue | None = None

    @property
    def full_title(self) -> str:
        """With its project, unless that is the repository's root."""
        return self.title if self.project == "." else f"{self.project}: {self.title}"


class DriftRow(Model):
    id: str
    project: str
    lens: str
    severity: Severity
    title: str
    evidence: str
    reason: str | None = None
    follow_up_id: str | None = Field(None, description="The follow-up that the earlier review made of it.")
    filed_issue: FiledIssue | None = None


class DriftBaseline(Model):
    run_at: str
    commit: str | None


class Drift(Model):
    baseline: DriftBaseline
    baseline_mismatch: bool = Field(description="The earlier review is of another repository; nothing was compared.")
    counts: dict[DriftState, int]
    new: list[DriftRow]
    persisting: list[DriftRow]
    resolved: list[DriftRow]
    not_rechecked: list[DriftRow] = Field(description="Earlier findings that this review did not look for.")
    first_checked: list[DriftRow] = Field(description="Findings where the earlier review did not run that lens.")

    def rows(self, state: DriftState) -> list[DriftRow]:
        found: list[DriftRow] = getattr(self, state)
        return found


class NotReviewed(Model):
    path: str
    reason: str


class Coverage(Model):
    projects_discovered: int
    projects_selected: int
    projects_reviewed: int
    lens_runs_planned: int
    lens_runs_completed: int
    plan_completed: bool
    not_reviewed: list[NotReviewed]
    projects_not_reviewed: list[str]


class Rollup(Model):
    by_health: dict[Health, int]
    by_severity: dict[Severity, int]
    follow_ups_total: int
    follow_ups_approved: int = 0
    issues_filed: int = 0
    children_started: int
    children_succeeded: int
    children_failed: int
    children_refused: int
    children_expired: int
    children_cost_usd: float | None


class Publication(Model):
    open_portfolio_readme_pr: bool = False
    source: Literal["human", "default", "expired_default"] = "default"
    status: Literal["disabled", "published", "unchanged", "failed"] = "disabled"
    pr_opened: bool = False
    pr_url: str | None = None
    reason: str = "Publication is not enabled."


class Standing(Model):
    label: str
    tone: Tone
    why: str


class Artifacts(Model):
    report: str = "evidence/portfolio-report.md"
    html_report: str = "evidence/portfolio-report.html"
    register_: str = Field("evidence/projects-register.md", alias="register")
    findings: str = "evidence/findings.json"
    inventory: str = "evidence/inventory.json"
    questions: str = "evidence/questions.json"
    children: str = "evidence/children.json"

    model_config = ConfigDict(serialize_by_alias=True)


class Result(Model):
    model_config = ConfigDict(serialize_by_alias=True, json_schema_serialization_defaults_required=True)

    schema_id: Literal["preloop.review.portfolio/v1"] = Field("preloop.review.portfolio/v1", alias="schema")
    flow: PresetName = "portfolio-review"
    status: Literal["success"] = "success"
    run_at: datetime
    git: GitFacts
    tool_versions: dict[str, str]
    inputs_declared: dict[str, Any]
    runner: Runner
    discovery: Discovery
    selection: Selection
    budget: Budget
    questions: list[QuestionRow] = Field(min_length=2, max_length=2)
    fan_out: FanOut
    projects: list[ProjectRow]
    follow_ups: list[FollowUp]
    coverage: Coverage
    rollup: Rollup
    publication: Publication = Field(default_factory=Publication)
    report_publication: PublicationReceipt | None = None
    follow_up_filing: FilingReceipt | None = Field(None, description="Null only while the review is still delivering.")
    drift: Drift | None = Field(None, description="Null without a previous_result.")
    verdict: Verdict
    standing: Standing | None = Field(None, description="The verdict as people should read it. Quote this to them.")
    referrals: Referrals | None = Field(None, description="Null unless the security lens was chosen.")
    checks: list[Check]
    assessments: list[Assessment] = []
    artifacts: Artifacts = Field(default_factory=Artifacts)
    omitted: dict[str, int] = Field({}, description="For each list that was cut to fit, how many rows it lost.")
    disclaimer: str = DISCLAIMER
