"""Two small programs that run in an interpreter of their own, since a process with threads cannot do what they do.

`restrict RULESETS FOLDER COMMAND...` gives up every privilege, takes on the Landlock rulesets and becomes the command.
`listen CHANNEL USERS NETWORK PORT...` enters a sandbox's network, listens there, and sends the sockets back.

They import as little as they can, because every job waits for them.
"""

import ctypes
import os
import sys

_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION = 0x20080522
_LANDLOCK_RESTRICT_SELF = 446
_SIGPIPE, _SIGXFSZ = 13, 25
CANNOT_START = 126


def restrict(libc: ctypes.CDLL, rulesets: str, folder: str, *argv: str) -> None:
    _check(libc.prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))))
    # Root's capabilities would let it read other processes' environments, whatever Landlock says.
    _check(libc.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()))
    for ruleset in map(int, rulesets.split(",")):
        _check(libc.syscall(*map(ctypes.c_long, (_LANDLOCK_RESTRICT_SELF, ruleset, 0))))
        os.close(ruleset)
    for number in (_SIGPIPE, _SIGXFSZ):  # Python ignores these, and the command would inherit that.
        libc.signal(number, None)
    os.chdir(folder)
    # `os.execvp` imports a module, which by now may be out of reach.
    words = (ctypes.c_char_p * (len(argv) + 1))(*map(os.fsencode, argv))
    _check(libc.execvp(words[0], words))


def listen(libc: ctypes.CDLL, channel: str, users: str, network: str, *ports: str) -> None:
    import socket

    _check(libc.setns(int(users), 0))
    _check(libc.setns(int(network), 0))
    both = socket.has_dualstack_ipv6()
    with socket.socket(fileno=int(channel)) as back:
        for port in map(int, ports):
            family = socket.AF_INET6 if both else socket.AF_INET
            with socket.create_server(("", port), family=family, dualstack_ipv6=both) as listener:
                socket.send_fds(back, [b"."], [listener.fileno()])


def _check(result: int) -> None:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def command_line(name: str, *arguments: object) -> list[str]:
    return [sys.executable, "-I", "-S", __file__, name, *map(str, arguments)]


if __name__ == "__main__":
    try:
        (restrict if sys.argv[1] == "restrict" else listen)(ctypes.CDLL(None, use_errno=True), *sys.argv[2:])
    except OSError as error:
        os.write(2, os.fsencode(f"{sys.argv[4] if sys.argv[1] == 'restrict' else 'sandbox.ports'}: {error.strerror}\n"))
        sys.exit(CANNOT_START)
