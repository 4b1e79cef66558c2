"""`barpoint bench values` and `consistency`: how right the equities are."""

import json
from pathlib import Path

import click

from barpoint.bench.versions import versions
from barpoint.engine.effort import Effort
from barpoint.engine.errors import InputError
from barpoint.protocol.efforts import effort_fields

from . import options


@click.command()
@click.argument("file", type=options.EXISTING_FILE)
@options.effort_options()
@options.cubeless_option
@options.threads_option
@options.weights_option
@options.json_option
def values(
    file: Path, effort: Effort, cubeless: bool, threads: int | None, weights: Path | None, as_json: bool
) -> None:
    """Give the mean error of barpoint's equities on a file of labelled decisions or values."""
    from barpoint.bench.measures.values import read_values, value_errors

    labelled = read_values(file)
    error = value_errors(options.load_engine(weights, threads), labelled, effort, cubeless)
    if as_json:
        figures = {"mean_error": error.value, "interval": error.interval(), "values": len(labelled)}
        click.echo(json.dumps({**effort_fields(effort), "cubeless": cubeless, **figures, "versions": versions(None)}))
        return
    click.echo(f"barpoint at {effort.name}{', cubeless' if cubeless else ''} (95% interval)")
    click.echo(f"  Mean error {error.value:.4f}  ({error.low:.4f} to {error.high:.4f})  {len(labelled):,} values")


@click.command()
@click.option("--kind", "kinds", multiple=True, help="Only this kind of position, such as snakes.  [default: all]")
@click.option("--positions", type=click.IntRange(2, 10**5), default=20, help="Of each kind.")
@click.option("--trials", type=click.IntRange(2, 10**5), default=108, help="Games from each position.")
@click.option("--seed", type=click.IntRange(0, 2**30), default=1)
@options.effort_options()
@options.workers_option
@options.weights_option
@options.json_option
def consistency(
    kinds: tuple[str, ...],
    positions: int,
    trials: int,
    seed: int,
    effort: Effort,
    workers: int | None,
    weights: Path | None,
    as_json: bool,
) -> None:
    """Say how far cubeless hints are from what barpoint's own games score, by kind of position."""
    from barpoint.bench.measures.consistency import WON_RACES, distance_from_games, least_chance_in_won_races
    from barpoint.bench.measures.kinds import KINDS
    from barpoint.engine.workers.pool import open_pool
    from barpoint.protocol.ids.gnubg_ids import position_id

    if unknown := set(kinds) - KINDS.keys():
        raise InputError(f"there is no kind {unknown.pop()!r}; the kinds are {', '.join(KINDS)}")
    engine, chosen = options.load_engine(weights), dict.fromkeys(kinds or KINDS)
    with (
        open_pool(workers, resident=engine.weights) as pool,
        options.progress_bar(len(chosen) * positions, "positions") as bar,
    ):
        found = {
            kind: distance_from_games(engine, kind, positions, effort, trials, seed, pool, bar.update)
            for kind in chosen
        }
    least_chance, race = least_chance_in_won_races(engine, seed)
    if as_json:
        by_kind = {
            kind: {"distance": mean.value, "interval": mean.interval(), "noise": noise, "largest": largest}
            | {"worst": position_id(worst.board)}
            for kind, (mean, noise, largest, worst) in found.items()
        }
        won = {"races": WON_RACES, "least_win": least_chance, "worst": position_id(race.board)}
        settings = {
            **effort_fields(effort),
            "positions": positions,
            "trials": trials,
            "seed": seed,
            "versions": versions(None),
        }
        click.echo(json.dumps({"kinds": by_kind, "won_races": won} | settings))
        return
    click.echo(
        f"{effort.name} against {trials:,} unpruned games from each of {positions:,} positions a kind (95% intervals)"
    )
    click.echo(f"  {'':14}{'Mean distance':25}{'Noise':7}Largest")
    for kind, (mean, noise, largest, worst) in found.items():
        distance = f"{mean.value:.3f} ({max(mean.low, 0):.3f} to {mean.high:.3f})"
        click.echo(f"  {kind:14}{distance:25}{noise:<7.3f}{largest:.3f}  {position_id(worst.board)}")
    click.echo(f"The lowest chance in {WON_RACES:,} won races, at 0-ply: {least_chance:.2%}  {position_id(race.board)}")
