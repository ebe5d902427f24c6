"""The client's models, and the check of the fake's exchanges, against GitHub's own OpenAPI description."""

import pytest
from pydantic import AliasChoices, BaseModel, ValidationError

from protoagent_plugins.forges.github import checks, rules, writers
from protoagent_plugins.forges.github_style import wire
from tests.support.github import description
from tests.support.programs import missing

PULLS = "/repos/{owner}/{repo}/pulls"
GITEAS_OWN = {"official", "dismissed", "comments_count", "resolver"}
READ = {
    "pull-request": wire.WirePull,
    "pull-request-review": wire.PullReview,
    "pull-request-review-comment": wire.ReviewComment,
    "issue-comment": wire.Remark,
    "status": wire.Status,
    "minimal-repository": wire.WireRepo,
    "check-run": checks.CheckRun,
    "check-suite": checks.Suite,
    "check-annotation": checks.Annotation,
    "workflow-run": checks.WorkflowRun,
    "workflow": checks.Workflow,
    "job": checks.Job,
    "full-repository": rules.RepoSettings,
    "branch-with-protection": rules.Branch,
    "repository-collaborator-permission": writers.Permission,
}


@pytest.fixture(autouse=True)
def _described():
    description.source() or missing(description.ABSENT)


def unknown_fields(model, schema):
    for name, field in model.model_fields.items():
        alias = field.validation_alias
        keys = alias.choices if isinstance(alias, AliasChoices) else [alias or name]
        found = next((schema["properties"][key] for key in keys if key in schema["properties"]), None)
        kinds = getattr(field.annotation, "__args__", [field.annotation])
        inner = next((it for it in kinds if isinstance(it, type) and issubclass(it, BaseModel)), None)
        if found is None:
            yield name
        elif inner:
            yield from unknown_fields(inner, found)


def barest(schema, fields):
    """A value with null wherever GitHub allows it. `fields` says whether optional ones are there."""
    if schema.get("nullable"):
        return None
    if "anyOf" in schema:
        return barest(schema["anyOf"][0], fields)
    if "properties" in schema:
        wanted = schema["properties"] if fields == "all" else schema.get("required", ())
        return {key: barest(schema["properties"][key], fields) for key in wanted}
    usual = {"string": "abc", "integer": 1, "boolean": True, "array": []}.get(schema.get("type"), {})
    return "2026-01-01T00:00:00Z" if schema.get("format") == "date-time" else schema.get("enum", [usual])[0]


@pytest.mark.parametrize("name", READ)
def test_each_field_that_is_read_exists_and_may_be_as_bare_as_github_allows(name):
    schema = description.schema(name)
    assert set(unknown_fields(READ[name], schema)) <= GITEAS_OWN
    for fields in ("required", "all"):
        READ[name].model_validate(barest(schema, fields))


def test_a_model_that_github_does_not_fit_is_noticed():
    class Wrong(BaseModel):
        merged_at: str
        mergable: bool = False

    schema = description.schema("pull-request")
    assert list(unknown_fields(Wrong, schema)) == ["mergable"]
    with pytest.raises(ValidationError):
        Wrong.model_validate(barest(schema, "required"))


@pytest.mark.parametrize(
    ("operation", "query", "fields", "status", "reply", "problem"),
    [
        (f"DELETE {PULLS}", {}, None, 200, [], "GitHub has no"),
        (f"GET {PULLS}", {"limit": "5"}, None, 200, [], "no parameter limit"),
        (f"GET {PULLS}", {"state": "merged"}, None, 200, [], "'merged' is not one of"),
        (f"GET {PULLS}", {}, None, 200, [{"mergeable_state": "clean"}], "'mergeable_state' was unexpected"),
        (f"GET {PULLS}", {}, None, 200, [{"number": "1"}], "not of type 'integer'"),
        (f"GET {PULLS}", {}, None, 409, {}, "never answers 409"),
        (f"POST {PULLS}", {}, {"head": "a"}, 201, {}, "'base' is a required"),
        (f"PUT {PULLS}/{{pull_number}}/merge", {}, {"Do": "squash"}, 200, {}, "'Do' was unexpected"),
    ],
)
def test_an_exchange_that_github_would_not_have_is_noticed(operation, query, fields, status, reply, problem):
    [found] = description.problems_with(operation, query, fields, status, reply)
    assert problem in found
