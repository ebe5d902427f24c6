"""The board as readers see it at one moment."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from protoagent.sdk import utc_now

from .beads.draft import find_feature
from .beads.rows import ATTEMPT_LABEL, Row, instant
from .holds import Hold, held_by_pm, hold_on
from .lanes import ending_of, lane_of, waits, why_waiting
from .reasons import built_on_reverted, warnings_of, why_not_merged
from .wire import Brief, OpenOffer


@dataclass(frozen=True)
class View:
    rows: Mapping[str, Row] = field(default_factory=dict)
    waiting: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    delays: Mapping[str, str] = field(default_factory=dict)
    """What the loop is waiting for, by feature. It is passing news, so it is not written to the file."""
    holds: Mapping[str, Hold] = field(default_factory=dict)
    """What else keeps each ready feature from being started."""
    at_risk: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each reverted feature, the work that was built on it."""
    warnings: tuple[str, ...] = ()
    offers: Mapping[str, OpenOffer] = field(default_factory=dict)
    """Like `delays`, these come from the loop."""

    @classmethod
    def of(cls, rows: Mapping[str, Row], delays: Mapping[str, str]) -> "View":
        ready = (row for row in rows.values() if "ready" in row.labels and row.buildable and lane_of(row) == "ready")
        holds = {row.id: hold for row in ready if (hold := hold_on(rows, row))}
        at_risk = built_on_reverted(rows)
        return cls(rows, waits(rows), delays, holds, at_risk, tuple(warnings_of(rows, at_risk)))

    def features(self) -> Iterator[Row]:
        return (row for row in self.rows.values() if row.is_feature)

    def feature(self, feature_id: str) -> Row:
        return find_feature(self.rows, feature_id)

    def in_order(self) -> list[Row]:
        """Blocked features first, then by priority, then by id."""
        return sorted(self.features(), key=lambda row: (lane_of(row) != "blocked", row.priority, row.id))

    def brief(self, row: Row) -> Brief:
        lane, waiting = lane_of(row), self.waiting.get(row.id, ())
        return Brief(
            id=row.id,
            title=row.title,
            board_state=lane,
            priority=row.priority,
            blocked=lane == "blocked",
            dag_blocked=lane == "ready" and bool(waiting),
            foundation="foundation" in row.labels,
            attempts=attempts_of(row),
            open_depends_on=waiting,
            pr_url=row.pr_url,
            merge_commit=row.merge_commit,
            reason=self._reason(row),
            ending=ending_of(row),
            holds=tuple(key for key, _ in row.holds),
            offer=self.offers.get(row.id) if lane == "in_review" else None,
            at=instant((row.closed_at or row.updated_at) if row.closed else row.created_at),
        )

    def _reason(self, row: Row) -> str:
        if row.closed:
            return why_not_merged(row, self.at_risk.get(row.id, ()))
        if lane_of(row) == "blocked":
            return row.blocked_reason or "Blocked by hand, with no reason given; unblock it to go on."
        if waiting := self.waiting.get(row.id):
            return why_waiting(self.rows, waiting)
        if row.holds:
            return held_by_pm(row)
        hold = self.holds.get(row.id)
        return hold.reason if hold and hold.until > utc_now() else self.delays.get(row.id, "")

    def changed_since(self, earlier: "View") -> list[str]:
        """The ids whose brief may differ from `earlier`'s, or whose line does."""
        old = earlier.rows
        changed = {
            row.id
            for row in self.rows.values()
            if (was := old.get(row.id)) is not row and (not was or was.line != row.line)
        }
        changed.update(old.keys() - self.rows.keys())
        for waiter in self.waiting.keys() | earlier.waiting.keys():
            blockers = self.waiting.get(waiter, ())
            if blockers != earlier.waiting.get(waiter, ()) or any(self._moved(it, earlier) for it in blockers):
                changed.add(waiter)
        changed.update(feature_id for feature_id, _ in self.delays.items() ^ earlier.delays.items())
        changed.update(feature_id for feature_id, _ in self.holds.items() ^ earlier.holds.items())
        changed.update(feature_id for feature_id, _ in self.at_risk.items() ^ earlier.at_risk.items())
        return sorted(changed)

    def _moved(self, feature_id: str, earlier: "View") -> bool:
        return self.rows.get(feature_id) is not earlier.rows.get(feature_id)


def attempts_of(row: Row) -> tuple[int, ...]:
    return tuple(sorted(int(it) for it in row.label_values(ATTEMPT_LABEL) if it.isdecimal() and len(it) < 10))
