"""`barpoint train` and `barpoint build-tables`."""

import io
import sys
from pathlib import Path

import click
from tqdm import tqdm

from barpoint.data import WEIGHTS
from barpoint.engine.workers.pool import open_pool
from barpoint.protocol.saving import Output, begins_with

from . import options

_CHECKPOINT_LINE = "saved at game {run_games:,} of {goal:,}: equity error {equity_error:.4f}, rate {learning_rate:.2g}"


@click.command()
@click.argument("recipe", default="strong")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="The run's folder.  [default: runs/RECIPE]"
)
@click.option("--from", "start_from", metavar="shipped|FILE", help="Start a new run from these weights.")
@click.option(
    "--teacher", metavar="shipped|FILE", help="The weights that a recipe such as gated or student learns from."
)
@click.option("--games", type=options.COUNT, help="End the run after this many games, not the recipe's number.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="Change a setting of the recipe.")
@options.workers_option
@options.cluster_option
@click.option("--device", default="cpu", help="For the learner: cpu; or, untested, cuda, cuda:N, mps or auto.")
@click.option("--seed", type=options.SEED, default=0)
@click.option("--checkpoint-seconds", type=click.FloatRange(0), default=60.0, help="How often to save.")
@click.option("--force", is_flag=True, help="Resume a run with another recipe, keeping a copy of its checkpoint.")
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
    force: bool,
) -> None:
    """Train a network by self-play.

    RECIPE is gated, small, strong, polish, race, cube, race-cube, baseline, teacher, student or a TOML file. Run
    the same command again to resume.
    """
    from barpoint.training.devices import choose_device
    from barpoint.training.recipe import load_recipe
    from barpoint.training.run_folder import CHECKPOINT, RunFolder
    from barpoint.training.trainer import Trainer

    chosen = load_recipe(recipe, settings + ((f"games={games}",) if games else ()))
    folder = out or Path("runs", Path(recipe).stem)
    device = choose_device(device)
    first, imitated = (
        options.load_engine(_weights_path(name)).weights if name else None for name in (start_from, teacher)
    )
    trainer = Trainer(chosen, RunFolder(folder), first, imitated, seed, device, force)
    progress = trainer.progress

    def note(text: str) -> None:
        tqdm.write(text, file=sys.stderr)

    def report(metrics: dict[str, float]) -> None:
        note(_CHECKPOINT_LINE.format(**metrics, goal=chosen.games))

    interrupted = False
    with open_pool(workers, cluster) as pool, options.progress_bar(chosen.games, "games", progress.run_games) as bar:
        try:
            trainer.run(pool, note, lambda now: bar.update(now.run_games - bar.n), report, checkpoint_seconds)
        except KeyboardInterrupt:
            interrupted = True
    click.echo(f"{folder / CHECKPOINT}: {progress.games:,} games, {progress.cpu_seconds / 3600:.2f} CPU hours in all")
    sys.exit(options.INTERRUPTED if interrupted else 0)


def _weights_path(name: str) -> Path:
    return WEIGHTS if name == "shipped" else Path(name)


@click.command("build-tables", hidden=True)
@click.argument("path", type=options.ANY_PATH)
@options.force_option
def build_tables(path: Path, force: bool) -> None:
    """Build the bear-off tables that ship as data/bearoff.npz."""
    from barpoint.training.bearoff_tables import write_tables

    output = Output(path, begins_with(rb"PK.{28}format_version\.npy"), force).check()
    write_tables(tables := io.BytesIO())
    output.write(tables.getvalue())
