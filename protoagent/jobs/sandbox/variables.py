"""The environment variables that a job gets."""

import re
from collections.abc import Iterable, Mapping

from protoagent.basics.redaction import holds_secret, mask
from protoagent.instance.current import environment
from protoagent.jobs.processes import basic_environment, looks_secret

_MIRRORS = re.compile(
    r"(HTTPS?|ALL|FTP)_PROXY|(PIP|UV|POETRY|PDM|NPM_CONFIG|YARN|PNPM|COREPACK|CARGO|RUSTUP)_\w+|GO(PROXY|SUMDB)",
    re.IGNORECASE,
)
_CERTIFICATES = re.compile(
    r"(\w+_)?(SSL_CERT_(FILE|DIR)|CA_BUNDLE|CA_CERTS(_FILE)?|SSL_CA(INFO|PATH)|SSL_ROOTS_FILE_PATH)"
)
_TOOLCHAINS = re.compile(
    r"(JAVA|MAVEN|M2|GRADLE|ANDROID|VOLTA)_HOME|(PYENV|RBENV|NODENV)_(ROOT|VERSION)|(NVM|SDKMAN|ASDF|FNM)_DIR"
    r"|(ASDF|MISE)_DATA_DIR|GO(ROOT|PATH|FLAGS|PRIVATE|NOPROXY|NOSUMDB|TOOLCHAIN)|DOTNET_ROOT|VIRTUAL_ENV|CONDA_PREFIX"
    r"|CC|CXX|(C|CPP|CXX|LD|RUST)FLAGS|PKG_CONFIG_PATH|LD_LIBRARY_PATH|NO_PROXY|no_proxy"
)
# These name places of the user's that a job could not write, or files of which it gets a copy.
_OF_THE_USERS_HOME = re.compile(
    r"XDG_\w+|GOPATH|CARGO_(HOME|TARGET_DIR)|PNPM_HOME|COREPACK_HOME|(PIP|UV)_CONFIG_FILE|UV_TOOL_\w+"
    r"|NPM_CONFIG_(USERCONFIG|PREFIX)|(PIP|UV|POETRY|PDM|NPM_CONFIG|YARN)_CACHE(_DIR|_FOLDER)?",
    re.IGNORECASE,
)
_LOGIN_NAME = re.compile(r"USERNAME|AUTH(?!OR)|CLIENT_CERT|KEYFILE", re.IGNORECASE)
_MODEL_URL = re.compile(r"\w+_(BASE_URL|API_BASE)")
_USER_IN_URL = re.compile(r"(?:(?<=://)|(?<![^\s=\"'])(?=[\w.%-]+:[^\s/\"']+@[\w.-]+:\d))(?P<user>[^\s/\"'<>]+)@")
_QUERY = re.compile(r"(://[^\s\"'<>?]+)\?[^\s\"'<>]*")


def job_environment(named: Iterable[str] = ()) -> dict[str, str]:
    """The basic variables, those of mirrors, proxies and toolchains less their credentials, and the `named` ones.

    The values of the named ones are masked from here on, wherever a job prints them.
    """
    basic, given = basic_environment(), basic_environment(named)
    for name in given.keys() - basic.keys():
        _mask(given[name])
    tools = {name: without_credentials(value) for name, value in environment().items() if configures_tools(name)}
    return {name: value for name, value in tools.items() if not holds_secret(value)} | given


def configures_tools(name: str) -> bool:
    known = _MIRRORS.fullmatch(name) or _CERTIFICATES.fullmatch(name) or _TOOLCHAINS.fullmatch(name)
    return bool(known) and not (looks_secret(name) or _LOGIN_NAME.search(name))


def is_of_the_users_home(name: str) -> bool:
    return bool(_OF_THE_USERS_HOME.fullmatch(name))


def is_for_mirrors(name: str) -> bool:
    return bool(_MIRRORS.fullmatch(name)) and "noproxy" not in name.lower().replace("_", "")


def service_addresses(env: Mapping[str, str]) -> list[str]:
    """The values that say where a mirror, a proxy or an agent's model is."""
    return [value for name, value in env.items() if is_for_mirrors(name) or _MODEL_URL.fullmatch(name)]


def without_credentials(text: str) -> str:
    """Each URL loses its user, its password and its query."""
    return _QUERY.sub(r"\1", _USER_IN_URL.sub("", text))


def _mask(value: str) -> None:
    """Output is masked line by line, and a program may print only the password of a URL."""
    passwords = [it["user"].partition(":")[2] for it in _USER_IN_URL.finditer(value)]
    for secret in (value, *value.splitlines(), *passwords):
        mask(secret.strip())
