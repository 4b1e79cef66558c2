"""`barpoint rollout`."""

import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from msgspec.structs import replace

from barpoint.analysis.rollouts.rollout import Rollout
from barpoint.analysis.rollouts.saved import SavedRollouts, SavedSettings, read_rollouts
from barpoint.analysis.rollouts.subjects import with_candidates
from barpoint.engine.errors import InputError
from barpoint.engine.marks import Marks
from barpoint.engine.workers.pool import open_pool
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.rollout_settings import (
    MOST_CANDIDATES,
    USUAL_CANDIDATES,
)
from barpoint.protocol.saving import check_all

from . import options
from .console import Console
from .rollout_files import RolloutFiles
from .rollout_input import RolloutInput
from .rollout_options import trial_options
from .rollout_run import RolloutRun, checked_output

# These decide which trials count, and not how any of them is played.
_MAY_CHANGE = ("trials", "stop")


@click.command(context_settings=options.TAKES_POSITION)
@click.argument("words", nargs=-1, metavar="POSITION [DICE]")
@trial_options
@click.option(
    "--top",
    type=click.IntRange(1, MOST_CANDIDATES),
    default=USUAL_CANDIDATES,
    help="Roll out this many of the best plays at 2-ply.",
)
@click.option("--play", "plays", multiple=True, metavar="MOVE", help="Roll out this play instead; may be repeated.")
@click.option("--mistakes", type=options.COUNT, metavar="N", help="Of a match, only the worst N.  [default: all]")
@options.marks_option
@options.cubeless_option
@click.option("--stop/--no-stop", default=True, help="Stop once the answer is clear.")
@click.option("--csv", "csv_file", type=options.text_file, metavar="FILE", help="Write a row for each candidate.")
@click.option("--html", "html_file", type=options.text_file, metavar="FILE", help="Write a page with diagrams.")
@click.option("--sgf", "sgf_file", type=options.text_file, metavar="FILE", help="Write SGF for gnubg's `load match`.")
@click.option("--save", type=options.ANY_PATH, metavar="FILE", help="Keep the trials in this file as they are played.")
@click.option("--resume", type=options.EXISTING_FILE, help="Go on with a saved rollout, and keep saving it.")
@click.option("--force", is_flag=True, help="Replace files that would otherwise be kept.")
@options.override_options
@options.workers_option
@options.cluster_option
@options.weights_option
@options.json_option
def rollout(
    words: tuple[str, ...],
    plays: tuple[str, ...],
    marks: Marks,
    csv_file: Path | None,
    html_file: Path | None,
    sgf_file: Path | None,
    save: Path | None,
    resume: Path | None,
    force: bool,
    overrides: Overrides,
    workers: int | None,
    cluster: str | None,
    weights: Path | None,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Roll out the best plays, or the cube action. Ctrl-C prints what is known so far.

    POSITION may be a file: a list of positions, or a match, whose mistakes are then rolled out. With --resume it may
    be left out, and so may the settings.
    """
    files = RolloutFiles(csv_file, html_file, sgf_file, force)
    console = Console(has_files_to_write=bool(save or resume or files.outputs))
    if as_json and files.is_printed:
        raise click.UsageError("only one of --json and a report can be printed; give the report a file")
    if resume and not words and (plays or overrides != Overrides()):
        raise click.UsageError("a saved rollout keeps its positions and plays")
    given = None if resume and not words else RolloutInput(words, overrides, plays, console)
    engine = options.load_engine(weights)
    saved = read_rollouts(resume) if resume else None
    reason = saved and saved.why_it_cannot_go_on(engine.weights.fingerprint)
    refusal = f"{resume} {reason}, so it cannot go on"
    if saved and reason and (weights or given or save or _resumed_settings(saved, resume, chosen) != saved.settings):
        raise InputError(f"{refusal}; --resume alone shows its results")
    if saved:
        saved.change_settings(_resumed_settings(saved, resume, chosen))
    settings = saved.settings if saved else SavedSettings(**chosen)
    with options.refusals_as_usage():
        inputs = list(filter(None, [given.file if given else None, weights]))
        output = None if reason else checked_output(save, resume, force, inputs)
        check_all(files.outputs, [*inputs, *filter(None, [resume])])
        check_all([*files.outputs, *filter(None, [output])])

    if saved and reason:
        RolloutRun(saved, None, console, as_json, files.is_printed).print_results()
        files.write(engine, marks, saved.rollouts, [])
        console.raise_any_failure()
        if not all(each.is_finished for each in saved.rollouts):
            raise InputError(refusal)
        return
    with open_pool(workers, cluster, engine.weights) as pool:
        subjects = given.subjects(engine, pool, settings.cubeless, settings.mistakes, marks) if given else []
        if not saved:
            subjects = with_candidates(engine, subjects, settings.top, settings.cubeless)
            rollouts = [Rollout(subject, settings, settings.cubeless) for subject in subjects]
            saved = SavedRollouts(engine.weights.fingerprint, settings, rollouts)
        elif given:
            saved.check_is_of(subjects)
        if saved.rollouts:
            try:
                RolloutRun(saved, output, console, as_json, files.is_printed).run(engine, pool)
            finally:
                files.write(engine, marks, saved.rollouts, given.reviewed if given else [])
        else:
            console.warn("There is no mistake or position to roll out.")
    console.raise_any_failure()
    sys.exit(1 if given and given.any_refused else 0)


def _resumed_settings(saved: SavedRollouts, path: Path | None, chosen: dict[str, Any]) -> SavedSettings:
    context = click.get_current_context()
    on_command_line = {
        "plies" if name == "effort" else name
        for name in context.params
        if context.get_parameter_source(name) != ParameterSource.DEFAULT
    }
    typed = {name: value for name, value in chosen.items() if name in on_command_line}
    for name, value in typed.items():
        if name not in _MAY_CHANGE and value != (before := getattr(saved.settings, name)):
            old, new = _as_typed(name, before), _as_typed(name, value)
            raise InputError(f"{path} was rolled out with {old}, so it cannot go on with {new}")
    return replace(saved.settings, **typed)


def _as_typed(name: str, value: object) -> str:
    option = f"--{name.replace('_', '-')}"
    return option if value is True else f"no {option}" if value is False or value is None else f"{option} {value}"
