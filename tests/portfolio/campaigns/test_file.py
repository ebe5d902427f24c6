"""Reading a campaign's file, and ordering its repositories."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from protoagent.sdk import BadInput
from protoagent_plugins.portfolio.campaigns.planning.manifests import is_manifest, packages_in
from protoagent_plugins.portfolio.campaigns.planning.ordering import dependencies_among, waves_of
from protoagent_plugins.portfolio.campaigns.planning.reading import read_campaign

ROOT = Path(__file__).parents[3]
GOOD = """\
name: two
defaults: {title: Change it, run: make it}
steps:
  - id: first
    repos: [a]
  - id: second
    repos: [b]
    needs: [first]
"""


def read(text, folder=None):
    return read_campaign(text.encode(), "c.yaml", folder, {})


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("needs:", "neds:", "line 8: steps.1.neds is not a known key (did you mean needs?)"),
        ("[first]", "[frist]", "line 8: there is no step frist (did you mean first?)"),
        ("[a]", "[a]\n    needs: second", "the steps need each other: first -> second -> first"),
        ("id: second", "id: first", "line 6: there are two steps called first"),
        ("run: make it", "waves: [0]", "line 2: defaults.waves.0 should be a count"),
        (", run: make it", "", "line 4: the step first needs a command to run, or a spec"),
        ("[b]", "[{forge: gitea}]", "line 7: steps.1.repos.0 is a query, which needs a forge and an owner"),
        ("[first]", "[{tag: v1}]", "line 8: steps.1.needs.0 needs exactly one of step, command and approval"),
        ("[b]", "[b]\n    files: [../c.yaml]", "line 8: ../c.yaml must be a file or a folder inside"),
        ("[b]", "[b]\n    files: [big]", "line 8: the files are larger than the limit of 512 KB"),
        ("[b]", "[b]\n    merge: auto\n    pull_request: {draft: true}", "line 9: a draft cannot merge by itself"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, old, new, said):
    (folder := tmp_path / "folder").mkdir()
    (tmp_path / "c.yaml").touch()
    (folder / "big").write_bytes(bytes(512 * 1024 + 1))
    with pytest.raises(BadInput) as raised:
        read(GOOD.replace(old, new), folder)
    assert said in raised.value.detail


def test_a_file_as_people_save_it_is_the_same_campaign():
    clean = GOOD + "    merge: auto\n    run: |\n      one\n      two\n"
    saved = "\ufeff\n" + clean.replace("auto", "Auto").replace("[first]", "first").replace("\n", "\r\n")
    assert (read(saved).steps, read(saved).recipes) == (read(clean).steps, read(clean).recipes)


def test_the_published_schema_takes_the_examples_and_refuses_a_misspelt_key():
    schema = json.loads((ROOT / "docs/reference/campaign.schema.json").read_text())
    files = sorted(ROOT.glob("examples/campaigns/*/campaign.yaml"))
    assert len(files) == 3
    for text in (GOOD, *(it.read_text() for it in files)):
        jsonschema.validate(yaml.safe_load(text), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(GOOD.replace("needs", "neds")), schema)


def order(**manifests):
    packages = {name: packages_in(files) for name, files in manifests.items()}
    return list(dependencies_among(packages, {it: it for it in manifests}).items())


@pytest.mark.parametrize(
    ("app", "lib"),
    [
        ({"package.json": '\ufeff{"dependencies": {"@x/lib": "1"}}'}, {"pkg/package.json": '{"name": "@x/lib"}'}),
        ({"requirements.txt": "# pins\r\nMy_Lib[a]>=1\r\n"}, {"pyproject.toml": '[project]\nname = "my-lib"'}),
        ({"setup.py": 'setup(install_requires=["lib>1"])'}, {"setup.cfg": "[metadata]\nname = lib"}),
        ({"pyproject.toml": '[tool.poetry.dependencies]\nlib = "^1"'}, {"setup.py": 'x.setup(name="lib")'}),
        ({"go.mod": "module x/app\nrequire (\n\tx/lib v1.0.0 // indirect\n)"}, {"go.mod": "module x/lib\r\n"}),
        ({"Cargo.toml": '[dependencies]\nl = {package = "lib"}'}, {"Cargo.toml": '[package]\nname = "lib"'}),
    ],
)
def test_a_repo_goes_after_those_that_its_manifests_depend_on(app, lib):
    assert all(map(is_manifest, app | lib)) and not is_manifest("node_modules/x/package.json")
    assert order(app=app, other={}, lib=lib) == [("other", []), ("lib", []), ("app", ["lib"])]


def test_a_cycle_is_refused_with_its_path_unless_it_is_only_for_development():
    def package(name, kind, other):
        return {"package.json": json.dumps({"name": name, kind: {other: "1"}})}

    app = package("app", "dependencies", "lib")
    assert order(app=app, lib=package("lib", "devDependencies", "app")) == [("lib", []), ("app", ["lib"])]
    with pytest.raises(BadInput, match="app -> lib -> app"):
        order(app=app, lib=package("lib", "dependencies", "app"))


def test_waves_are_counts_or_shares_and_then_the_rest():
    assert waves_of(12, ["1", "25%"]) == [1, 2, 2, 2, *[3] * 8] and waves_of(2, ["5", "1"]) == [1, 1]
