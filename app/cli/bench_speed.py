"""`barpoint bench speed` and `barpoint bench fingerprint`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from barpoint.bench.versions import versions

from . import options

if TYPE_CHECKING:
    from barpoint.bench.speed.timing import Timing

_PARTS = ("kernels", "hints", "start", "round-trip", "explanations", "tables", "rollouts", "analysis", "play")
_NAME_WIDTH = 62


@click.command()
@click.option(
    "--positions", type=click.IntRange(20, 10**4), default=300, help="How many to time at 2-ply; the rest is to scale."
)
@click.option("--only", "parts", type=click.Choice(_PARTS), multiple=True, help="Time just this; may be repeated.")
@click.option("--match", "match_file", type=options.EXISTING_FILE, help="Time the analysis of this match.")
@click.option("--seed", type=click.IntRange(0, 2**30), default=1, help="For the games that the positions come from.")
@options.json_option
def speed(positions: int, parts: tuple[str, ...], match_file: Path | None, seed: int, as_json: bool) -> None:
    """Time each feature through each interface, beside gnubg, on one core. Run it on an idle machine."""
    from barpoint.bench.speed import hints, kernels, matches, rollouts
    from barpoint.bench.speed.samples import sample_positions
    from barpoint.bench.speed.timing import Rival

    rival, count = Rival.fastest(), positions * max(hints.SAMPLE_FACTORS.values())
    sample = sample_positions(options.load_engine(None, quick_start=False), count, seed)
    timers = {
        "kernels": kernels.time_kernels,
        "hints": hints.time_hints,
        "start": hints.time_starts,
        "round-trip": hints.time_round_trips,
        "explanations": hints.time_explanations,
        "tables": hints.time_tables,
        "rollouts": rollouts.time_rollouts,
        "analysis": lambda *_: matches.time_analysis(rival, match_file, positions, seed),
        "play": matches.time_play,
    }
    timings = (timing for part in dict.fromkeys(parts or _PARTS) for timing in timers[part](rival, sample, positions))
    used = versions(rival.version)
    if as_json:
        rows = [asdict(timing) | {"ratio": timing.ratio} for timing in timings]
        click.echo(json.dumps({"positions": positions, "timings": rows, "gnubg": asdict(rival), "versions": used}))
        return
    build = f"with {rival.simd}" if rival.simd else "WITHOUT SIMD; scripts/build-gnubg makes a faster one"
    click.echo(f"Against {rival.program}, built {build}")
    click.echo(", ".join(f"{name} {number}" for name, number in used.items()))
    click.echo(f"{'':{_NAME_WIDTH}}{'barpoint':>12}{'gnubg':>12}{'times faster':>14}")
    for timing in timings:
        click.echo(_row(timing))


def _row(timing: "Timing") -> str:
    form = ",.0f" if timing.barpoint > 500 else ",.1f"
    compared = f"{timing.gnubg:12{form}}{timing.ratio:14.2f}" if timing.gnubg else ""
    return f"{timing.name:{_NAME_WIDTH}}{timing.barpoint:12{form}}{compared}"


@click.command()
@options.weights_option
@options.json_option
def fingerprint(weights: Path | None, as_json: bool) -> None:
    """Count the boards that each effort evaluates on fixed positions, and hash its replies.

    A change that is meant to leave the search alone leaves these as they were.
    """
    from barpoint.bench.measures.fingerprint import fingerprints

    for each in fingerprints(options.load_engine(weights, quick_start=False)):
        counts = "  ".join(f"{role} {count:,}" for role, count in each.boards.items())
        click.echo(json.dumps(each._asdict()) if as_json else f"{each.search:9}{each.replies}  {counts}")
