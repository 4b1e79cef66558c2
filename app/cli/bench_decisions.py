"""`barpoint bench decisions`."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path

import click

from barpoint.bench.players.levels import Level
from barpoint.bench.versions import versions
from barpoint.data import WEIGHTS
from barpoint.engine.effort import Effort
from barpoint.engine.workers.cores import available_cores
from barpoint.protocol.efforts import DEFAULT_EFFORT, effort_fields

from . import options

_ENGINES = {"barpoint": ["shipped"], "gnubg": ["gnubg"], "both": ["shipped", "gnubg"]}


@click.command()
@click.argument("file", type=options.EXISTING_FILE)
@options.effort_options(skill=True, default=None)
@click.option("--engine", type=click.Choice(list(_ENGINES)), help="Whom to rate.  [default: barpoint]")
@click.option("--player", "players", multiple=True, metavar="SPEC", help="Any player of `match`; may be repeated.")
@click.option("--timeout", type=click.FloatRange(0.1, 10**6), default=120.0, help="Seconds allowed for an answer.")
@options.cubeless_option
@options.threads_option
@options.weights_option
@options.json_option
def decisions(
    file: Path,
    effort: Effort | None,
    engine: str | None,
    players: tuple[str, ...],
    timeout: float,
    cubeless: bool,
    threads: int | None,
    weights: Path | None,
    as_json: bool,
) -> None:
    """Give checker and cube PR on a file of labelled decisions, such as benchmarks/decisions.jsonl."""
    from barpoint.bench.measures.decisions import losses, ratings, read_decisions
    from barpoint.bench.players.examined import Examined
    from barpoint.bench.players.seats import Seating, read_spec

    usual = effort or DEFAULT_EFFORT
    labelled = [decision for decision in read_decisions(file) if decision.position.dice or not cubeless]
    texts = [*_ENGINES.get(engine or "", []), *players] or ["shipped"]
    with options.refusals_as_usage():
        specs = [read_spec(text, "expert", weights or WEIGHTS) for text in texts]
    lost: dict[str, list[float]] = {}
    titles, failures, gnubg = {}, {}, None
    with options.progress_bar(len(labelled) * len(specs), "decisions") as bar:
        for number, (text, spec) in enumerate(zip(texts, specs, strict=True), 1):
            with ExitStack() as stack:
                table = Seating(stack, not cubeless, threads or available_cores(), timeout, len(labelled) + 1)
                seated = table.seat_gnubg(Level(usual.plies), "gnubg") if text == "gnubg" else table.seat(spec, effort)
                name = "barpoint" if text == "shipped" else seated.name
                if name in (*lost, "difference", "failures", "versions"):
                    name += f" ({number})"
                examined = Examined(seated.player)
                lost[name], failures[name] = losses(examined, labelled, bar.update), examined.faults
            depth = f"{usual.plies}-ply" if text == "gnubg" else seated.effort and seated.effort.name
            titles[name] = f"{name} at {depth}" if depth else name
            gnubg = seated.pool.version if seated.pool else gnubg
    if len(specs) == 2:
        lost["difference"] = [first - second for first, second in zip(*lost.values(), strict=True)]

    rated = {name: ratings(labelled, each) for name, each in lost.items()}
    if as_json:
        figures = {
            name: {kind: {"pr": pr.value, "interval": pr.interval(), "decisions": n} for kind, (pr, n) in kinds.items()}
            for name, kinds in rated.items()
        }
        notes = {"failures": failures, "versions": versions(gnubg)}
        click.echo(json.dumps({**effort_fields(usual), "cubeless": cubeless, **figures, **notes}))
    for name, kinds in () if as_json else rated.items():
        click.echo(f"{titles.get(name, name)}{', cubeless' if cubeless else ''} (95% intervals)")
        for kind, (pr, count) in kinds.items():
            label = kind.replace("checker_", "  ") if "_" in kind else f"{kind.capitalize()} PR"
            click.echo(f"  {label:11}{pr.value:6.2f}  ({pr.low:.2f} to {pr.high:.2f})  {count:,} decisions")
        if faults := [f"{fault} {count:,}" for fault, count in failures.get(name, {}).items() if count]:
            click.echo(f"  Failures, each rated as the worst choice: {', '.join(faults)}")
    sys.exit(1 if any(count for faults in failures.values() for count in faults.values()) else 0)
