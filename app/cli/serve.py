"""`barpoint serve`."""

import gc
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from barpoint.app.service.limits import Limits
from barpoint.engine.effort import Effort
from barpoint.engine.errors import BarpointError
from barpoint.engine.rules.position import Position
from barpoint.engine.workers.pool import available_cores
from barpoint.protocol.efforts import DEFAULT_EFFORT

from . import options

if TYPE_CHECKING:
    from aiohttp.web import AppRunner

_SECONDS = click.FloatRange(0.001, 10**7)
_BACKLOG = 1024


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8643, help="0 picks a free one.")
@click.option("--host", default="127.0.0.1", help="The address to listen on. There are no passwords.")
@click.option(
    "--origin", "origins", multiple=True, metavar="URL", help="Let pages from there call it; may be repeated."
)
@options.effort_options(default=None)
@click.option(
    "--max-work", type=_SECONDS, default=Limits.work, help="The CPU seconds that a call may be expected to need."
)
@click.option("--timeout", type=_SECONDS, default=Limits.timeout, help="Seconds after which a call is given up.")
@click.option("--queue", type=options.COUNT, default=Limits.queue, help="Quick requests that may be waiting.")
@click.option("--slow-queue", type=click.IntRange(0), default=Limits.slow_queue, help="Slow calls that may be at work.")
@options.threads_option
@options.weights_option
def serve(
    port: int,
    host: str,
    origins: tuple[str, ...],
    effort: Effort | None,
    max_work: float,
    timeout: float,
    queue: int,
    slow_queue: int,
    threads: int | None,
    weights: Path | None,
) -> None:
    """Answer requests over HTTP. The depth is for requests that name none."""
    import asyncio

    from barpoint.analysis.review import TWO_LOOKS
    from barpoint.app.service.server import Service
    from barpoint.engine.engine import Engine
    from barpoint.protocol.pipe.requests import Defaults

    if not host.strip():
        raise click.UsageError("--host is empty; 0.0.0.0 stands for every address")
    engine = Engine(weights, threads or available_cores())
    # So that the first client does not wait for torch to be imported.
    engine.hint(Position(), 0)
    limits = Limits(max_work, timeout, queue, slow_queue)
    service = Service(engine, Defaults(effort=effort or DEFAULT_EFFORT), effort or TWO_LOOKS, limits, origins)
    with suppress(KeyboardInterrupt):
        asyncio.run(_listen(service.runner(), host, port))
    # The lanes' threads may still be inside torch, which aborts if Python shuts down around them.
    os._exit(0)


async def _listen(runner: "AppRunner", host: str, port: int) -> None:
    import asyncio

    from aiohttp.web import TCPSite

    await runner.setup()
    try:
        try:
            await TCPSite(runner, host, port, backlog=_BACKLOG).start()
        except (OSError, UnicodeError) as error:
            raise BarpointError(f"cannot listen on {host}:{port}: {getattr(error, 'strerror', error)}") from error
        # Without this, the collector walks all of torch's objects every few batches.
        gc.freeze()
        address = f"[{host}]" if ":" in host else host
        click.echo(f"Listening on http://{address}:{runner.addresses[0][1]} (Ctrl-C stops it)", err=True)
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()
