"""Closes the embedded engine's port: it asks for no password, and a client can run code."""

import os
import socket
from collections.abc import Iterator
from contextlib import suppress


def client_ports(server_port: int) -> set[int]:
    """The ports from which this process is connected to the server."""
    return {port for _, port, peer in _sockets() if peer == server_port}


def close_to_others(server_port: int, ours: set[int]) -> None:
    """Refuse all later connections, and drop those from other ports than `ours`."""
    listeners = [descriptor for descriptor, *ends in _sockets() if ends == [server_port, None]]
    if not listeners:
        raise RuntimeError("The embedded engine's port could not be closed to other users.")
    for descriptor in listeners:
        # The server still owns the descriptor, so it is replaced rather than closed.
        with socket.socket() as idle:
            os.dup2(idle.fileno(), descriptor, inheritable=False)
    for descriptor, port, peer in list(_sockets()):
        if port == server_port and peer not in ours:
            with suppress(OSError), socket.socket(fileno=os.dup(descriptor)) as stranger:
                stranger.shutdown(socket.SHUT_RDWR)


def _sockets() -> Iterator[tuple[int, int, int | None]]:
    """This process's TCP sockets: descriptor, port, and the peer's port if connected."""
    for descriptor in map(int, os.listdir("/dev/fd")):
        try:
            found = socket.socket(fileno=descriptor)
        except OSError:
            continue
        port = peer = None
        with suppress(OSError):
            if found.family in (socket.AF_INET, socket.AF_INET6):
                port = found.getsockname()[1]
                peer = found.getpeername()[1]
        found.detach()
        if port:
            yield descriptor, port, peer
