"""Whether a `.gitlab-ci.yml` may start a pipeline for a merge request. In doubt it may, so none merges without one."""

import re
from collections.abc import Mapping
from typing import Any

from protoagent.sdk import BadInput, parse_yaml

_NO_JOBS = {"after_script", "before_script", "cache", "default", "image", "services", "stages", "variables", "workflow"}
_OTHER_EVENTS = ("schedule", "web", "api", "trigger")


def may_run_for_changes(text: str, base_branch: str) -> bool:
    """False only if the file plainly keeps to the base branch, tags and schedules, as one that only deploys does."""
    try:
        config = parse_yaml(text.encode(errors="replace"), "The CI file")
    except BadInput:
        return True
    if not isinstance(config, dict):
        return True
    if _keeps_away(config.get("workflow"), base_branch):
        return False
    jobs = [job for name, job in config.items() if name not in _NO_JOBS and not str(name).startswith(".")]
    return "include" in config or not all(_keeps_away(job, base_branch) for job in jobs)


def _keeps_away(job: Any, base_branch: str) -> bool:
    if not isinstance(job, Mapping):
        return False
    if isinstance(rules := job.get("rules"), list):
        return all(isinstance(rule, Mapping) and _rule_keeps_away(rule, base_branch) for rule in rules)
    only = job.get("only")
    refs = only.get("refs") if isinstance(only, Mapping) else only
    return isinstance(refs, list) and all(it in (base_branch, "tags", "schedules", "web", "triggers") for it in refs)


def _rule_keeps_away(rule: Mapping[str, Any], base_branch: str) -> bool:
    condition = re.sub(r"\s", "", str(rule.get("if", ""))).replace("'", '"')
    elsewhere = {
        "$CI_COMMIT_TAG",
        *(f'$CI_PIPELINE_SOURCE=="{event}"' for event in _OTHER_EVENTS),
        *(
            f"$CI_COMMIT_{name}=={to}"
            for name in ("BRANCH", "REF_NAME")
            for to in ("$CI_DEFAULT_BRANCH", f'"{base_branch}"')
        ),
    }
    options = [option.split("&&") for option in condition.split("||")]
    return rule.get("when") == "never" or ("(" not in condition and all(elsewhere.intersection(it) for it in options))
