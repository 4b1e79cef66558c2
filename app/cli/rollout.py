"""`barpoint rollout`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import click

from barpoint.engine.errors import InputError
from barpoint.engine.workers.pool import open_pool
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.notation import find_play

from . import options


@click.command(context_settings=options.TAKES_POSITION)
@click.argument("words", nargs=-1, metavar="POSITION [DICE]")
@click.option("--trials", type=click.IntRange(2, 10**7), default=1296, help="At most this many for each candidate.")
@click.option("--truncate", type=click.IntRange(0, 1000), default=0, help="Stop each trial after this many rolls.")
@click.option("--seed", type=options.SEED, default=0)
@click.option("--top", type=click.IntRange(1, 100), default=3, help="Roll out this many of the best plays at 2-ply.")
@click.option("--play", "plays", multiple=True, metavar="MOVE", help="Roll out this play instead; may be repeated.")
@options.cubeless_option
@click.option("--stop/--no-stop", default=True, help="Stop once the answer is clear.")
@click.option("--variance-reduction/--no-variance-reduction", default=True, help="Take the measured luck out.")
@options.override_options
@options.workers_option
@options.cluster_option
@options.weights_option
@options.json_option
def rollout(
    words: tuple[str, ...],
    trials: int,
    truncate: int,
    seed: int,
    top: int,
    plays: tuple[str, ...],
    cubeless: bool,
    stop: bool,
    variance_reduction: bool,
    overrides: Overrides,
    workers: int | None,
    cluster: str | None,
    weights: Path | None,
    as_json: bool,
) -> None:
    """Roll out the best plays, or the cube action. Ctrl-C prints what is known so far."""
    position = options.position_from(words, overrides)
    if position.resignation:
        raise InputError("a resignation is on offer in this position; `barpoint hint` judges that")
    if plays and not position.dice:
        raise click.UsageError("--play needs dice")
    results = [find_play(position.board, position.dice, play)[0] for play in plays] if position.dice else []

    from barpoint.analysis.rollout import Rollout
    from barpoint.app.reports.rollout import rollout_object, rollout_table
    from barpoint.engine.search.trials import TrialSettings

    engine = options.load_engine(weights)
    job = Rollout(engine, position, top, cubeless, results)
    settings = TrialSettings(seed, truncate, variance_reduction)
    interrupted = False
    try:
        with open_pool(workers, cluster, engine.weights) as pool, options.progress_bar(trials, "trials") as bar:
            for played in job.run(trials, settings, pool, stop):
                bar.update(played)
    except KeyboardInterrupt:
        interrupted = True
    if as_json:
        click.echo(json.dumps(rollout_object(job) | asdict(settings) | {"interrupted": interrupted}))
    else:
        click.echo(rollout_table(job, settings) + "\nInterrupted." * interrupted)
    sys.exit(options.INTERRUPTED if interrupted else 0)
