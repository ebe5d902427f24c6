import re

import jsonschema
import pytest
from openapi_spec_validator import OpenAPIV31SpecValidator


@pytest.fixture(scope="module")
def document(everything):
    return everything.ok("GET", "/openapi.json")


def operations(document):
    return [(method.upper(), path, it) for path, item in document["paths"].items() for method, it in item.items()]


def filled(path):
    return re.sub(r"\{\w+\}", "portfolio-review" if "{flow}" in path else "nothing", path)


def test_it_is_valid_openapi_and_needs_the_token(everything, document):
    OpenAPIV31SpecValidator(document).validate()
    assert everything.request("GET", "/openapi.json", headers={"Authorization": ""}).status_code == 401


def test_every_route_of_the_router_is_in_it(everything, document):
    described = {(method, path) for method, path, _ in operations(document)}
    served = {(method, path) for method, path in everything.ok("GET", "/api/plugins/probe/routes") if method != "HEAD"}
    assert served and served <= described


def test_every_tool_is_in_it_with_schemas_that_fit_its_calls(everything, document):
    for tool in everything.ok("GET", "/api/tools")["tools"]:
        schema = document["paths"][f"/api/tools/{tool['name']}"]["post"]["requestBody"]["content"]["application/json"]
        arguments = document["components"]["schemas"][schema["schema"]["$ref"].rpartition("/")[2]]
        assert arguments["properties"].keys() == tool["input_schema"]["properties"].keys()
    create = document["paths"]["/api/tools/board_create_feature"]["post"]
    for part, value in [
        (create["requestBody"], {"title": "One"}),
        (create["responses"]["200"], everything.call("board_create_feature", title="One")),
    ]:
        validator = jsonschema.Draft202012Validator(document | part["content"]["application/json"]["schema"])
        assert validator.is_valid(value) and not validator.is_valid({})


def test_a_route_has_a_request_body_exactly_if_it_reads_one(everything, document):
    wrong = []
    for method, path, operation in operations(document):
        if method != "GET" and "/probe/" not in path:
            target = "/api/tools/board_list" if path == "/api/tools/{name}" else filled(path)
            reads = "not valid JSON" in everything.request(method, target, content=b"{").text
            wrong += [(method, path)] if reads != ("requestBody" in operation) else []
    assert wrong == []


def test_a_route_is_marked_open_exactly_if_it_needs_no_token(everything, document):
    for method, path, operation in operations(document):
        response = everything.request(method, filled(path), headers={"Authorization": ""})
        assert (response.status_code != 401) == (operation.get("security") == []), (method, path)


def test_queries_are_described(document):
    parameters = document["paths"]["/api/plugins/project_board/changes"]["get"]["parameters"]
    assert [(it["name"], it["in"], it["schema"]["type"]) for it in parameters[:2]] == [
        ("since", "query", "string"),
        ("wait", "query", "number"),
    ]
