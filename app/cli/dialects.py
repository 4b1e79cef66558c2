"""Commands that put the engine behind another interface."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import click

from barpoint.engine.effort import Effort

from . import options


@click.command()
@options.effort_options(skill=True)
@options.threads_option
@options.weights_option
def ubgi(effort: Effort, threads: int | None, weights: Path | None) -> None:
    """Speak the Universal Backgammon Interface on stdin and stdout."""
    from barpoint.protocol.ubgi import UbgiSession

    UbgiSession(options.load_engine(weights, threads, is_awaited=True), effort).serve(sys.stdin.buffer, sys.stdout)


@click.command()
@click.option("--port", type=options.PORT, required=True, help="0 picks a free one.")
@click.option("--host", default="127.0.0.1", help="The IPv4 address to listen on. The protocol has no passwords.")
@options.effort_options(skill=True)
@click.option("--jacoby/--no-jacoby", default=True, help="gnubg does not send this rule; it has it on by default.")
@click.option("--beavers/--no-beavers", default=False, help="Nor this one; a beaver that it forbids stalls the game.")
@options.cubeless_option
@options.weights_option
def external(
    port: int, host: str, effort: Effort, jacoby: bool, beavers: bool, cubeless: bool, weights: Path | None
) -> None:
    """Serve gnubg's socket protocol, as an external player or in place of gnubg's own server."""
    from barpoint.protocol.evalcontext import EvalContext
    from barpoint.protocol.external.replies import ExternalSettings
    from barpoint.protocol.external.server import ExternalServer

    context = EvalContext.asking_for(effort, cubeful=not cubeless)
    settings = ExternalSettings(context, context, jacoby, beavers)
    # One thread each, so that one client's deep search cannot queue ahead of the others'.
    server = ExternalServer((host, port), options.load_engine(weights, is_awaited=True), settings)
    with server, suppress(KeyboardInterrupt):
        click.echo(f"Listening on {host}:{server.server_address[1]}", err=True)
        server.serve_forever()
    # Clients' threads may still be inside torch, which aborts if Python shuts down around them.
    os._exit(0)
