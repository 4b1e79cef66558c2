"""`barpoint match`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from barpoint.bench.arena.defaults import USUAL_LEVEL, USUAL_MARGIN, USUAL_TIMEOUT
from barpoint.bench.players.levels import LEVELS, level_named
from barpoint.data import FARTHEST_AWAY
from barpoint.engine.effort import MAX_PLIES, Effort
from barpoint.engine.errors import BarpointError
from barpoint.engine.workers.cores import available_cores
from barpoint.protocol.efforts import effort_from

from . import options
from .console import Console


@click.command()
@click.option(
    "--player",
    multiple=True,
    default=["shipped"],
    metavar="SPEC",
    help="Whose results these are; several are compared.",
)
@click.option("--opponent", "opponents", multiple=True, default=["gnubg"], metavar="SPEC", help="May be repeated.")
@click.option(
    "--games",
    type=click.IntRange(1, 10**6),
    help="Games to play; with --length, matches.  [default: 500, or up to 20,000 with --sprt]",
)
@click.option("--level", type=level_named, default=USUAL_LEVEL, metavar="NAME", help=f"One of {', '.join(LEVELS)}.")
@options.effort_options(skill=True, default=None)
@click.option("--opponent-plies", type=click.IntRange(0, MAX_PLIES), help="[default: for weights, as the player]")
@click.option("--opponent-effort", metavar="NAME", help="In place of --opponent-plies.")
@click.option("--opponent-skill", type=float, metavar="PR", help="Likewise.")
@click.option("--cube", is_flag=True, help="Use the doubling cube, with no Jacoby rule and no beavers.")
@click.option("--length", type=click.IntRange(1, FARTHEST_AWAY), help="Play matches of this length, with the cube.")
@click.option(
    "--start",
    metavar="nackgammon|ID|FILE",
    help="Play pairs of games of Nackgammon, from this position, or from each in a list.",
)
@click.option("--after", metavar="PLAYS", help="Start where these plays lead, as in '21: 13/11 6/5, 64: 24/14'.")
@click.option("--sprt", is_flag=True, help="Stop once it is clear who is stronger, or that they are even.")
@click.option(
    "--margin",
    type=click.FloatRange(0.0001, 1),
    default=USUAL_MARGIN,
    help="The difference that --sprt must not miss, in points a game, or as a share of matches.",
)
@click.option("--seed", type=options.SEED, help="For the dice.  [default: a new one]")
@click.option("--luck/--no-luck", default=True, help="Add the luck-adjusted estimate.")
@click.option(
    "--save", type=options.text_file, metavar="FILE", help="Write the games to this .mat file; matches get one each."
)
@click.option(
    "--resume",
    type=options.ANY_PATH,
    metavar="FILE",
    help="Keep the run's progress here, and go on from what is there.",
)
@options.force_option
@click.option(
    "--timeout", type=click.FloatRange(0.1, 10**6), default=USUAL_TIMEOUT, help="Seconds allowed for an answer."
)
@options.threads_option
@options.weights_option
@options.json_option
def match(
    effort: Effort | None,
    opponent_plies: int | None,
    opponent_effort: str | None,
    opponent_skill: float | None,
    start: str | None,
    after: str | None,
    save: Path | None,
    resume: Path | None,
    force: bool,
    threads: int | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Play one engine against others.

    A SPEC is shipped, a weights file, gnubg, gnubg:LEVEL, random, python:MODULE:FUNCTION, ubgi:COMMAND or
    external:HOST:PORT.
    """
    from barpoint.bench.arena.rounds import seat_players
    from barpoint.bench.arena.starts import read_starts

    from .match_plan import plan_run
    from .match_run import run_rounds

    with options.refusals_as_usage():
        opposing = effort_from(opponent_plies, opponent_effort, opponent_skill)
        given |= {"effort": effort and effort.name, "opponent_effort": opposing and opposing.name}
        start = "start" if start is None and after else start
        given["starts"] = None if start is None else read_starts(start, Console(has_files_to_write=False).warn, after)
        plan = plan_run(given, save, resume, force)
    console = Console(has_files_to_write=bool(plan.saved))
    console.warn(*plan.notes)
    threads = threads or available_cores()
    with plan.keeping_progress(console), ExitStack() as stack:
        rounds = run_rounds(plan, seat_players(stack, plan.settings, threads), threads, console, as_json)
    console.raise_any_failure()
    if plan.weights_changed and not all(each.is_finished for each in rounds):
        raise BarpointError("the weights have changed since that run began, so it cannot go on")
    sys.exit(
        1 if any(contest.forfeit for each in rounds for played in each.matches for contest in played.contests) else 0
    )
