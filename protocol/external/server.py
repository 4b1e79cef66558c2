"""The socket behind the external interface. Each client has a thread, so a stalled one holds up nobody."""

import os
import socket
import socketserver
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError
from barpoint.protocol.pipe.lines import TOO_LONG, each_line

from .replies import ExternalSettings, external_reply

MOST_CLIENTS = 256


class ExternalServer(socketserver.ThreadingTCPServer):
    # On Windows, reuse would let two servers listen on one port.
    allow_reuse_address = os.name != "nt"
    daemon_threads = True
    request_queue_size = MOST_CLIENTS

    def __init__(
        self,
        address: tuple[str, int] | Path,
        engine: Engine,
        settings: ExternalSettings,
        on_connection: Callable[[str], object] = lambda host: None,
    ) -> None:
        """A path is that of a Unix socket, which must not exist yet, and is removed on closing."""
        self._socket_file: Path | None = None
        if isinstance(address, Path):
            if not hasattr(socket, "AF_UNIX"):
                raise BarpointError("this system has no Unix sockets; give HOST:PORT")
            self.address_family = socket.AF_UNIX
        place = str(address) if isinstance(address, Path) else "{}:{}".format(*address)
        try:
            super().__init__(place if isinstance(address, Path) else address, _Client)  # type: ignore[arg-type]
        except OSError as error:
            raise BarpointError(f"cannot listen on {place}: {error.strerror or error}") from error
        self._socket_file = address if isinstance(address, Path) else None
        self.engine = engine
        self.settings = settings
        self.seats = threading.Semaphore(MOST_CLIENTS)
        self.clients: set[socket.socket] = set()
        self.on_connection = on_connection

    def server_close(self) -> None:
        super().server_close()
        if self._socket_file:
            self._socket_file.unlink(missing_ok=True)

    def disconnect_clients(self) -> None:
        """Returns once none of their searches is running."""
        for client in list(self.clients):
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)
        for _ in range(MOST_CLIENTS):
            self.seats.acquire()


class _Client(socketserver.StreamRequestHandler):
    server: ExternalServer

    def setup(self) -> None:
        super().setup()
        if self.server.address_family == socket.AF_INET:
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def handle(self) -> None:
        with suppress(OSError):
            if not self.server.seats.acquire(blocking=False):
                self._send(f"Error: {MOST_CLIENTS} clients are already connected")
                return
            self.server.clients.add(self.connection)
            try:
                self.server.on_connection(self.client_address[0] if self.client_address else "this machine")
                self._converse()
            finally:
                self.server.clients.remove(self.connection)
                self.server.seats.release()

    def _converse(self) -> None:
        for request in each_line(self.rfile):
            if request is None:
                self._send(f"Error: {TOO_LONG}")
            elif request.lower() in ("exit", "quit"):
                return
            else:
                self._send(external_reply(self.server.engine, self.server.settings, request))

    def _send(self, reply: str) -> None:
        self.wfile.write(f"{reply}\n".encode())
