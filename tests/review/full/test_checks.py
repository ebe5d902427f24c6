"""Runtimes past their end of life, and committed dependencies."""

from datetime import date

import pytest

from protoagent_plugins.review.full.checks.committed import committed_dependencies
from protoagent_plugins.review.full.checks.end_of_life import past_their_end
from protoagent_plugins.review.full.checks.runtimes import names_runtime, runtimes_in
from protoagent_plugins.review.full.payload import FullPayload


def ended(path, text, day=date(2026, 6, 30)):
    assert names_runtime(path)
    found = past_their_end(runtimes_in(path, text), FullPayload().with_table().eol_runtimes, day)
    return [f"{it.id.rpartition(':')[2]} {it.severity} {it.evidence.rpartition(':')[2]}" for it in found]


def targets(frameworks):
    return f"<Project><PropertyGroup>\n<TargetFrameworks>{frameworks}</TargetFrameworks></PropertyGroup></Project>"


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("Dockerfile", "from node:14.17-buster\n", ["node-14 high 1"]),
        ("Dockerfile", "FROM node:24-buster\n", ["debian-10 high 1"]),
        ("Dockerfile", "ARG V=3.7\nFROM --platform=x docker.io/library/python:${V}-slim\n", ["python-3.7 high 2"]),
        ("Dockerfile", "FROM golang:1.16 AS build\nFROM scratch\n", ["go-1.16 medium 1"]),
        ("Dockerfile", "FROM ruby:2.7 AS base\nFROM base\n", ["ruby-2.7 high 1"]),
        ("Dockerfile.prod", "FROM mcr.microsoft.com/dotnet/aspnet:6.0@sha256:00\n", ["dotnet-6 high 1"]),
        ("Dockerfile", "FROM java:8-jre\n", ["java-image-8 high 1"]),
        ("Dockerfile", "FROM eclipse-temurin:8-jre\nFROM python:3\nFROM node\nFROM acme/node:10\n# FROM node:8", []),
        ("compose.yaml", "services:\n  a:\n    image: 'php:7.4-fpm'\n", ["php-7.4 high 3"]),
        ("serverless.yml", "provider:\n  runtime: nodejs12.x\n", ["node-12 high 2"]),
        (".nvmrc", "lts/fermium\n", ["node-14 high 1"]),
        (".node-version", "v20.1.0\n", ["node-20 medium 1"]),
        (".python-version", "3.12\n", []),
        ("package.json", '{"engines": {"node": "^16"}}', ["node-16 high 1"]),
        ("package.json", '{"engines": {"node": "^16 || ^24"}}', []),
        ("package.json", '{"engines": {"node": ">=16"}}', ["node-16 low 1"]),
        ("pyproject.toml", '[project]\nrequires-python = ">=3.8"', ["python-3.8 low 2"]),
        ("pyproject.toml", '[project]\nrequires-python = ">=3.6,<3.9"', ["python-3.8 high 2"]),
        ("pyproject.toml", '[project]\nrequires-python = ">=3.8,<4"', ["python-3.8 low 2"]),
        ("go.mod", "module m\n\ngo 1.17\n", ["go-1.17 low 3"]),
        ("A.csproj", targets("netcoreapp3.1"), ["dotnet-3.1 high 2"]),
        ("A.csproj", targets("net452"), ["dotnet-framework-4.5.2 high 2"]),
        ("A.csproj", targets("net6.0-windows10.0.19041.0"), ["dotnet-6 high 2"]),
        ("A.csproj", targets("net6.0;net10.0"), []),
        ("A.csproj", targets("netstandard2.0"), []),
        ("A.csproj", targets("net48"), []),
    ],
)
def test_what_runs_on_an_ended_release(path, text, expected):
    assert ended(path, text) == expected


def test_a_release_has_ended_from_its_day_on():
    assert [ended(".nvmrc", "20", date(2026, 4, day)) for day in (29, 30)] == [[], ["node-20 medium 1"]]


def test_installed_folders_are_found_and_deliberate_vendoring_is_not():
    paths = [
        *("app/node_modules/.bin/a", "app/node_modules/a/index.js", "app/node_modules/a/node_modules/b/index.js"),
        *("app/env/pyvenv.cfg", "app/env/lib/site-packages/a.py", "app/php/vendor/composer/installed.json"),
        *("app/vendor/modules.txt", "app/test/fixtures/node_modules/a/index.js", "app/packages/ui/index.js"),
    ]
    found = {it.title.split()[1]: it.evidence for it in committed_dependencies(paths, "app")}
    assert list(found) == ["app/node_modules", "app/env", "app/php/vendor"]
    assert found["app/node_modules"] == "app/node_modules/a/index.js:1"
