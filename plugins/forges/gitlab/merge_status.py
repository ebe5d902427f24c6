"""GitLab's `detailed_merge_status`, as a hold."""

from ..offers import MergeHold

_WAITING = {
    "approvals_syncing": "is still counting approvals",
    "checking": "is still working out whether it can merge",
    "ci_must_pass": "wants a pipeline that has passed",
    "ci_still_running": "waits for a pipeline",
    "merge_request_blocked": "waits for another merge request",
    "merge_time": "waits for the time that is set for the merge",
    "preparing": "is still preparing the merge request",
    "security_policy_pipeline_check": "waits for the pipelines of a security policy",
    "status_checks_must_pass": "waits for an external status check",
    "unchecked": "is still working out whether it can merge",
}
_BEHIND = {
    "conflict": "finds a conflict with the base",
    "need_rebase": "wants the branch to be up to date with the base",
}
_NEEDS_PERSON = {
    "": "does not say whether it can merge, as versions before 15.6 do not",
    "commits_status": "finds no commits to merge",
    "discussions_not_resolved": "wants every thread to be resolved",
    "draft_status": "has it as a draft; mark it as ready",
    "jira_association_missing": "wants a Jira issue in the title or the description",
    "locked_lfs_files": "finds an LFS file that someone has locked",
    "locked_paths": "finds a path that someone has locked",
    "not_approved": "wants an approval",
    "requested_changes": "has a request for changes that stands",
    "security_policy_violations": "finds that a security policy is broken",
    "title_regex": "wants a title that fits the project's pattern",
}


def hold_for(status: str) -> MergeHold | None:
    """A status that is new to us holds the merge too."""
    if status == "mergeable":
        return None
    if status in _WAITING:
        return MergeHold(kind="waiting", text=f"GitLab {_WAITING[status]}.")
    if status in _BEHIND:
        return MergeHold(kind="behind", text=f"GitLab {_BEHIND[status]}.")
    return MergeHold(
        kind="needs_person", text=f"GitLab {_NEEDS_PERSON.get(status, f'does not let it merge ({status})')}."
    )
