"""`barpoint library rollout`."""

import json
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from barpoint.analysis.library.corrections import Correction, forget_rollouts
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.doubts import MATCHES_DOUBTED, least_certain, one_each, worst
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.rollout_job import LibraryRollout
from barpoint.analysis.rollouts.output import rollout_object, rollout_table
from barpoint.analysis.wording import choice_made
from barpoint.app.reports.records import verdict_object
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.engine.workers.pool import open_pool
from barpoint.protocol.notation import results_of
from barpoint.protocol.output.words import plural, printable
from barpoint.protocol.rollout_settings import MOST_CANDIDATES, USUAL_CANDIDATES, RolloutSettings

from . import options
from .console import Console
from .library_naming import Move, move_or_reference, positions_named
from .library_options import any_filters
from .library_output import warn_of_waiting
from .rollout_options import trial_options

_USUAL_COUNT = 10


@click.command()
@click.argument("named", nargs=-1, type=move_or_reference, metavar="[MATCH/GAME/MOVE | POSITION]...")
@any_filters
@click.option("--top", type=click.IntRange(0, 10**9), default=_USUAL_COUNT, help="How many decisions; 0 is all.")
@click.option(
    "--by",
    type=click.Choice(["loss", "doubt"]),
    default="loss",
    help=f"The worst mistakes, or the least certain decisions of the latest {MATCHES_DOUBTED} matches.",
)
@trial_options
@click.option(
    "--stop/--no-stop", default=None, help="Stop once the answer is clear.  [default: unless --trials is given]"
)
@click.option(
    "--plays", type=click.IntRange(1, MOST_CANDIDATES), default=USUAL_CANDIDATES, help="So many of the best plays."
)
@click.option("--play", "moves", multiple=True, metavar="MOVE", help="And this one, of a single decision.")
@click.option("--forget", is_flag=True, help="Delete the rollouts of the decisions named, so that the search counts.")
@options.workers_option
@options.cluster_option
@options.weights_option
@options.json_option
def rollout(
    named: tuple[Move | int, ...],
    library: Library,
    filters: Filters,
    top: int,
    by: str,
    stop: bool | None,
    plays: int,
    moves: tuple[str, ...],
    forget: bool,
    workers: int | None,
    cluster: str | None,
    weights: Path | None,
    as_json: bool,
    **of_trials: Any,
) -> None:
    """Roll out decisions, and correct their marks and the ratings. Run it again to go on, or to add trials or plays."""
    console, engine = Console(has_files_to_write=True), options.load_engine(weights)
    has_usual_trials = click.get_current_context().get_parameter_source("trials") == ParameterSource.DEFAULT
    settings = RolloutSettings(**of_trials, stop=has_usual_trials if stop is None else stop)
    if named and filters != Filters():
        raise click.UsageError("give either decisions or filters")
    if forget and not named:
        raise click.UsageError("name the decisions whose rollouts to forget, as 3/2/14 or P12")
    if by == "doubt" and (named or filters.is_of_references):
        raise click.UsageError("--by doubt chooses among the decisions of matches")
    if named:
        positions = one_each(chain.from_iterable(_with_a_choice(library, each, console) for each in named))
    elif by == "doubt":
        with options.progress_bar(0, "matches") as bar:
            positions = least_certain(library, engine, filters, top, bar.update)
    else:
        positions = worst(library, filters, top and top + 1)
        if top and positions[top:] and filters.is_of_references:
            console.warn(f"More positions fit than these {top}; --top 0 takes them all.")
        positions = positions[: top or None]
    if not named:
        warn_of_waiting(library, filters)
    if not positions:
        raise InputError("found no decision with a choice, so there is nothing to roll out")
    if forget:
        click.echo(f"{plural(forget_rollouts(library, positions), 'rollout')} deleted")
        return
    if moves and len(positions) > 1:
        raise InputError("--play is for a single decision, such as 3/2/14 or P12")
    also = results_of(positions[0], moves)

    show = _print_object if as_json else _print_table
    with (
        open_pool(workers, cluster, engine.weights) as pool,
        options.progress_bar(len(positions), "decisions") as bar,
    ):
        bar.unit_scale = True

        def show_progress(done: int, share: float) -> None:
            bar.update(done + share - bar.n)

        for done, position in enumerate(positions):
            job = LibraryRollout(library, engine, position, settings, plays, also)
            try:
                job.finish(pool, partial(show_progress, done))
            finally:
                show(console.print, job)
    console.raise_any_failure()


def _with_a_choice(library: Library, named: Move | int, console: Console) -> list[Position]:
    if not (positions := one_each(positions_named(library, named))):
        name = f"P{named}" if isinstance(named, int) else "/".join(map(str, named))
        console.warn(f"{name} has no choice, and is passed over")
    return positions


def _print_object(print_text: Callable[[str], None], job: LibraryRollout) -> None:
    def decision(each: Correction) -> dict[str, Any]:
        before = round(each.searched.loss or 0, 5)
        return {"match": each.match, **verdict_object(each.verdict), "player": each.player, "searched_loss": before}

    state = {"interrupted": not job.rollout.is_finished, "decisions": list(map(decision, job.corrections))}
    print_text(json.dumps(rollout_object(job.rollout.report()) | state) + "\n")


def _print_table(print_text: Callable[[str], None], job: LibraryRollout) -> None:
    lines = [rollout_table(job.rollout.report())]
    if reason := job.why_it_does_not_count():
        lines.append(f"This rollout does not count, since {reason}.")
    for match, player, searched, verdict in job.corrections:
        losses = f"loses {verdict.loss or 0:.3f} ({verdict.mark or 'no mark'}); the search had {searched.loss or 0:.3f}"
        lines.append(printable(f"{match}/{verdict.game}/{verdict.move}, {player}: {choice_made(verdict)} {losses}."))
    if not job.rollout.is_finished:
        lines.append("Interrupted. The trials are kept, and the same command goes on.")
    print_text("\n".join(lines) + "\n\n")
