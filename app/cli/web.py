"""`barpoint web`."""

from pathlib import Path

import click

from barpoint.analysis.library.database import Library
from barpoint.analysis.review import TWO_LOOKS
from barpoint.engine.effort import Effort

from . import options
from .dialects import PORT, serve_until_stopped
from .library_options import library_option


@click.command()
@click.option("--port", type=PORT, default=8642, help="0 picks a free one.")
@click.option("--open/--no-open", "open_browser", default=False, help="Open the page in a browser.")
@library_option
@options.effort_options(default=TWO_LOOKS, default_help="2, and more where a mark is in doubt")
@options.threads_option
@options.weights_option
def web(
    port: int, open_browser: bool, library: Library, effort: Effort, threads: int | None, weights: Path | None
) -> None:
    """Play, study, review and drill in the browser, on this machine only.

    --plies and --effort say how the library's matches are analysed, and how the tutor and the drills judge.
    """
    from barpoint.app.web.server import create_app, listen

    server = listen(create_app(options.load_engine(weights, threads), library, effort), port)
    address = f"http://127.0.0.1:{server.port}/"
    if open_browser:
        click.launch(address)
    serve_until_stopped(server, f"barpoint is at {address} (Ctrl-C stops it)")
