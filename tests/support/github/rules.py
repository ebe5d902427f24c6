"""What a repository demands of merges into `main`: its own settings, and classic protection or a ruleset."""

from dataclasses import dataclass

from tests.support.github.checks import outcomes
from tests.support.github.routing import REPO, route
from tests.support.servers import Answer

METHODS = ("merge", "squash", "rebase")


@dataclass
class Protection:
    """The token is an admin's, whom it spares: only `mergeable_state` and the merge queue heed it."""

    ruleset: bool = False
    approvals: int = 0
    checks: tuple = ()
    up_to_date: bool = False
    queue: bool = False
    linear: bool = False
    methods: tuple = METHODS
    """Only a ruleset can narrow them."""


def mergeable_state(repo, number):
    pull, rules = repo.pull_details[number], repo.protection or Protection()
    head, base = pull["head"]["sha"], pull["base"]["ref"]
    decisions = {it["user"]["login"]: it["state"] for it in repo.reviews.get(number, []) if it["state"] != "COMMENTED"}
    approvals = sum(state == "APPROVED" and repo.may_write(login) for login, state in decisions.items())
    passed = outcomes(repo, head)
    if repo.merged_tree(base, head) is None:
        return "dirty"
    if rules.up_to_date and not rules.queue and repo.git("rev-list", f"{head}..{base}"):
        return "behind"
    if approvals < rules.approvals or not all(passed.get(name) for name in rules.checks):
        return "blocked"
    return "clean" if all(passed.values()) else "unstable"  # Also for a draft.


def allowed_methods(repo):
    rules = repo.protection or Protection()
    return [it for it in repo.methods if it in rules.methods and not (it == "merge" and rules.linear)]


@route("GET", REPO)
def get_repository(repo, call):
    names = {"allow_merge_commit": "merge", "allow_squash_merge": "squash", "allow_rebase_merge": "rebase"}
    allowed = {key: method in repo.methods for key, method in names.items()}
    return Answer({"id": repo.id, "name": repo.name.partition("/")[2], "full_name": repo.name, **allowed})


@route("GET", REPO + "/branches/{branch}")
def get_branch(repo, call, branch):
    """Of classic protection this shows only the names of the checks. The rest takes an admin's permission."""
    rules = repo.protection if branch == "main" else None
    classic = rules is not None and not rules.ruleset
    names = list(rules.checks) if classic else []
    required = {"enforcement_level": "non_admins" if names else "off", "contexts": names}
    required["checks"] = [{"context": it, "app_id": None} for it in names]
    protection = {"enabled": classic, "required_status_checks": required}
    return Answer({"name": branch, "protected": rules is not None, "protection": protection})


@route("GET", REPO + "/rules/branches/{branch}")
def list_rules(repo, call, branch):
    rules = repo.protection
    if branch != "main" or rules is None or not rules.ruleset:
        return call.page([])
    review = {"required_approving_review_count": rules.approvals, "allowed_merge_methods": list(rules.methods)}
    required = {"required_status_checks": [{"context": it} for it in rules.checks]}
    required["strict_required_status_checks_policy"] = rules.up_to_date
    listed = [{"type": "pull_request", "parameters": review}, {"type": "deletion"}]
    listed += [{"type": "required_status_checks", "parameters": required}] * bool(rules.checks or rules.up_to_date)
    listed += [{"type": "merge_queue", "parameters": {"merge_method": "SQUASH"}}] * rules.queue
    return call.page(listed + [{"type": "required_linear_history"}] * rules.linear)


@route("GET", REPO + "/collaborators/{username}/permission")
def get_permission(repo, call, username):
    return Answer({"permission": repo.permissions.get(username, "none")})
