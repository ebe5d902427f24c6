import socket
import sys
from contextlib import contextmanager


@contextmanager
def reserved_port():
    """A loopback port for a server that starts later, or stops and starts again, while other tests take free ports.

    Linux lets a server with SO_REUSEADDR listen beside this socket, refuses connections while none does, and gives
    the port to nobody who asks for a free one. Other systems allow no second socket, so there it is only probed.
    """
    with socket.socket() as held:
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
        if sys.platform != "linux":
            held.close()
        yield port
