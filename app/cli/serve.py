"""`barpoint serve`."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from barpoint.app.service.limits import Limits
from barpoint.engine.effort import Effort
from barpoint.engine.rules.position import Position
from barpoint.protocol.efforts import DEFAULT_EFFORT

from . import options

if TYPE_CHECKING:
    from aiohttp.web import AppRunner

_SECONDS = click.FloatRange(0.001, 10**7)


@click.command()
@click.option("--port", type=options.PORT, default=8643, help="0 picks a free one.")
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
    from barpoint.analysis.review_plan import ReviewPlan
    from barpoint.app.service.application import Access, make_runner
    from barpoint.app.service.routes import Service
    from barpoint.protocol.pipe.requests import Defaults

    if not host.strip():
        raise click.UsageError("--host is empty; 0.0.0.0 stands for every address")
    engine = options.load_engine(weights, threads, quick_start=False)
    # So that the first client does not wait for the networks to be set up.
    engine.hint(Position(), 0)
    limits = Limits(max_work, timeout, queue, slow_queue)
    service = Service(engine, Defaults(effort=effort or DEFAULT_EFFORT), ReviewPlan.at(effort), limits)
    runner = make_runner(Access(origins), [service.mount])
    serve_until_stopped(runner, host, port, lambda at: click.echo(f"Listening on {at} (Ctrl-C stops it)", err=True))


def serve_until_stopped(runner: "AppRunner", host: str, port: int, on_ready: Callable[[str], object]) -> NoReturn:
    import asyncio

    from barpoint.app.service.application import listen

    with suppress(KeyboardInterrupt):
        asyncio.run(listen(runner, host, port, on_ready))
    # The lanes' threads may still be inside torch, which aborts if Python shuts down around them.
    os._exit(0)
