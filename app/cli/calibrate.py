"""`barpoint calibrate`."""

from dataclasses import asdict, replace
from pathlib import Path

import click

from barpoint.engine.workers.pool import open_pool
from barpoint.protocol.saving import Output

from . import options


@click.command()
@click.argument("out", type=options.ANY_PATH)
@click.option("--choices", type=click.IntRange(4, 10**5), default=600, help="Close plays and cube actions to fit to.")
@click.option("--trials", type=click.IntRange(12, 10**5), default=648, help="In each full rollout.")
@click.option("--seed", type=options.SEED, default=0)
@options.weights_option
@options.workers_option
@options.cluster_option
@options.force_option
def calibrate(
    out: Path,
    choices: int,
    trials: int,
    seed: int,
    weights: Path | None,
    workers: int | None,
    cluster: str | None,
    force: bool,
) -> None:
    """Fit the error model, which confidence comes from, and write the weights with it to OUT."""
    from barpoint.training.calibration import Evidence, fit_error_model, gather_evidence

    output = Output(out, force=force).check([weights] if weights else [])
    loaded = options.load_engine(weights).weights
    evidence: list[Evidence] = []
    with open_pool(workers, cluster, loaded) as pool, options.progress_bar(choices, "choices") as bar:
        for part in gather_evidence(loaded, choices, trials, seed, pool):
            evidence += part
            bar.update(len(part))
    model = fit_error_model(evidence)
    output.write(replace(loaded, error_model=model).encode())
    click.echo("\n".join(f"{name:20}{number:.4g}" for name, number in asdict(model).items()))
