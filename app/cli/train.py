"""`barpoint train` and `barpoint build-tables`."""

import sys
from pathlib import Path

import click
from tqdm import tqdm

from barpoint.data import WEIGHTS
from barpoint.engine.workers.pool import open_pool

from . import options

_CHECKPOINT_LINE = "saved at game {run_games:,} of {goal:,}: equity error {equity_error:.4f}, rate {learning_rate:.2g}"


@click.command()
@click.argument("recipe", default="strong")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="The run's folder.  [default: runs/RECIPE]"
)
@click.option("--from", "start_from", metavar="shipped|FILE", help="Start a new run from these weights.")
@click.option("--teacher", metavar="shipped|FILE", help="The weights that a recipe such as student imitates.")
@click.option("--games", type=options.COUNT, help="End the run after this many games, not the recipe's number.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="Change a setting of the recipe.")
@options.workers_option
@options.cluster_option
@click.option("--device", default="auto", help="cpu, cuda, cuda:N or mps; auto takes a CUDA GPU if there is one.")
@click.option("--seed", type=options.SEED, default=0)
@click.option("--checkpoint-seconds", type=click.FloatRange(0), default=60.0, help="How often to save.")
def train(
    recipe: str,
    out: Path | None,
    start_from: str | None,
    teacher: str | None,
    games: int | None,
    settings: tuple[str, ...],
    workers: int | None,
    cluster: str | None,
    device: str,
    seed: int,
    checkpoint_seconds: float,
) -> None:
    """Train a network by self-play. RECIPE is strong, polish, baseline, teacher, student or a TOML file.

    Run the same command again to resume.
    """
    from barpoint.training.devices import choose_device
    from barpoint.training.recipe import load_recipe
    from barpoint.training.trainer import CHECKPOINT, Trainer

    chosen = load_recipe(recipe, settings + ((f"games={games}",) if games else ()))
    folder = out or Path("runs", Path(recipe).stem)
    device = choose_device(device)
    if device != "cpu":
        # One process keeps a GPU busy; more only take turns on it.
        workers = workers or 1
    trainer = Trainer(chosen, folder, _weights_path(start_from), _weights_path(teacher), seed, device)
    progress = trainer.progress
    if trainer.resumed:
        click.echo(f"Resuming {folder} at game {progress.run_games:,} of {chosen.games:,}", err=True)

    def report(metrics: dict[str, float]) -> None:
        tqdm.write(_CHECKPOINT_LINE.format(**metrics, goal=chosen.games), file=sys.stderr)

    interrupted = False
    with open_pool(workers, cluster) as pool, options.progress_bar(chosen.games, "games", progress.run_games) as bar:
        try:
            trainer.run(pool, lambda now: bar.update(now.run_games - bar.n), report, checkpoint_seconds)
        except KeyboardInterrupt:
            interrupted = True
    click.echo(f"{folder / CHECKPOINT}: {progress.games:,} games, {progress.cpu_seconds / 3600:.2f} CPU hours in all")
    sys.exit(options.INTERRUPTED if interrupted else 0)


def _weights_path(name: str | None) -> Path | None:
    return WEIGHTS if name == "shipped" else Path(name) if name else None


@click.command("build-tables", hidden=True)
@click.argument("path", type=options.OutputFile())
def build_tables(path: Path) -> None:
    """Build the bear-off tables that ship as data/bearoff.npz."""
    from barpoint.training.bearoff_tables import write_tables

    write_tables(path)
