"""Run in new user, mount and network namespaces: a machine whose resolver is on its loopback, and an outside host.

It runs its arguments as a job under bubblewrap, and prints the output.
"""

import fcntl
import socket
import struct
import subprocess
import sys
import threading
from pathlib import Path

from tests.support.sandboxes import Jobs, write

SIOCSIFFLAGS, SIOCSIFADDR, IFF_UP = 0x8914, 0x8916, 1
OUTSIDE, RESOLVER, PORT = "192.0.2.1", "127.0.0.53", 8080


def resolve(server):
    """Every name has the outside host's IPv4 address, and no other record."""
    while True:
        query, client = server.recvfrom(512)
        question = query[12 : query.index(0, 12) + 5]
        record = b"\xc0\x0c" + struct.pack("!HHIH", 1, 1, 60, 4) + socket.inet_aton(OUTSIDE)
        records = [record] if question[-4:-2] == b"\0\1" else []
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(records), 0, 0)
        server.sendto(b"".join([header, question, *records]), client)


def main(folder, *argv):
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sh22x", b"lo", IFF_UP))
        fcntl.ioctl(
            control, SIOCSIFADDR, struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton(OUTSIDE))
        )
    settings = write(folder / "resolv.conf", f"nameserver {RESOLVER}\n")
    subprocess.run(["mount", "--bind", settings, "/etc/resolv.conf"], check=True)
    resolver = socket.socket(type=socket.SOCK_DGRAM)
    resolver.bind((RESOLVER, 53))
    threading.Thread(target=resolve, args=[resolver], daemon=True).start()
    with socket.create_server(("", PORT)):
        print(Jobs(folder, "bubblewrap").says(argv=argv))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
