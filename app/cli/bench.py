"""`barpoint bench`: strength and speed, measured beside gnubg."""

import json
from pathlib import Path

import click

from barpoint.bench.players.levels import LEVELS, Level
from barpoint.bench.versions import versions
from barpoint.engine.effort import Effort
from barpoint.engine.errors import InputError
from barpoint.protocol.efforts import effort_fields

from . import options
from .bench_accuracy import consistency, values
from .bench_decisions import decisions
from .bench_efforts import efforts, skills
from .bench_http import http
from .bench_library import library_queries
from .bench_shortcuts import shortcuts
from .bench_speed import fingerprint, speed

_FOR_USERS = ("curve", "decisions", "disputes", "efforts", "speed", "values")
_WHOLE_SENTENCE = 200


class _Benchmarks(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, is_for_users in (
            ("To measure an engine, a network or this computer", True),
            ("For maintainers", False),
        ):
            with formatter.section(title):
                names = sorted(name for name in self.commands if (name in _FOR_USERS) == is_for_users)
                formatter.write_dl([(name, self.commands[name].get_short_help_str(_WHOLE_SENTENCE)) for name in names])


@click.group(
    cls=_Benchmarks,
    commands=[consistency, decisions, efforts, fingerprint, http, library_queries, shortcuts, skills, speed, values],
)
def bench() -> None:
    """Measure strength and speed."""


@bench.command()
@click.argument("file", type=options.EXISTING_FILE)
@options.effort_options()
@click.option("--trials", type=click.IntRange(2, 10**5), default=72, help="For each of a dispute's two plays.")
@click.option("--truncate", type=click.IntRange(0, 1000), default=7, help="Turns in a trial; 0 plays to the end.")
@click.option("--seed", type=click.IntRange(0, 2**30), default=1)
@options.weights_option
@options.json_option
def disputes(
    file: Path, effort: Effort, trials: int, truncate: int, seed: int, weights: Path | None, as_json: bool
) -> None:
    """Let gnubg roll out the plays that it and barpoint disagree on, in a file of decisions. Labels play no part."""
    from barpoint.bench.measures.decisions import PR_PER_LOSS, read_decisions
    from barpoint.bench.measures.disputes import find_disputes, settle
    from barpoint.bench.players.gnubg import GnubgPool, pool_size
    from barpoint.bench.players.players import EnginePlayer, GnubgPlayer
    from barpoint.bench.statistics import mean_estimate

    positions = [decision.position for decision in read_decisions(file) if decision.position.dice]
    ours = EnginePlayer(options.load_engine(weights, None), effort, cubeless=False)
    with GnubgPool(pool_size(effort.plies), [*Level(effort.plies).commands(cubeful=True), "set beavers 0"]) as pool:
        disputed, used = find_disputes(positions, ours, GnubgPlayer(pool)), versions(pool.version)
    if len(disputed) < 2:
        raise InputError(f"the engines disagree on {len(disputed)} of the plays in {file}, too few to judge")
    gains = []
    with options.progress_bar(len(disputed), "disputes") as bar:
        for each in settle(disputed, trials, truncate, seed):
            gains.append(each)
            bar.update()

    gain = mean_estimate(gains, range(len(gains)))
    lead = gain.scaled(PR_PER_LOSS * len(gains) / len(positions))
    won, lost = sum(each > 0 for each in gains), sum(each < 0 for each in gains)
    if as_json:
        counts = {"decisions": len(positions), "disputes": len(gains), "won": won, "lost": lost}
        figures = {"gain": gain.value, "gain_interval": gain.interval()}
        figures |= {"pr_lead": lead.value, "pr_lead_interval": lead.interval()}
        settings = {**effort_fields(effort), "trials": trials, "truncate": truncate, "seed": seed, "versions": used}
        click.echo(json.dumps(counts | figures | settings))
        return
    click.echo(f"{len(gains):,} of {len(positions):,} plays are disputed at {effort.name} (95% intervals)")
    click.echo(f"  gnubg's rollouts prefer barpoint's play in {won:,} and its own in {lost:,}")
    click.echo(f"  barpoint gains {gain.value:+.4f} a dispute ({gain.low:+.4f} to {gain.high:+.4f})")
    click.echo(f"  which is a lead in PR of {lead.value:+.2f} ({lead.low:+.2f} to {lead.high:+.2f})")


@bench.command()
@click.argument("runs", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--plot", type=options.ANY_PATH, default="learning-curve.png", help="Where to draw the curves.")
@options.force_option
@click.option("--games", type=options.COUNT, default=500, help="For each snapshot.")
@click.option("--seed", type=options.SEED, default=1)
def curve(runs: tuple[Path, ...], plot: Path, force: bool, games: int, seed: int) -> None:
    """Play each snapshot of the training RUNS against gnubg's intermediate level, and plot the win rates."""
    from barpoint.bench.measures.curve import CurvePlot, measure_curve, snapshots
    from barpoint.bench.players.gnubg import GnubgPool, pool_size
    from barpoint.bench.players.players import GnubgPlayer

    figure = CurvePlot(plot, f"Against gnubg's intermediate level: {games} cubeless games a point, at 0-ply", force)
    total = sum(len(snapshots(run)) for run in runs)
    setup = LEVELS["intermediate"].commands(cubeful=False)
    with GnubgPool(min(games, pool_size(0)), setup) as pool, options.progress_bar(total, "snapshots") as bar:
        for run in runs:
            points = []
            for point in measure_curve(run, GnubgPlayer(pool), games, seed):
                points.append(point)
                bar.write("{}\t{}\t{:.3f}\t{:.3f}\t{:.3f}".format(run, point.games_trained, *point.win_rate))
                bar.update()
            figure.add(points)
