"""What a branch demands, from the repository's settings, its classic protection and its rulesets."""

from collections.abc import Sequence

from protoagent.sdk import Model

from ..hosted.site_api import MergeRules
from ..offers import MergeMethod


class RepoSettings(Model):
    """A token that may not write is not shown the methods."""

    full_name: str
    allow_squash_merge: bool = True
    allow_merge_commit: bool = True
    allow_rebase_merge: bool = True


class RequiredChecks(Model):
    enforcement_level: str = ""
    contexts: list[str] = []


class Protection(Model):
    required_status_checks: RequiredChecks = RequiredChecks()


class Branch(Model):
    protected: bool
    protection: Protection = Protection()


class Context(Model):
    context: str


class Parameters(Model):
    allowed_merge_methods: list[str] | None = None
    required_status_checks: list[Context] = []
    strict_required_status_checks_policy: bool = False


class Rule(Model):
    type: str
    parameters: Parameters = Parameters()


def rules_from(settings: RepoSettings, branch: Branch, rules: Sequence[Rule]) -> MergeRules:
    kinds, parameters = {it.type for it in rules}, [it.parameters for it in rules]
    allowed: dict[MergeMethod, bool] = {
        "squash": settings.allow_squash_merge,
        "merge": settings.allow_merge_commit and "required_linear_history" not in kinds,
        "rebase": settings.allow_rebase_merge,
    }
    lists = [it.allowed_merge_methods for it in parameters if it.allowed_merge_methods is not None]
    classic = branch.protection.required_status_checks
    required = [] if classic.enforcement_level == "off" else classic.contexts
    return MergeRules(
        methods=[method for method, is_on in allowed.items() if is_on and all(method in it for it in lists)],
        required_checks=[*required, *(check.context for it in parameters for check in it.required_status_checks)],
        up_to_date=any(it.strict_required_status_checks_policy and it.required_status_checks for it in parameters),
        queue="merge_queue" in kinds,
    )
