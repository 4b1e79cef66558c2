"""`barpoint bench efforts` and `skills`: what each setting gives."""

import json
import random
from pathlib import Path
from typing import TYPE_CHECKING

import click

from barpoint.bench.versions import versions
from barpoint.engine.effort import BEST_SKILL, EFFORTS, MAX_PLIES, WORST_SKILL, Effort
from barpoint.engine.errors import InputError
from barpoint.protocol.efforts import effort_fields

from . import options

if TYPE_CHECKING:
    from barpoint.bench.measures.efforts import RatedSetting


@click.command()
@click.argument("file", type=options.EXISTING_FILE)
@click.option("--effort", "names", type=click.Choice(EFFORTS), multiple=True, help="May be repeated.  [default: all]")
@click.option("--gnubg-plies", type=click.IntRange(0, MAX_PLIES), multiple=True, help="Likewise.  [default: all]")
@click.option("--sample", type=click.IntRange(2), help="Use only so many of the plays, drawn at random.")
@click.option(
    "--partial-labels", is_flag=True, help="Score each program's favourite among the plays that have a label."
)
@click.option("--plot", type=options.ANY_PATH, help="Draw the loss against the time in this file.")
@options.force_option
@options.cubeless_option
@options.weights_option
@options.json_option
def efforts(
    file: Path,
    names: tuple[str, ...],
    gnubg_plies: tuple[int, ...],
    sample: int | None,
    partial_labels: bool,
    plot: Path | None,
    force: bool,
    cubeless: bool,
    weights: Path | None,
    as_json: bool,
) -> None:
    """Give the checker PR and the CPU time of each effort, and of gnubg at each depth, on labelled decisions."""
    from barpoint.bench.measures.decisions import read_decisions
    from barpoint.bench.measures.efforts import CLEAR_LOSS, Examination, calibration, draw
    from barpoint.bench.measures.plot import Plot
    from barpoint.bench.players.gnubg import GnubgPool
    from barpoint.engine.engine import Engine

    plays = [each for each in read_decisions(file) if each.position.dice and len(each.values) > 1]
    if len(plays) < 2:
        raise InputError(f"{file} has too few plays to rate")
    plays = random.Random(1).sample(plays, sample) if sample and sample < len(plays) else plays
    picture = Plot(plot, "barpoint efforts", force, {"title": f"On {len(plays):,} labelled plays"}) if plot else None
    with GnubgPool(1, []) as pool:
        used = versions(pool.version)

    examination, engine = Examination(plays, cubeless, partial_labels), Engine(weights)
    ours, depths = dict.fromkeys(names or EFFORTS), sorted(set(gnubg_plies or range(MAX_PLIES + 1)))
    entries: list[RatedSetting] = []
    with options.progress_bar(len(ours) + len(depths), "settings") as bar:
        for name in ours:
            entries.append(
                examination.of_barpoint(engine, EFFORTS[name], lambda done: bar.update(len(entries) + done - bar.n))
            )
        for plies in depths:
            entries.append(examination.of_gnubg(plies))
            bar.update()
    if picture:
        draw(entries, picture)

    # Each is compared with our 2-ply, if that was run, and with gnubg's deepest.
    rivals = [entry for entry in entries[: len(ours)] if entry.setting == "2-ply"] + entries[-1:]
    if as_json:
        rows = [
            _entry_object(entry, rivals) | {"calibration": [band._asdict() for band in calibration(entry)]}
            for entry in entries
        ]
        click.echo(json.dumps({"decisions": len(plays), "cubeless": cubeless, "entries": rows, "versions": used}))
        return
    click.echo(f"{len(plays):,} plays{', cubeless' if cubeless else ''} (95% intervals)")
    headings = "".join(f"{f'Lead over {rival.program} {rival.setting}':38}" for rival in rivals)
    click.echo(f"  {'':18}{'CPU ms':>9}  {'Checker PR':22}{headings}".rstrip())
    for entry in entries:
        leads = "".join(f"{_lead_text(entry, rival):38}" for rival in rivals)
        rating = "{:.2f} ({:.2f} to {:.2f})".format(*entry.rating)
        click.echo(f"  {entry.program:9}{entry.setting:9}{1000 * entry.cpu_seconds:9.2f}  {rating:22}{leads}".rstrip())
    for entry in entries:
        for band in calibration(entry):
            click.echo(
                f"{entry.setting}, confidence from {band.least:.0%} (mean {band.confidence:.0%}): "
                f"{band.answers:,} answers, {band.best:.0%} best by the labels, "
                f"{band.clearly_wrong} losing over {CLEAR_LOSS}"
            )


def _entry_object(entry: "RatedSetting", rivals: list["RatedSetting"]) -> dict[str, object]:
    leads = {f"{rival.program} {rival.setting}": entry.lead_over(rival) for rival in rivals}
    return {
        "program": entry.program,
        "setting": entry.setting,
        "cpu_seconds": entry.cpu_seconds,
        "pr": entry.rating.value,
        "interval": entry.rating.interval(),
        "leads": {
            name: {"pr": lead.value, "interval": lead.interval(), "disputes": n} for name, (lead, n) in leads.items()
        },
    }


def _lead_text(entry: "RatedSetting", rival: "RatedSetting") -> str:
    lead, disputes = entry.lead_over(rival)
    return "" if entry is rival else "{:+.2f} ({:+.2f} to {:+.2f}), {} differ".format(*lead, disputes)


@click.command()
@click.argument("ratings", nargs=-1, type=click.FloatRange(BEST_SKILL, WORST_SKILL), metavar="[PR]...")
@click.option("--games", type=click.IntRange(2, 10**5), default=100, help="For each skill.")
@click.option("--seed", type=options.SEED, default=1)
@options.effort_options()
@options.workers_option
@options.weights_option
@options.json_option
def skills(
    ratings: tuple[float, ...],
    games: int,
    seed: int,
    effort: Effort,
    workers: int | None,
    weights: Path | None,
    as_json: bool,
) -> None:
    """Let each skill play itself, and give the PR that analysis finds."""
    from barpoint.bench.measures.skills import rating_of_skill
    from barpoint.engine.engine import Engine
    from barpoint.engine.workers.pool import open_pool

    engine, wanted, found = Engine(weights), dict.fromkeys(ratings or (2, 5, 10, 20, 30)), {}
    with open_pool(workers, resident=engine.weights) as pool, options.progress_bar(len(wanted), "skills") as bar:
        for skill in wanted:
            found[skill] = rating_of_skill(engine, skill, games, effort, seed, pool)
            bar.update()
    if as_json:
        rows = [{"skill": skill, "pr": pr.value, "interval": pr.interval()} for skill, pr in found.items()]
        click.echo(
            json.dumps(
                {**effort_fields(effort), "games": games, "seed": seed, "skills": rows, "versions": versions(None)}
            )
        )
        return
    click.echo(f"{games:,} games each, analysed at {effort.name} (95% intervals)")
    for skill, pr in found.items():
        click.echo(f"  Skill {skill:<4g} PR {pr.value:5.1f}  ({pr.low:.1f} to {pr.high:.1f})")
