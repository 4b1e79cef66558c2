"""`external`: gnubg's socket server, with the shell's settings."""

import re
from pathlib import Path

from barpoint.protocol.external.replies import ExternalSettings
from barpoint.protocol.external.server import ExternalServer

from .commands import Call, Commands
from .refusals import Refusal
from .session import Session

commands = Commands()

_ADDRESS = re.compile(r"([-\w.]{0,63}):([0-9]{1,5})", re.ASCII)


@commands.add("Answer boards on a socket, given as HOST:PORT or as a path, until Ctrl-C", "external")
def _external(session: Session, call: Call) -> None:
    address, settings = _address(call), session.settings
    rules = ExternalSettings(
        settings.hints.chequerplay, settings.hints.cubedecision, settings.jacoby, settings.beavers > 0
    )

    def greet(client: str) -> None:
        session.say(f"Accepted connection from {client}.")

    with ExternalServer(address, session.engine, rules, greet) as server:
        try:
            place = address if isinstance(address, Path) else f"{address[0]}:{server.server_address[1]}"
            session.say(f"Waiting for a connection from {place}...")
            server.serve_forever()
        finally:
            server.disconnect_clients()


def _address(call: Call) -> tuple[str, int] | Path:
    # gnubg takes any word without a colon for a path, though that is more often a port that lacks its host.
    if re.search(r"/|\.sock(et)?$", call.word):
        return call.path()
    found = _ADDRESS.fullmatch(call.word)
    if not found or int(found[2]) >= 1 << 16:
        raise Refusal("You must specify HOST:PORT, such as localhost:4242, or a Unix socket, such as ./bot.sock.")
    # Without a host gnubg listens on every interface, though the protocol has no passwords.
    return found[1] or "localhost", int(found[2])
