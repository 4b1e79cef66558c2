"""`barpoint bench shortcuts`: what each effort loses against its own full-width search."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from barpoint.bench.versions import versions
from barpoint.engine.effort import EFFORTS

from . import options

if TYPE_CHECKING:
    from barpoint.bench.measures.shortcuts import Losses, Shortfall

_USUAL_EFFORTS = ("0-ply", "1-ply", "quick", "2-ply")
_PLY_NAMES = ("replies", "later_plays")


@click.command()
@click.option(
    "--effort", "names", type=click.Choice(EFFORTS), multiple=True, default=_USUAL_EFFORTS, help="May be repeated."
)
@click.option("--positions", type=click.IntRange(2, 10**5), default=100, help="Ordinary ones, and as many hard ones.")
@click.option("--seed", type=click.IntRange(0, 2**30), default=1)
@options.threads_option
@options.weights_option
@options.json_option
def shortcuts(
    names: tuple[str, ...], positions: int, seed: int, threads: int | None, weights: Path | None, as_json: bool
) -> None:
    """Say what each effort loses against a full-width search of its depth, on ordinary and on hard positions."""
    from barpoint.bench.measures.shortcuts import LARGE_LOSS, hard_positions, ordinary_positions, shortfalls

    engine, efforts = options.load_engine(weights, threads), [EFFORTS[name] for name in dict.fromkeys(names)]
    kinds, depths = {"ordinary": ordinary_positions, "hard": hard_positions}, sorted({each.plies for each in efforts})
    found: dict[tuple[str, str], Shortfall] = {}
    with options.progress_bar(len(kinds) * len(depths), "searches") as bar:
        for kind, draw in kinds.items():
            asked = draw(engine, positions, seed)
            for plies in depths:
                group = [effort for effort in efforts if effort.plies == plies]
                found |= zip([(kind, effort.name) for effort in group], shortfalls(engine, asked, group), strict=True)
                bar.update()
    if as_json:
        rows = [{"kind": kind, "effort": name} | _figures(shortfall) for (kind, name), shortfall in found.items()]
        click.echo(json.dumps({"positions": positions, "seed": seed, "entries": rows, "versions": versions(None)}))
        return
    click.echo(f"{positions:,} positions of each kind (95% intervals); in square brackets, losses over {LARGE_LOSS}")
    click.echo(f"  {'':18}{'PR lost':30}{'Equity error':14}{'Lost in replies':17}In later plays")
    for (kind, name), shortfall in found.items():
        value, low, high = shortfall.rating
        lost = f"{value:.3f} ({max(low, 0):.3f} to {high:.3f}) [{shortfall.choices.large}]"
        by_ply = "".join(f"{f'{each.mean.value:.4f} [{each.large}]':17}" for each in shortfall.by_ply)
        click.echo(f"  {kind:10}{name:8}{lost:30}{shortfall.equity_error.value:<14.4f}{by_ply}".rstrip())


def _figures(shortfall: "Shortfall") -> dict[str, object]:
    def of_ply(losses: "Losses") -> dict[str, object]:
        return {"loss": losses.mean.value, "interval": losses.mean.interval(), "large_losses": losses.large}

    return {
        "pr": shortfall.rating.value,
        "interval": shortfall.rating.interval(),
        "large_losses": shortfall.choices.large,
        "equity_error": shortfall.equity_error.value,
    } | dict(zip(_PLY_NAMES, map(of_ply, shortfall.by_ply), strict=False))
