"""`barpoint hint`."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from barpoint.data import FARTHEST_AWAY
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine, SearchProgress
from barpoint.engine.errors import InputError
from barpoint.engine.hints import Hint
from barpoint.engine.queries import USUAL_TOP, Listing, Query
from barpoint.engine.tables import USUAL_FARTHEST, at_every_score, has_crawford_plays
from barpoint.protocol.efforts import check_can_be_explained
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.notation import results_of
from barpoint.protocol.output.hint_text import hint_table
from barpoint.protocol.output.score_table import score_table

from . import options

if TYPE_CHECKING:
    from barpoint.protocol.output.replies import ExplanationReply
    from barpoint.protocol.pipe.answers import HintPipe, Numbered

# A search that is expected to take this long shows its progress.
_LONG_SECONDS = 0.2
_WIDEST_TEXT = 100


@click.command(cls=options.PositionCommand, context_settings=options.TAKES_POSITION)
@click.argument("words", nargs=-1, metavar="[POSITION [DICE]]")
@options.effort_options(skill=True)
@click.option(
    "--top", type=click.IntRange(0, 10**6), help=f"Plays to list and compare; 0 lists them all.  [default: {USUAL_TOP}]"
)
@click.option("--play", "plays", multiple=True, metavar="MOVE", help="Say what this play loses; may be repeated.")
@click.option("--explain", is_flag=True, help="Say why the best choice beats the named play, or the next best.")
@options.cubeless_option
@click.option(
    "--scores",
    type=click.IntRange(2, FARTHEST_AWAY),
    is_flag=False,
    flag_value=USUAL_FARTHEST,
    help="Give the best play or cube action at every score up to this many points away, 7 if no number follows.",
)
@options.override_options
@options.threads_option
@options.weights_option
@options.json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print a row of CSV for each position. Stdin may be a table.")
def hint(
    words: tuple[str, ...],
    effort: Effort,
    top: int | None,
    plays: tuple[str, ...],
    explain: bool,
    cubeless: bool,
    scores: int | None,
    overrides: Overrides,
    threads: int | None,
    weights: Path | None,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Give the best plays or the cube action.

    POSITION is `start`, a Position ID, a GNUBG ID, an XGID, an OGID, Snowie's text or a file with one position.
    Without one, positions are read from stdin, one a line, and each gets one line in reply; a line that is a JSON
    object can have these options as its fields. Ctrl-C in a deep search prints what is known so far.
    """
    if scores and (cubeless or not words):
        raise click.UsageError("--scores needs a POSITION, and the cube")
    if plays and not words:
        raise click.UsageError("--play needs a POSITION")
    if as_csv and (as_json or explain):
        raise click.UsageError("--csv cannot go with --json or --explain")
    if explain:
        with options.refusals_as_usage():
            check_can_be_explained(effort, is_single_search=not scores)
    if not words:
        from barpoint.protocol.pipe.answers import HintPipe

        engine, listing = options.load_engine(weights, threads, is_awaited=True), Listing.of(effort, top, cubeless)
        if sys.stdin.isatty():
            end_of_input = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
            click.echo(f"Type or paste a position on each line; {end_of_input} ends.", err=True)
        options.collect_seldom()
        if as_csv:
            from .hint_csv import serve_rows

            sys.exit(1 if serve_rows(engine, overrides, listing) else 0)
        pipe = HintPipe(engine, overrides, listing, as_json, partial(_explanation_object, engine) if explain else None)
        sys.exit(1 if pipe.serve(sys.stdin.buffer, sys.stdout, partial(_with_requests, effort, top)) else 0)
    try:
        position = options.position_from(words, overrides.for_every_score() if scores else overrides)
        with_crawford = bool(overrides.crawford) or (not as_json and not as_csv and has_crawford_plays(position))
        positions = list(at_every_score(position, scores, with_crawford)) if scores else [position]
        named = results_of(position, plays)
        query = Query(positions, Listing.of(effort, USUAL_TOP if top is None else top, cubeless), named)
        engine = options.load_engine(weights, threads)
        hints, interrupted = _follow(query.search(engine), shows_progress=query.seconds >= _LONG_SECONDS)
    except InputError as error:
        if as_json:
            from barpoint.protocol.output.hint_json import error_line

            click.echo(error_line(str(error), 1))
        raise
    if as_csv:
        from .hint_csv import print_hints

        print_hints(hints, plays, query.listing)
    elif as_json:
        from barpoint.protocol.output.hint_json import hint_objects

        ending: dict[str, object] = {"explanation": _explanation_object(engine, hints[0], named)} if explain else {}
        ending |= {"interrupted": True} if interrupted else {}
        click.echo(
            "\n".join(json.dumps({"line": 1, **each, **ending}) for each in hint_objects(hints, [named] * len(hints)))
        )
    else:
        click.echo(score_table(hints, named) if scores else hint_table(hints[0], named))
        if explain:
            _print_explanation(engine, hints[0], named)
        if interrupted:
            click.echo("Interrupted.")
    if interrupted:
        sys.exit(options.INTERRUPTED)


def _explanation_object(engine: Engine, hint: Hint, named: Sequence[bytes] = ()) -> "ExplanationReply":
    from barpoint.analysis.explanations.explaining import explain
    from barpoint.analysis.explanations.output import explanation_object

    return explanation_object(explain(engine, hint, named))


def _print_explanation(engine: Engine, hint: Hint, named: Sequence[bytes]) -> None:
    import shutil

    from barpoint.analysis.explanations.explaining import explain

    width = min(shutil.get_terminal_size().columns, _WIDEST_TEXT)
    for paragraph in explain(engine, hint, named).beside_the_list:
        click.echo(f"\n{click.wrap_text(paragraph, width) if sys.stdout.isatty() else paragraph}")


def _with_requests(
    effort: Effort, top: int | None, pipe: "HintPipe", lines: list["Numbered"]
) -> Iterator[tuple[list[str], int]]:
    # A pipe of plain lines should not wait for what reads JSON.
    from barpoint.analysis.requests.piped import answer_mixed_lines
    from barpoint.protocol.pipe.requests import Defaults

    return answer_mixed_lines(
        Defaults(pipe.overrides, effort, top, pipe.listing.cubeless, bool(pipe.explainer)), pipe, lines
    )


def _follow(steps: Iterator[SearchProgress], shows_progress: bool) -> tuple[list[Hint], bool]:
    """The latest hints, and whether Ctrl-C cut the search short."""
    hints: list[Hint] = []
    try:
        with options.share_bar("Searching") if shows_progress else nullcontext() as bar:
            for step in steps:
                hints = step.hints
                if bar is not None:
                    bar.update(step.done - bar.n)
    except KeyboardInterrupt:
        if not hints:
            raise
        return hints, True
    return hints, False
