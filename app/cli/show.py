"""`barpoint show`."""

import json
import os
from pathlib import Path

import click

from barpoint.analysis.study import study
from barpoint.app.reports.study import rolls_table, study_object, study_table
from barpoint.engine.effort import Effort, at_plies
from barpoint.engine.tables import RollTable
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.ids.xgid import xgid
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
@options.force_option
@options.effort_options(default=at_plies(0), default_help="0")
@options.cubeless_option
@options.override_options
@options.weights_option
@options.json_option
def show(
    words: tuple[str, ...],
    svg: Path | None,
    force: bool,
    effort: Effort,
    cubeless: bool,
    overrides: Overrides,
    weights: Path | None,
    as_json: bool,
) -> None:
    """Draw a position, with its IDs, race counts, take points, gammon prices and the equity after each roll."""
    position = options.position_from(words, overrides)
    if svg:
        from barpoint.app.reports.board_svg import diagram_file, is_diagram_file
        from barpoint.protocol.saving import Output

        if svg == Path("-"):
            click.echo(diagram_file(position))
            return
        with options.refusals_as_usage():
            output = Output(svg, is_diagram_file, force).check([Path(words[0])] if os.path.isfile(words[0]) else [])
        output.write(diagram_file(position) + "\n")
    figures = study(position)
    rolls = (
        RollTable.search(options.load_engine(weights, None), position, effort, cubeless) if figures.at_score else None
    )
    if as_json:
        click.echo(json.dumps({"id": gnubg_id(position), "xgid": xgid(position)} | study_object(figures, rolls)))
        return
    mover, other = ("X", "O") if position.player else ("O", "X")
    own, opposing = figures.pips
    click.echo(draw_board(position, ("player 0", "player 1")))
    click.echo(f"\n{mover} on roll: {describe_stakes(position)}\nPips: {mover} {own}, {other} {opposing}")
    click.echo(f"GNUBG ID: {gnubg_id(position)}\n{xgid(position)}")
    click.echo(f"\n{study_table(figures, (mover, other), redouble=position.cube_owner is not None)}")
    if rolls:
        click.echo(f"\n{rolls_table(rolls)}")
