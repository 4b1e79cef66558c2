"""`barpoint match`."""

import json
import platform
import secrets
import sys
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from barpoint.bench.levels import LEVELS
from barpoint.engine.errors import BarpointError
from barpoint.engine.game import Match
from barpoint.engine.hints import MAX_PLIES
from barpoint.engine.match_equity import FARTHEST_AWAY
from barpoint.protocol.mat_writer import write_mat
from barpoint.workers.pool import available_cores

from . import options

if TYPE_CHECKING:
    from barpoint.bench.gnubg import GnubgPool
    from barpoint.bench.runner import Contest

# Games in lockstep, by the deeper player's plies. Fewer finish sooner, which an interrupted run is glad of.
_AT_ONCE = (256, 128, 16, 4)
_MOST_ABANDONED = 10


def level_name(text: str) -> str:
    spellings = {name.replace("-", ""): name for name in LEVELS} | {"casual": "casual-play"}
    if name := spellings.get("".join(filter(str.isalpha, text.lower()))):
        return name
    raise click.BadParameter(f"gnubg's levels are {', '.join(LEVELS)}")


def versions(pool: "GnubgPool | None") -> dict[str, str]:
    found = {name: version(name) for name in ("barpoint", "numpy", "torch")} | ({"gnubg": pool.version} if pool else {})
    return found | {"python": platform.python_version(), "machine": platform.machine()}


@click.command()
@click.option("--games", type=click.IntRange(1, 10**6), default=500, help="Games to play; with --length, matches.")
@click.option("--level", type=level_name, default="intermediate", metavar="NAME", help=f"One of {', '.join(LEVELS)}.")
@click.option("--opponent", default="gnubg", metavar="gnubg|random|FILE", help="FILE is a weights file.")
@options.plies_option(2)
@click.option("--opponent-plies", type=click.IntRange(0, MAX_PLIES), help="For a weights file.  [default: as --plies]")
@click.option("--cube", is_flag=True, help="Use the doubling cube, with no Jacoby rule and no beavers.")
@click.option("--length", type=click.IntRange(1, FARTHEST_AWAY), help="Play matches of this length, with the cube.")
@click.option("--seed", type=options.SEED, help="For the dice.  [default: a new one]")
@click.option("--luck/--no-luck", default=True, help="Add the luck-adjusted estimate.")
@click.option("--save", type=options.OutputFile(), help="Write the games to this .mat file; matches get one each.")
@click.option("--timeout", type=click.FloatRange(0.1, 10**6), default=120.0, help="Seconds until gnubg counts as hung.")
@options.threads_option
@options.weights_option
@options.json_option
def match(**given: Any) -> None:
    """Play games against gnubg, another weights file or random play."""
    from barpoint.bench.gnubg import GnubgPool
    from barpoint.bench.players import EnginePlayer, GnubgPlayer, Player, RandomPlayer
    from barpoint.bench.results import summarise
    from barpoint.bench.runner import Conditions, Runner

    seed = secrets.randbelow(10**9) if given["seed"] is None else given["seed"]
    length, plies, opponent_name = given["length"] or 0, given["plies"], given["opponent"]
    conditions = Conditions(given["games"], seed, given["cube"] or length > 0, length)
    engine = options.load_engine(given["weights"], given["threads"])
    settings = {"games": conditions.contests, "seed": seed, "cube": conditions.cubeful, "length": length}
    settings |= {"plies": plies, "weights": str(given["weights"] or "shipped"), "opponent": opponent_name}

    contests: list[Contest] = []
    stopped: BaseException | None = None
    with ExitStack() as stack:
        pool, opponent_plies = None, plies if given["opponent_plies"] is None else given["opponent_plies"]
        opponent: Player
        if opponent_name == "gnubg":
            level = LEVELS[given["level"]]
            size = min(conditions.contests, available_cores() + 1 if level.plies else 16)
            pool = stack.enter_context(GnubgPool(size, level.commands(conditions.cubeful), given["timeout"]))
            opponent, opponent_plies, opponent_name = GnubgPlayer(pool), level.plies, f"gnubg {given['level']}"
            settings |= {"level": given["level"], "noise": level.noise, "deterministic_noise": False}
        elif opponent_name == "random":
            opponent, opponent_plies = RandomPlayer(seed), 0
        else:
            rival = options.load_engine(Path(opponent_name), given["threads"])
            opponent = EnginePlayer(rival, opponent_plies, not conditions.cubeful)
        settings["opponent_plies"] = opponent_plies
        players = EnginePlayer(engine, plies, not conditions.cubeful), opponent
        runner = Runner(players, conditions, engine if given["luck"] else None)
        bar = stack.enter_context(options.progress_bar(conditions.contests, "matches" if length else "games"))
        try:
            for contest in runner.play(_AT_ONCE[max(plies, opponent_plies)]):
                contests.append(contest)
                bar.update()
                if contest.failure and sum(bool(each.failure) for each in contests) >= _MOST_ABANDONED:
                    raise BarpointError(f"stopped after {_MOST_ABANDONED} abandoned games")
        except (KeyboardInterrupt, BarpointError) as reason:
            stopped = reason

    results = summarise(contests, given["luck"])
    if given["save"]:
        _save(contests, given["save"], ("barpoint", Path(opponent_name).stem))
    if given["as_json"]:
        run = {"interrupted": stopped is not None, "gnubg_restarts": pool.restarts if pool else 0}
        click.echo(json.dumps(results.to_json() | run | {"settings": settings, "versions": versions(pool)}))
    else:
        kind = f"{length}-point matches" if length else "cubeful money play" if conditions.cubeful else "cubeless"
        click.echo(f"barpoint at {plies}-ply against {opponent_name}, {kind}, seed {seed}\n{results.to_text()}")
        if stopped:
            click.echo("Stopped early. These are the games that had ended, so short ones are over-represented.")
    if stopped:
        raise stopped
    sys.exit(1 if results.abandoned else 0)


def _save(contests: "list[Contest]", path: Path, names: tuple[str, str]) -> None:
    """A .mat file holds one money session or one match."""
    played = sorted((contest for contest in contests if not contest.failure), key=lambda contest: contest.number)
    if not played:
        return
    length = played[0].game.start.match_length
    groups = [[contest] for contest in played] if length else [played]
    for number, group in enumerate(groups, 1):
        record = Match(names, length, [game for contest in group for game in contest.games])
        text = write_mat(record, [contest.seat for contest in group for _ in contest.games])
        name = path.stem if len(groups) == 1 else f"{path.stem}-{number:0{len(str(len(groups)))}}"
        path.with_stem(name).write_text(text, encoding="utf-8")
