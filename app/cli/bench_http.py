"""`barpoint bench http`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from barpoint.bench.versions import versions
from barpoint.engine.effort import Effort
from barpoint.engine.workers.cores import available_cores
from barpoint.protocol.ids.gnubg_ids import gnubg_id

from . import options


@click.command()
@click.option("--clients", type=click.IntRange(1, 1000), default=64, help="Each sends one request at a time.")
@click.option("--positions", type=click.IntRange(1, 10**5), default=1000, help="In each round.")
@click.option("--rounds", type=click.IntRange(2, 1000), default=8)
@options.effort_options()
@options.threads_option
@options.weights_option
@options.json_option
def http(
    clients: int, positions: int, rounds: int, effort: Effort, threads: int | None, weights: Path | None, as_json: bool
) -> None:
    """Compare the throughput of `barpoint serve` with the pipe's, and watch its memory."""
    from barpoint.bench.measures.serving import measure_serving
    from barpoint.bench.speed.samples import sample_positions
    from barpoint.bench.statistics import mean_estimate

    ids = list(map(gnubg_id, sample_positions(options.load_engine(weights), positions)))
    threads = threads or available_cores()
    passed_on = ["--effort", effort.name, "--threads", str(threads), *(["--weights", str(weights)] if weights else [])]
    measured = list(measure_serving(ids, clients, rounds, passed_on))
    share = mean_estimate([each.http / each.pipe for each in measured], range(rounds))
    if as_json:
        settings = {"clients": clients, "positions": len(ids), "effort": effort.name, "threads": threads}
        figures = {"share": share.value, "interval": share.interval(), "rounds": list(map(asdict, measured))}
        click.echo(json.dumps(figures | settings | {"versions": versions(None)}))
        return
    click.echo(f"{clients} clients, {len(ids):,} positions a round at {effort.name}, {threads} threads")
    click.echo("Round   Pipe/s   HTTP/s  Server MB")
    for number, each in enumerate(measured, 1):
        click.echo(f"{number:5} {each.pipe:8,.0f} {each.http:8,.0f} {each.server_megabytes:10,.0f}")
    click.echo(
        f"HTTP has {share.value:.0%} of the pipe's throughput (95% interval {share.low:.0%} to {share.high:.0%})"
    )
