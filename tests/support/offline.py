"""Runs a command in a network namespace that has only loopback: `python -m tests.support.offline COMMAND...`.

Real coding agents call out whatever their settings say, so their tests run in one.
"""

import fcntl
import os
import socket
import struct
import sys

SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def is_offline():
    return [name for _, name in socket.if_nameindex()] == ["lo"] and "TEST_OFFLINE" in os.environ


def main(command):
    if "TEST_OFFLINE" not in os.environ:
        os.environ["TEST_OFFLINE"] = f"{os.getuid()}:{os.getgid()}"
        as_root = ["--map-root-user"] if os.getuid() else []
        os.execvp("unshare", ["unshare", *as_root, "--net", sys.executable, "-m", __spec__.name, *command])
    assert is_offline()
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sh22x", b"lo", IFF_UP))
    user, group = os.environ["TEST_OFFLINE"].split(":")
    as_before = ["unshare", f"--map-user={user}", f"--map-group={group}"] if user != "0" else []
    os.execvp((command := [*as_before, *command])[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
