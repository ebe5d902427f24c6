"""Writes docs/reference/ from the code."""

import ast
import asyncio
import importlib
import inspect
import json
import sys
import tempfile
import typing
from pathlib import Path

import typer
from pydantic import BaseModel, TypeAdapter

from protoagent import sdk
from protoagent.cli.main import all_commands, build_cli
from protoagent.config.cascade import Config, Layer
from protoagent.config.settings import Settings
from protoagent.daemon.app import add_own_tools
from protoagent.daemon.lifecycle import open_host
from protoagent.host.loading import load_plugins
from protoagent.plugins.manifest import bundled_manifests
from protoagent_plugins.delegates.plugin import TYPES
from protoagent_plugins.portfolio.campaigns.file import CampaignFile
from protoagent_plugins.review import parent
from protoagent_plugins.review.delivery.config import CloneConfig
from protoagent_plugins.review.full.payload import FullPayload
from protoagent_plugins.review.payload import Payload
from protoagent_plugins.review.result import Result

FOLDER = Path(__file__).with_name("reference")
NOTICE = "Written from the code by `make docs`."


class RecordingConfig(Config):
    def __init__(self, layers):
        super().__init__(layers)
        self.shapes = {}

    def section(self, name, shape, default):
        self.shapes[name] = shape
        return super().section(name, shape, default)


def table(heads, rows):
    def line(cells):
        return "| " + " | ".join(" ".join(str(cell).split()).replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(heads), "|---" * len(heads) + "|", *map(line, rows)]) if rows else ""


def page(title, *parts):
    return "\n\n".join(filter(None, (f"# {title}", NOTICE, *parts))) + "\n"


def kind_of(field, schema):
    if "$ref" in field:
        return kind_of(schema["$defs"][field["$ref"].rpartition("/")[2]], schema)
    if "anyOf" in field:
        return " or ".join(dict.fromkeys(kind_of(it, schema) for it in field["anyOf"] if it.get("type") != "null"))
    if "enum" in field or "const" in field:
        return ", ".join(f"`{it}`" for it in field.get("enum", [field.get("const")]) if it != "")
    if field.get("type") == "array":
        return f"list of {kind_of(field.get('items', {}), schema)}"
    return field.get("type", "any")


def field_rows(shape, prefix=""):
    schema, rows = TypeAdapter(shape).json_schema(), []
    for name, field in shape.model_fields.items():
        inner = next((it for it in (field.annotation, *typing.get_args(field.annotation)) if is_model(it)), None)
        listed = schema["properties"][field.alias or name]
        if inner and listed.get("type") not in ("array", "object"):
            rows += field_rows(inner, f"{prefix}{name}.")
            continue
        default = listed.get("default")
        shown = (
            "required" if field.is_required() else "" if default in (None, "", [], {}) else f"`{json.dumps(default)}`"
        )
        rows.append((f"`{prefix}{field.alias or name}`", kind_of(listed, schema), shown, field.description or ""))
        rows += field_rows(inner, f"{prefix}{name}[].") if inner else []
    return rows


def is_model(kind):
    return inspect.isclass(kind) and not typing.get_origin(kind) and issubclass(kind, BaseModel)


def tools_page(tools, plugins):
    owners = {tool.name: plugin.manifest.id for plugin in plugins for tool in plugin.tools}
    parts = [
        "Call one with `protoagent call NAME KEY=VALUE` or `POST /api/tools/NAME`. `GET /api/tools` has the schemas."
    ]
    for owner in dict.fromkeys(owners.get(tool.name, "host") for tool in tools):
        parts.append(f"## {owner}")
        for tool in (it for it in tools if owners.get(it.name, "host") == owner):
            gives = ", ".join(f"`{field.alias or name}`" for name, field in tool.result.model_fields.items())
            parts += [
                f"### {tool.name}",
                f"{tool.description}{' Read-only.' * tool.read_only}" + (f" Gives {gives}." if gives else ""),
                table(["Argument", "Type", "Default", "Meaning"], field_rows(tool.arguments)),
            ]
    return page("Tools", *parts)


def config_page(shapes):
    heads = ["Key", "Type", "Default", "Meaning"]
    parts = ["[The daemon](../daemon.md) says which files are read.", "## The host", table(heads, field_rows(Settings))]
    for name, shape in shapes.items():
        if is_model(shape):
            parts += [f"## {name}", table(heads, field_rows(shape, f"{name}."))]
    for kind, shape in TYPES.items():
        parts += [f"## A delegate of type {kind}", table(heads, field_rows(shape, "delegates[]."))]
    parts += ["## The payload of a portfolio review", table(heads, field_rows(Payload))]
    own = [row for row in field_rows(FullPayload) if row not in list(field_rows(Payload))]
    parts += ["## The payload of a full review", "Where it differs from a portfolio review's.", table(heads, own)]
    parts += ["## The git_clone_config of a portfolio review", table(heads, field_rows(CloneConfig))]
    return page("Config", *parts)


def spelling(parameter):
    names = parameter.opts + parameter.secondary_opts
    return ", ".join(names) if names[0].startswith("-") else parameter.metavar or parameter.name.upper()


def cli_page():
    commands = all_commands(["serve"])
    root, parts = typer.main.get_command(build_cli(commands, list(commands))), []

    def describe(name, command):
        params = [it for it in command.params if it.name not in ("url", "token") and not getattr(it, "hidden", False)]
        rows = [(f"`{spelling(it)}`", it.help or "") for it in params]
        parts.extend([f"## {name}", " ".join((command.help or "").split()), table(["Argument", "Meaning"], rows)])
        for child, subcommand in getattr(command, "commands", {}).items():
            describe(f"{name} {child}", subcommand)

    for name in commands:
        describe(name, root.commands[name])
    client = "Commands that call a daemon also take `--url` (`PROTOAGENT_URL`) and `--token` (`A2A_AUTH_TOKEN`)."
    return page("Commands", client, *parts)


def docstring_of(home, name):
    """Read from the source, since a constant's docstring, on the line after it, is not there at run time."""
    body = ast.parse(inspect.getsource(importlib.import_module(f"protoagent.{home}"))).body
    for node, following in zip(body, [*body[1:], None], strict=True):
        if getattr(node, "name", None) == name:
            return ast.get_docstring(node)
        targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
        if getattr(targets[0], "id", None) == name and isinstance(following, ast.Expr):
            return inspect.cleandoc(following.value.value)
    return None


def sdk_page():
    def summary(docstring):
        return (docstring or "").partition("\n\n")[0]

    hooks = [(name, it) for name, it in vars(sdk.Registry).items() if inspect.isfunction(it) and name[0] != "_"]
    hook_rows = [
        (f"`{name}({', '.join(list(inspect.signature(it).parameters)[1:])})`", summary(inspect.getdoc(it)))
        for name, it in hooks
    ]
    parts = ["Import every name from `protoagent.sdk`.", "## The registry", table(["Hook", "Does"], hook_rows)]
    for subject, homes in sdk.SUBJECTS.items():
        rows = [(f"`{name}`", summary(docstring_of(home, name))) for home in homes for name in homes[home].split()]
        parts += [f"## {subject}", table(["Name", "Is"], rows)]
    return page("The plugin SDK", *parts)


async def pages():
    with tempfile.TemporaryDirectory() as root:
        everything = {"plugins": {"enabled": list(bundled_manifests())}, "log": {"level": "error"}}
        config = RecordingConfig([Layer("the reference", everything)])
        async with open_host(Path(root), config) as host:
            add_own_tools(host)
            plugins = await load_plugins(host)
            tools = list(host.tools)
    return {
        "tools": tools_page(tools, plugins),
        "config": config_page(config.shapes),
        "cli": cli_page(),
        "sdk": sdk_page(),
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else FOLDER
    for name, text in asyncio.run(pages()).items():
        (folder / f"{name}.md").write_text(text, encoding="utf-8")
    (folder / "campaign.schema.json").write_text(json.dumps(CampaignFile.model_json_schema(), indent=1) + "\n")
    if folder == FOLDER:
        schema = json.dumps(Result.model_json_schema(mode="serialization"), indent=1)
        parent.PRESET.with_name("result.schema.json").write_text(schema + "\n")
