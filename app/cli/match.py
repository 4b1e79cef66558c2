"""`barpoint match`."""

import json
import secrets
import sys
from pathlib import Path
from typing import Any

import click

from barpoint.bench.players.levels import LEVELS
from barpoint.data import WEIGHTS
from barpoint.engine.cube.match_equity import FARTHEST_AWAY
from barpoint.engine.effort import MAX_PLIES, at_plies
from barpoint.engine.errors import BarpointError
from barpoint.engine.workers.pool import available_cores

from . import options
from .console import Console


def level_name(text: str) -> str:
    spellings = {name.replace("-", ""): name for name in LEVELS} | {"casual": "casual-play"}
    if name := spellings.get("".join(filter(str.isalpha, text.lower()))):
        return name
    raise click.BadParameter(f"gnubg's levels are {', '.join(LEVELS)}")


@click.command()
@click.option("--games", type=click.IntRange(1, 10**6), default=500, help="Games to play; with --length, matches.")
@click.option("--level", type=level_name, default="intermediate", metavar="NAME", help=f"One of {', '.join(LEVELS)}.")
@click.option("--opponent", default="gnubg", metavar="gnubg|random|FILE", help="FILE is a weights file.")
@options.effort_options(skill=True)
@click.option("--opponent-plies", type=click.IntRange(0, MAX_PLIES), help="For a weights file.  [default: as --plies]")
@click.option("--cube", is_flag=True, help="Use the doubling cube, with no Jacoby rule and no beavers.")
@click.option("--length", type=click.IntRange(1, FARTHEST_AWAY), help="Play matches of this length, with the cube.")
@click.option("--seed", type=options.SEED, help="For the dice.  [default: a new one]")
@click.option("--luck/--no-luck", default=True, help="Add the luck-adjusted estimate.")
@click.option("--save", type=options.ANY_PATH, help="Write the games to this .mat file; matches get one each.")
@options.force_option
@click.option("--timeout", type=click.FloatRange(0.1, 10**6), default=120.0, help="Seconds until gnubg counts as hung.")
@options.threads_option
@options.weights_option
@options.json_option
def match(save: Path | None, force: bool, as_json: bool, **given: Any) -> None:
    """Play games against gnubg, another weights file or random play."""
    from barpoint.bench.arena.automated_match import AutomatedMatch, MatchSettings
    from barpoint.bench.arena.saving import SavedContests

    settings = MatchSettings(**_with_defaults(given))
    saved = SavedContests(save, settings.games, settings.length, force) if save else None
    if saved:
        with options.refusals_as_usage():
            saved.check([Path(settings.opponent), settings.weights or WEIGHTS])
    run = AutomatedMatch(settings)
    stopped: BaseException | None = None
    try:
        with options.progress_bar(settings.games, "matches" if settings.length else "games") as bar:
            run.play(bar.update)
    except (KeyboardInterrupt, BarpointError) as reason:
        if isinstance(reason, BarpointError) and not run.contests:
            raise
        stopped = reason

    console = Console(has_files_to_write=bool(saved))
    if as_json:
        lines = [json.dumps(run.to_json())]
    else:
        kind = "cubeful money play" if settings.cube else "cubeless"
        kind = f"{settings.length}-point matches" if settings.length else kind
        lines = [f"barpoint at {settings.effort.name} against {run.opponent_name}, {kind}, seed {settings.seed}"]
        lines.append(run.results().to_text())
        if stopped:
            lines.append("Stopped early. These are the games that had ended, so short ones are over-represented.")
    console.print("\n".join([*lines, ""]))
    if saved:
        saved.save(run.contests, ("barpoint", run.opponent_name))
    console.raise_any_failure()
    if stopped:
        raise stopped
    sys.exit(1 if run.abandoned else 0)


def _with_defaults(given: dict[str, Any]) -> dict[str, Any]:
    """Fills in the options whose defaults depend on others."""
    defaults = {
        "seed": secrets.randbelow(10**9),
        "length": 0,
        "threads": available_cores(),
    }
    settings = given | {name: value for name, value in defaults.items() if given[name] is None}
    fixed_plies = {"gnubg": LEVELS[given["level"]].plies, "random": 0}
    if given["opponent"] in fixed_plies:
        if given["opponent_plies"] is not None:
            raise click.UsageError("--opponent-plies is for a weights file; gnubg's depth comes from --level")
        settings["opponent_plies"] = fixed_plies[given["opponent"]]
    plies = settings.pop("opponent_plies")
    settings["opponent_effort"] = given["effort"] if plies is None else at_plies(plies)
    return settings | {"cube": given["cube"] or bool(given["length"])}
