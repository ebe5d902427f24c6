import io
import os
import sys
import zipfile
from pathlib import Path

import pytest

from protoagent.jobs.sandbox.mirrors import mirror_files
from protoagent.sdk import environment_without_secrets, job_environment, redact
from tests.support.sandboxes import write
from tests.support.servers import Answer

WHEEL = "sample-1-py3-none-any.whl"
INSTALL = "PIP_CONFIG_FILE=~/.config/pip/pip.conf pip install --no-input --retries 0 sample"


def index(request):
    if not request.path.endswith(".whl"):
        return Answer(f'<a href="/{WHEEL}">{WHEEL}</a>'.encode(), headers={"Content-Type": "text/html"})
    files = {
        "sample.py": "def main(): print('installed')",
        "sample-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: sample\nVersion: 1\n",
        "sample-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        "sample-1.dist-info/entry_points.txt": "[console_scripts]\nsample = sample:main\n",
        "sample-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(content := io.BytesIO(), "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    return Answer(content.getvalue())


@pytest.fixture
def mirror(jobs, server):
    started = server(index)
    url = started.url.replace("//", "//me:hunter22@")
    write(jobs.home / ".config/pip/pip.conf", f"[global]\nindex-url = {url}/simple\ndisable-pip-version-check = 1\n")
    return started


@pytest.mark.parametrize("prefix", [sys.prefix, sys.base_prefix], ids=["a venv", "no venv"])
def test_pip_installs_from_a_mirror_on_loopback_without_its_password_and_the_package_stays(
    jobs, mirror, monkeypatch, prefix
):
    if not Path(prefix, "bin/pip").exists() or list(Path(prefix).glob("lib/*/EXTERNALLY-MANAGED")) * (
        prefix != sys.prefix
    ):
        pytest.skip("This Python's own pip installs nothing, with or without a sandbox.")
    monkeypatch.setenv("PATH", f"{prefix}/bin:{os.defpath}:{os.environ['PATH']}")
    jobs.says(INSTALL)
    assert jobs.says("sample && python3 -c 'import sample, pip'") == "installed"
    assert mirror.requests and not any("authorization" in it.headers for it in mirror.requests)
    assert not list(Path(prefix).glob("lib/*/site-packages/sample*"))


def test_a_mirror_that_wants_its_password_gets_it_once_the_settings_say_so(jobs, mirror, monkeypatch):
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:{os.environ['PATH']}")
    mirror.answer = lambda request: index(request) if "authorization" in request.headers else Answer(b"", 401)
    file = jobs.home / ".config/pip/pip.conf"
    assert f"The sandbox left out the credentials in {file}, which sandbox.read can show." in jobs.run(INSTALL).hint
    jobs.configure(read=[str(file)])
    assert jobs.run(INSTALL).ok


@pytest.mark.parametrize(
    ("place", "text", "kept"),
    [
        (
            ".npmrc",
            "registry=https://n.example/\r\n//n.example/:_authToken=hunter22\r\n",
            "registry=https://n.example/",
        ),
        (".npmrc", "\ufefffund=false\n_auth = hunter22\n; _password=hunter22\ncache=/big", "fund=false"),
        (".yarnrc.yml", "npmAuthToken: hunter22\nhttpProxy: http://me:hunter22@p:1", "httpProxy: http://p:1"),
        (
            ".cargo/config.toml",
            '[http]\nproxy = "http://me:hunter22@p"\ntoken = "hunter22"',
            '[http]\nproxy = "http://p"',
        ),
        (".pip/pip.conf", "[global]\nproxy = me:hunter22@p:3128", "[global]\nproxy = p:3128"),
        (".pip/pip.conf", "index-url = https://secret.example/s?key=hunter22", "index-url = https://secret.example/s"),
        (".m2/settings.xml", "<a>\n<servers><server>\n<id>hunter22</id></server></servers></a>", "<a>\n</a>"),
    ],
)
def test_a_mirrors_settings_lose_their_credentials(tmp_path, place, text, kept):
    write(tmp_path / place, text)
    (file,) = (it for it in mirror_files({}, tmp_path) if tmp_path in it.source.parents)
    assert (file.text.strip(), file.had_credentials) == (kept, True)


def test_a_job_gets_the_tools_variables_without_credentials_and_named_values_are_masked(monkeypatch):
    kept = {"SSL_CERT_FILE": "/ca.pem", "no_proxy": "localhost", "JAVA_HOME": "/jdk", "npm_config_registry": "http://n"}
    cut = {"https_proxy": "http://me:hunter22@p:1", "PIP_INDEX_URL": "https://hunter22@p:1", "ALL_PROXY": "me:p@ss@p:1"}
    secret = ["MYSQL_PWD", "GH_PAT", "CARGO_REGISTRY_TOKEN", "npm_config__authToken", "UV_INDEX_A_PASSWORD", "OTHER"]
    named = {"DATABASE_URL": "postgres://me:db-password@db", "PEM": "first line\nsecond line"}
    for name, value in (kept | cut | dict.fromkeys(secret, "hunter22") | named).items():
        monkeypatch.setenv(name, value)
    given = job_environment([*named, "PATH"])
    assert given.items() >= (kept | named).items() and given.keys().isdisjoint(secret)
    assert [given[it] for it in cut] == ["http://p:1", "https://p:1", "p:1"]
    assert redact(f"db-password second line {given['PATH']}") == f"[redacted] [redacted] {given['PATH']}"


def test_naming_a_variable_for_one_job_takes_it_from_no_other_program(monkeypatch):
    proxies = dict.fromkeys(("HTTPS_PROXY", "https_proxy"), "http://proxy.example:3128")
    for name, value in proxies.items():
        monkeypatch.setenv(name, value)
    job_environment(["HTTPS_PROXY"])
    assert proxies.items() <= job_environment().items() & environment_without_secrets().items()


def test_a_certificate_bundle_that_the_user_configured_can_be_read(jobs, monkeypatch):
    files = [write(jobs.home / "certs" / it) for it in ("by-variable.pem", "by-file.pem", "client.key")]
    monkeypatch.setenv("NODE_EXTRA_CA_CERTS", str(files[0]))
    write(jobs.home / ".npmrc", f"cafile={files[1]}\nkeyfile={files[2]}\n")
    assert jobs.readable(*files) == set(files[:2])
