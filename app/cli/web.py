"""`barpoint web`."""

from dataclasses import replace
from pathlib import Path

import click

from barpoint.analysis.library.database import Library
from barpoint.analysis.review_plan import ReviewPlan

from . import options
from .library_options import marked_library_option
from .serve import serve_until_stopped


@click.command()
@click.option("--port", type=options.PORT, default=8642, help="0 picks a free one.")
@click.option("--open/--no-open", "open_browser", default=False, help="Open the page in a browser.")
@marked_library_option
@options.review_options
@options.threads_option
@options.weights_option
def web(
    port: int, open_browser: bool, library: Library, plan: ReviewPlan, threads: int | None, weights: Path | None
) -> None:
    """Play, study, review and drill in the browser, on this machine only.

    --plies and --effort say how the library's matches are analysed, and how the tutor and the drills judge.
    """
    from barpoint.app.web.routes import page_runner

    def announce(address: str) -> None:
        click.echo(f"barpoint is at {address}/ (Ctrl-C stops it)", err=True)
        if open_browser:
            click.launch(f"{address}/")

    plan = replace(plan, marks=library.marks)
    serve_until_stopped(page_runner(options.load_engine(weights, threads), library, plan), "127.0.0.1", port, announce)
