"""A server of gnubg's socket protocol as a player. It is sent what gnubg sends an external player, and nothing else."""

import socket
from contextlib import suppress

from barpoint.engine.rules.action import Action
from barpoint.engine.rules.position import Act, Position
from barpoint.protocol.ids.fibs import board_line

from .failures import Failure, Fault
from .outside import OutsidePlayer, Replies, read_answer

# gnubg's own server says `beaver` whatever the rules.
_CUBE_WORDS = (
    dict.fromkeys(["roll", "no double"], Act.ROLL)
    | dict.fromkeys(["double", "redouble"], Act.DOUBLE)
    | dict.fromkeys(["take", "accept", "beaver"], Act.TAKE)
    | dict.fromkeys(["drop", "pass", "reject"], Act.PASS)
)


class ExternalPlayer(OutsidePlayer):
    def __init__(self, host: str, port: int, timeout: float) -> None:
        super().__init__(f"external {host}:{port}", timeout)
        self._address = host, port
        self._socket: socket.socket | None = None

    def _connect(self) -> None:
        self._socket = None
        try:
            self._socket = socket.create_connection(self._address, self._timeout)
        except (OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", None) or error
            raise Failure(Fault.CRASH, f"cannot connect to {self.name}: {reason}") from error
        self._socket.settimeout(None)
        self._replies = Replies(self._socket.makefile("rb"))

    def _disconnect(self) -> None:
        if self._socket:
            self._replies.discard()
            with self._socket, suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def _ask(self, position: Position, deadline: float) -> Action:
        assert self._socket
        self._socket.sendall(f"{board_line(position, ('player0', 'player1'))}\n".encode())
        return read_answer(position, self._replies.next(deadline), _CUBE_WORDS)
