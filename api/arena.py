"""Automated matches, from Python."""

import warnings
from contextlib import ExitStack
from numbers import Real
from pathlib import Path
from typing import Any

from barpoint.bench.arena.defaults import USUAL_LEVEL, USUAL_MARGIN, USUAL_TIMEOUT, usual_games
from barpoint.bench.arena.rounds import Round
from barpoint.bench.arena.saving import SavedContests
from barpoint.bench.arena.settings import MatchSettings
from barpoint.bench.arena.starts import check_starts, read_starts
from barpoint.bench.players.seats import read_spec
from barpoint.data import FARTHEST_AWAY
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError

from .checks import flag, of_kind, whole_number


def settings_from(
    games: object, cube: object, length: object, start: object, seed: object, sprt: object, margin: object
) -> MatchSettings:
    """The players are seated apart from these."""
    points, is_test = whole_number(length, "length", 0, FARTHEST_AWAY), flag(sprt, "sprt")
    if margin is not None and not is_test:
        raise InputError("a margin is for sprt")
    margin = USUAL_MARGIN if margin is None else margin
    if isinstance(margin, bool) or not isinstance(margin, Real) or not 0.0001 <= float(margin) <= 1:
        raise InputError(f"a margin is from 0.0001 to 1, not {margin!r:.60}")
    return MatchSettings(
        games=usual_games(is_test) if games is None else whole_number(games, "games", 1, 10**6),
        seed=whole_number(seed, "a seed", 0),
        cube=flag(cube, "cube") or points > 0,
        length=points,
        starts=() if start is None else read_starts(of_kind(start, str, "a start"), _warn),
        sprt=is_test,
        margin=float(margin),
        luck=True,
        timeout=USUAL_TIMEOUT,
        level=USUAL_LEVEL,
        player="shipped",
        opponents=("gnubg",),
        weights=None,
        effort=None,
        opponent_effort=None,
    )


def play_against(
    engine: Engine, effort: Effort, opponent: Engine | str, settings: MatchSettings, save: Path | None
) -> dict[str, Any]:
    check_starts(settings, saving=bool(save))
    if saved := save and SavedContests(save, settings, force=False):
        try:
            saved.check([])
        except InputError as error:
            raise InputError(str(error).partition(", or give --force")[0]) from None
    with ExitStack() as stack:
        seating = settings.seating(stack, engine.threads)
        if isinstance(opponent, Engine):
            other = seating.seat_engine(opponent, "opponent", effort)
        else:
            spec = read_spec(opponent, settings.level)
            other = seating.seat(spec, effort if spec.is_barpoint else None, settings.seed)
        played = Round(
            settings, [seating.seat_engine(engine, "engine", effort)], other, engine.threads, keep_actions=bool(save)
        )
        [match] = played.matches
        try:
            played.play()
        finally:
            if saved:
                saved.save(match.contests, match.names)
    return match.figures()


def _warn(*messages: str) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=2)
