"""The socket behind the external interface. Each client has a thread, so a stalled one holds up nobody."""

import socketserver
import threading
from contextlib import suppress

from barpoint.engine.engine import Engine
from barpoint.protocol.pipe.lines import TOO_LONG, each_line

from .replies import ExternalSettings, external_reply

MOST_CLIENTS = 256


class ExternalServer(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = MOST_CLIENTS

    def __init__(self, address: tuple[str, int], engine: Engine, settings: ExternalSettings) -> None:
        super().__init__(address, _Client)
        self.engine = engine
        self.settings = settings
        self.seats = threading.Semaphore(MOST_CLIENTS)


class _Client(socketserver.StreamRequestHandler):
    server: ExternalServer
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):
            if not self.server.seats.acquire(blocking=False):
                self._send(f"Error: {MOST_CLIENTS} clients are already connected")
                return
            try:
                self._converse()
            finally:
                self.server.seats.release()

    def _converse(self) -> None:
        for request in each_line(self.rfile):
            if request is None:
                self._send(f"Error: {TOO_LONG}")
            elif request.lower() == "exit":
                return
            else:
                self._send(external_reply(self.server.engine, self.server.settings, request))

    def _send(self, reply: str) -> None:
        self.wfile.write(f"{reply}\n".encode())
