"""`barpoint hint`."""

import gc
import sys
from pathlib import Path

import click

from barpoint.engine.cube.match_equity import FARTHEST_AWAY
from barpoint.engine.effort import Effort
from barpoint.engine.errors import InputError
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.output.hint_json import error_line, hint_lines
from barpoint.protocol.output.hint_text import hint_table
from barpoint.protocol.output.score_table import at_every_score, score_table

from . import options

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


@click.command(cls=options.PositionCommand, context_settings=options.TAKES_POSITION)
@click.argument("words", nargs=-1, metavar="[POSITION [DICE]]")
@options.effort_options(skill=True)
@click.option("--top", type=click.IntRange(0, 10**6), default=5, help="Plays to list; 0 lists them all.")
@options.cubeless_option
@click.option(
    "--scores",
    type=click.IntRange(2, FARTHEST_AWAY),
    is_flag=False,
    flag_value=7,
    help="Give the best play or cube action at every score up to this many points away, 7 if no number follows.",
)
@options.override_options
@options.threads_option
@options.weights_option
@options.json_option
def hint(
    words: tuple[str, ...],
    effort: Effort,
    top: int,
    cubeless: bool,
    scores: int | None,
    overrides: Overrides,
    threads: int | None,
    weights: Path | None,
    as_json: bool,
) -> None:
    """Give the best plays or the cube action.

    POSITION is a Position ID, a GNUBG ID, an XGID, an OGID, Snowie's text or a file with one position. Without one,
    positions are read from stdin, one a line, and each gets one line in reply.
    """
    if scores and (cubeless or not words):
        raise click.UsageError("--scores needs a POSITION, and the cube")
    if not words:
        from barpoint.protocol.pipe.answers import HintPipe

        pipe = HintPipe(options.load_engine(weights, threads), overrides, effort, top, cubeless, as_json)
        if sys.stdin.isatty():
            click.echo("Type or paste a position on each line; Ctrl-D ends.", err=True)
        # Replies make many small objects. Without this, the collector walks all of torch's every few batches.
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        sys.exit(1 if pipe.serve(sys.stdin.buffer, sys.stdout) else 0)
    try:
        position = options.position_from(words, overrides)
        positions = list(at_every_score(position, scores)) if scores else [position]
        hints = options.load_engine(weights, threads).hints(positions, top=top, cubeless=cubeless, effort=effort)
    except InputError as error:
        if as_json:
            click.echo(error_line(str(error), 1))
        raise
    if as_json:
        click.echo("\n".join(hint_lines(hints, [1] * len(hints))))
    else:
        click.echo(score_table(hints) if scores else hint_table(hints[0]))
