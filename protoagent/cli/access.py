"""`protoagent token` and `protoagent console`."""

from protoagent.basics.errors import NotFound
from protoagent.cli.output import say
from protoagent.config.cascade import load_config
from protoagent.instance.client import Client, TokenOption, UrlOption
from protoagent.instance.current import environment
from protoagent.instance.lock import running_daemon
from protoagent.instance.paths import instance_root
from protoagent.instance.tokens import running_token


def print_token() -> None:
    """It is for curl, Prometheus and other programs. The commands find it by themselves."""
    root = instance_root()
    if shared := running_token(root):
        print(shared.token)
    elif running_daemon(root) and not environment().get("A2A_AUTH_TOKEN"):
        raise NotFound(
            f"The daemon of {root} is in open mode, or got its token from A2A_AUTH_TOKEN, which is not stored."
        )
    elif token := load_config(root).settings.auth.token:
        print(token)
    else:
        raise NotFound(f"{root} has no token; `protoagent up` makes one, or set auth.token.")


def console(url: UrlOption = None, token: TokenOption = None) -> None:
    """The link works once, within ten minutes, and does not hold the token."""
    say(Client(url, token).console_link())
