"""Which of a campaign's items may start, and which must stop. Pure."""

from collections import Counter
from collections.abc import Iterator

from .file import Need
from .records import ACHIEVED, ENDED, UNDER_WAY, Campaign, Item, Step, Wait, key_of, wait_key


def is_passed(item: Item) -> bool:
    """Whether what waits for it may go on."""
    return bool(item.left_out) or (item.run.state in ACHIEVED and not item.undo)


def is_unwanted(campaign: Campaign, item: Item) -> bool:
    """Whether its current feature is to be cancelled."""
    if item.undo:
        return campaign.goal != "revert" or item.left_out == "kept"
    return bool(item.left_out) or campaign.goal != "apply"


def is_to_undo(item: Item) -> bool:
    """Whether a revert still has work on it."""
    return item.run.state == "merged" and item.left_out != "kept" and not (item.undo and item.undo.state in ACHIEVED)


def may_merge(campaign: Campaign, item: Item) -> bool:
    """Whether a person is shown it to merge. That takes a known commit, and an offer that is not being cancelled."""
    run = item.current
    return run.state == "offered" and run.needs_person and bool(run.commit) and not is_unwanted(campaign, item)


def may_retry(campaign: Campaign, item: Item) -> bool:
    return item.current.state in ("failed", "cancelled") and not is_unwanted(campaign, item)


def may_skip(campaign: Campaign, item: Item) -> bool:
    return item.current.state not in (*ACHIEVED, "reverted") and not is_unwanted(campaign, item)


def unfinished(campaign: Campaign) -> list[Item]:
    return [it for it in campaign.items.values() if it.current.state not in ENDED]


def ended_and_left(campaign: Campaign) -> tuple[int, int]:
    """How many items have ended, and how many have not. A revert counts only the merges that it undoes."""
    if campaign.goal == "revert":
        has_ended = [not is_to_undo(it) for it in campaign.items.values() if it.undo or it.run.state == "merged"]
    else:
        has_ended = [it.current.state in ENDED for it in campaign.items.values()]
    return has_ended.count(True), has_ended.count(False)


def why_held(campaign: Campaign, item: Item) -> str:
    """Why its team must neither start nor merge it now."""
    if item.current.redo:
        return f"The campaign {campaign.name} is going to build it again."
    return campaign.paused and f"The campaign {campaign.name} is paused."


def why_to_pause(campaign: Campaign) -> str:
    failed = (it for it in campaign.items.values() if it.current.state == "failed" and not it.current.excused)
    counts = Counter(it.step for it in failed if not is_unwanted(campaign, it))
    step = next((it for it, count in counts.items() if count >= campaign.steps[it].stop_after_failures), None)
    return f"{counts[step]} of the items of {step} failed." if step else ""


def why_over_budget(campaign: Campaign) -> str:
    budget, spend = campaign.budget, campaign.spend
    if budget.runs is not None and spend.runs >= budget.runs:
        return f"Its budget of {budget.runs} coder runs is used up; raise it, and apply the file again."
    if budget.usd is not None and (spend.cost_usd or 0) >= budget.usd:
        return f"Its budget of ${budget.usd:g} is used up; raise it, and apply the file again."
    return ""


class Sequence:
    """The campaign at one moment, with its items indexed."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.by_step: dict[str, list[Item]] = {step: [] for step in campaign.steps}
        for item in campaign.items.values():
            self.by_step[item.step].append(item)
        self._open = {step: [it for it in items if not is_passed(it)] for step, items in self.by_step.items()}
        self._all_met: dict[tuple[str, str], bool] = {}

    def may_start(self, room: int) -> list[Item]:
        """`room` is how many may be building at once, so that a pause comes before the rest have begun."""
        campaign = self.campaign
        if campaign.paused or campaign.goal == "abort":
            return []
        building = [it for it in campaign.items.values() if it.current.state == "building"]
        room -= len(building)
        coder_room = self._coder_room(building)
        open_offers = Counter(it.step for it in campaign.items.values() if it.current.state in UNDER_WAY)
        chosen: list[Item] = []
        for item in self._in_turn() if campaign.goal == "apply" else self._to_undo():
            step = campaign.steps[item.step]
            uses_coder = step.may_use_coder and not item.undo
            if len(chosen) >= room:
                break
            if (coder_room > 0 or not uses_coder) and open_offers[step.id] < (step.max_open or len(campaign.items) + 1):
                chosen.append(item)
                open_offers[step.id] += 1
                coder_room -= uses_coder
        return chosen

    def why_waiting(self, item: Item) -> str:
        """What a waiting item's turn depends on; empty if that has come."""
        campaign, step = self.campaign, self.campaign.steps[item.step]
        for need in step.needs:
            if not self.is_met(step, need, item.repo):
                wait = campaign.waits.get(wait_key(step, need), Wait())
                return wait.reason or f"It waits for {need.step or 'a command' * bool(need.command) or 'approval'}."
        if self._open[step.id] and (wave := self._open[step.id][0].wave) < item.wave:
            return f"It waits for wave {wave}."
        first = (it for it in item.after if not is_passed(campaign.items[key_of(step.id, it)]))
        return next((f"It waits for {campaign.repos[it].name}." for it in first), "")

    def is_met(self, step: Step, need: Need, repo: str) -> bool:
        if need.same_repo:
            own = self.campaign.items.get(key_of(need.step, repo))
            return own is None or self._is_met_by(step, need, [own])
        if (key := (step.id, need.model_dump_json())) not in self._all_met:
            self._all_met[key] = self._is_met_by(step, need, self.by_step.get(need.step, []))
        return self._all_met[key]

    def blockers_of(self, item: Item) -> list[tuple[Item, str]]:
        """The items that it was built after, that of its own repository first, each with the glob of its tag."""
        found = {key_of(item.step, repo): "" for repo in item.after}
        for need in self.campaign.steps[item.step].needs:
            for other in self.by_step.get(need.step, ()):
                if other.repo == item.repo or not need.same_repo:
                    found[other.key] = need.tag or found.get(other.key, "")
        pairs = [(self.campaign.items[key], tag) for key, tag in found.items()]
        done = [(it, tag) for it, tag in pairs if it.run.state in ACHIEVED and it.run.feature]
        return sorted(done, key=lambda pair: (pair[0].repo != item.repo, pair[0].run.state != "merged"))

    def _is_met_by(self, step: Step, need: Need, items: list[Item]) -> bool:
        met = set(self.campaign.waits.get(wait_key(step, need), Wait()).met)
        if not need.step:
            return bool(met)
        untagged = need.tag and any(it.run.state == "merged" and it.repo not in met for it in items if not it.left_out)
        return not untagged and all(map(is_passed, items))

    def _in_turn(self) -> Iterator[Item]:
        waiting = (it for items in self._open.values() for it in items if it.run.state == "waiting" and not it.undo)
        return (it for it in waiting if (it.run.redo or not it.run.board) and not self.why_waiting(it))

    def _to_undo(self) -> Iterator[Item]:
        """Dependents go first: of other steps, of its own step, and whatever came later in its repository."""
        campaign = self.campaign
        standing = [it for it in campaign.items.values() if it.current.state not in ENDED or is_to_undo(it)]
        standing = [it for it in standing if it.left_out != "kept"]
        steps_needed, same_repo_needed = set(), set()
        for step in reversed(campaign.steps.values()):
            if step.id in steps_needed or any(it.step == step.id for it in standing):
                steps_needed |= {need.step for need in step.needs if not need.same_repo}
        for item in standing:
            same_repo_needed |= {key_of(item.step, repo) for repo in item.after}
        last_in_repo = {item.repo: item for item in standing}
        for item in reversed(standing):
            undo = item.undo
            is_free = item.step not in steps_needed and item.key not in same_repo_needed
            if (
                undo
                and undo.state == "waiting"
                and (undo.redo or not undo.board)
                and is_free
                and last_in_repo[item.repo] is item
            ):
                yield item

    def _coder_room(self, building: list[Item]) -> float:
        """Each item that is building and has had no run yet is counted for one."""
        campaign = self.campaign
        if campaign.budget.runs is None and campaign.budget.usd is None:
            return float("inf")
        if why_over_budget(campaign):
            return 0
        promised = sum(campaign.steps[it.step].may_use_coder and not it.current.spend for it in building)
        return float("inf") if campaign.budget.runs is None else campaign.budget.runs - campaign.spend.runs - promised
