"""`external`: gnubg's socket server, with the shell's settings."""

import re

from barpoint.protocol.external.replies import ExternalSettings
from barpoint.protocol.external.server import ExternalServer

from .commands import Call, Commands
from .refusals import Refusal
from .session import Session

commands = Commands()

_ADDRESS = re.compile(r"([-\w.]{0,63}):([0-9]{1,5})", re.ASCII)


@commands.add("Answer boards on a socket, given as HOST:PORT, until Ctrl-C", "external")
def _external(session: Session, call: Call) -> None:
    found = _ADDRESS.fullmatch(call.word)
    if not found or int(found[2]) >= 1 << 16:
        raise Refusal("You must specify HOST:PORT, such as localhost:4242; barpoint does not support Unix sockets.")
    # Without a host gnubg listens on every interface, though the protocol has no passwords.
    host, settings = found[1] or "localhost", session.settings
    rules = ExternalSettings(
        settings.hints.chequerplay, settings.hints.cubedecision, settings.jacoby, settings.beavers > 0
    )

    def greet(client: str) -> None:
        session.say(f"Accepted connection from {client}.")

    with ExternalServer((host, int(found[2])), session.engine, rules, greet) as server:
        try:
            session.say(f"Waiting for a connection from {host}:{server.server_address[1]}...")
            server.serve_forever()
        finally:
            server.disconnect_clients()
