"""`barpoint show`."""

import json
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

import click

from barpoint.analysis.study import study
from barpoint.analysis.study_json import study_object
from barpoint.app.reports.study import rolls_table, study_table
from barpoint.engine.effort import Effort, at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.queries import USUAL_TOP, Listing, Query
from barpoint.engine.rules.position import Position
from barpoint.engine.tables import RollTable
from barpoint.protocol.efforts import DEFAULT_EFFORT
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.notation import find_play
from barpoint.protocol.output.diagram import draw_board
from barpoint.protocol.output.hint_text import describe_stakes

from . import options


@click.command(cls=options.PositionCommand, context_settings=options.TAKES_POSITION)
@click.argument("words", nargs=-1, metavar="POSITION [DICE]")
@click.option(
    "--svg",
    type=options.text_file,
    is_flag=False,
    flag_value="-",
    metavar="[FILE]",
    help="Write the diagram as SVG to this file, or print it so.",
)
@click.option(
    "--play",
    "plays",
    multiple=True,
    metavar="MOVE",
    help="Draw this play's arrows in the SVG, or those of `best`. A second play gets another colour.",
)
@options.force_option
@options.effort_options(default=None, default_help="0, and 2 for --play best")
@options.cubeless_option
@options.override_options
@options.weights_option
@options.json_option
def show(
    words: tuple[str, ...],
    svg: Path | None,
    plays: tuple[str, ...],
    force: bool,
    effort: Effort | None,
    cubeless: bool,
    overrides: Overrides,
    weights: Path | None,
    as_json: bool,
) -> None:
    """Draw a position, with its IDs, race counts, take points, gammon prices and the equity after each roll."""
    position = options.position_from(words, overrides)
    if plays and not svg:
        raise click.UsageError("--play draws arrows, and so needs --svg")
    if len(plays) > 2:
        raise click.UsageError("a diagram has the arrows of two plays at most")
    engine = cache(lambda: options.load_engine(weights, None))  # a plain diagram needs none
    if svg:
        from barpoint.app.reports.board_svg import diagram_file, is_diagram_file
        from barpoint.protocol.saving import Output

        diagram = diagram_file(position, [_path_of(position, play, effort, cubeless, engine) for play in plays])
        if svg == Path("-"):
            click.echo(diagram)
            return
        with options.refusals_as_usage():
            output = Output(svg, is_diagram_file, force).check([Path(words[0])] if os.path.isfile(words[0]) else [])
        output.write(diagram + "\n")
    figures = study(position)
    rolls = RollTable.search(engine(), position, effort or at_plies(0), cubeless) if figures.at_score else None
    if as_json:
        click.echo(json.dumps(study_object(position, figures, rolls)))
        return
    mover, other = ("X", "O") if position.player else ("O", "X")
    own, opposing = figures.pips
    click.echo(draw_board(position, ("player 0", "player 1")))
    click.echo(f"\n{mover} on roll: {describe_stakes(position)}\nPips: {mover} {own}, {other} {opposing}")
    click.echo(f"GNUBG ID: {gnubg_id(position)}\n{xgid(position)}")
    click.echo(f"\n{study_table(figures, (mover, other), redouble=position.cube_owner is not None)}")
    if rolls:
        click.echo(f"\n{rolls_table(rolls)}")


def _path_of(position: Position, play: str, effort: Effort | None, cubeless: bool, engine: Callable[[], Engine]) -> int:
    dice = position.dice_to_play()
    if play.strip().lower() != "best":
        return find_play(position.board, dice, play)[1]
    query = Query([position], Listing.of(effort or DEFAULT_EFFORT, USUAL_TOP, cubeless))
    return query.answer(engine())[0].best_action().path
