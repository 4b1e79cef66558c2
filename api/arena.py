"""Automated matches, from Python."""

import warnings
from contextlib import ExitStack
from typing import Any

from barpoint.bench.arena.results import summarise
from barpoint.bench.arena.runner import Conditions, Runner
from barpoint.bench.arena.starts import read_starts
from barpoint.bench.players.players import EnginePlayer
from barpoint.bench.players.seats import Seating, read_spec
from barpoint.data import FARTHEST_AWAY
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.protocol.ids.pasted import read_position

from .checks import flag, of_kind, whole_number

_SECONDS_FOR_AN_ANSWER = 120


def conditions_from(games: object, cube: object, length: object, start: object, seed: object) -> Conditions:
    points = whole_number(length, "length", 0, FARTHEST_AWAY)
    ids = () if start is None else read_starts(of_kind(start, str, "a start"), _warn)
    conditions = Conditions(
        whole_number(games, "games", 1, 10**6),
        whole_number(seed, "a seed", 0),
        flag(cube, "cube") or points > 0,
        points,
        [read_position(each) for each in ids],
    )
    if ids and conditions.contests % 2:
        raise InputError("with a start, games must be even, so that each player has each side equally often")
    if points and {each.match_length for each in conditions.starts} - {0, points}:
        raise InputError(f"a starting position is from a match of another length than {points}")
    return conditions


def play_against(engine: Engine, effort: Effort, opponent: str, conditions: Conditions) -> dict[str, Any]:
    spec = read_spec(opponent, "intermediate")
    # Luck averages zero whoever measures it, and the better the network, the more of the variance it takes away.
    luck_judge = Engine(None, engine.threads) if engine.is_supplied else engine
    with ExitStack() as stack:
        seating = Seating(stack, conditions.cubeful, engine.threads, _SECONDS_FOR_AN_ANSWER, conditions.contests)
        other = seating.seat(spec, effort if spec.kind == "weights" else None, conditions.seed)
        players = EnginePlayer(engine, effort, not conditions.cubeful), other.player
        contests = list(Runner(players, conditions, luck_judge).play())
    names = "engine", other.name
    return summarise(contests, True, names, conditions.length > 0, whole_pairs=bool(conditions.starts)).to_json()


def _warn(*messages: str) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=2)
