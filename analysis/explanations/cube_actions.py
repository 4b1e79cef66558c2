"""Explains a double, or the answer to one."""

from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.cube.action import SAME, CubeAction
from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint, cube_action
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.dice import ROLL_COUNT, ROLL_DICE
from barpoint.engine.rules.position import Position
from barpoint.protocol.output.hint_text import cube_answer

from .cube_case import CubeCase
from .cube_points import CubePoints, cube_points
from .cube_text import cube_paragraphs
from .explanation import PLIES, ExplainedRoll, Explanation
from .market import later_doubles
from .outcome import after_take, plays_of
from .threats import Market, main_threat


class _Choice(NamedTuple):
    """For the doubler."""

    equity: float  # in the hint
    by_roll: Floats
    plays: list[Action]  # empty if the game is over


def explain_cube_action(engine: Engine, hint: Hint, cube: CubeAction) -> Explanation:
    position = replace(hint.position, doubled=False, beavers_made=0)
    stake = stake_of(position)
    [(waiting, taken)] = engine.next_rolls([replace(position, doubled=True)], PLIES)
    assert taken
    # The rules may hold the equity of no double below the mean of its rolls.
    excess = waiting.mean - cube_action(stake, waiting.mean, taken.mean).no_double
    plays_after_take = plays_of(after_take(position), taken)
    choices = {
        "no double": _Choice(cube.no_double, waiting.equities - excess, plays_of(position, waiting)),
        "take": _Choice(cube.double_take, taken.equities, plays_after_take),
        "beaver": _Choice(2 * cube.double_take, 2 * taken.equities, plays_after_take),
        "pass": _Choice(cube.double_pass, np.full(ROLL_COUNT, cube.double_pass), []),
    }
    choices["double"] = choices[cube_answer(cube)]
    if hint.position.doubled:
        names, sign = (cube_answer(cube), "pass" if cube_answer(cube) == "take" else "take"), -1
    else:
        names, sign = ("double", "no double") if cube.double else ("no double", "double"), 1
    best, other = (choices[name] for name in names)
    loss, differences = max(sign * (best.equity - other.equity), 0.0), sign * (best.by_roll - other.by_roll)

    later, points = later_doubles(engine, position, waiting), cube_points(stake, hint.probabilities, cube)
    rolls = tuple(
        ExplainedRoll(
            dice,
            float(differences[roll]),
            (best.plays[roll] if best.plays else None, other.plays[roll] if other.plays else None),
            tuple(compress(ROLL_DICE, later[roll] > cube.double_pass + SAME)),
        )
        for roll, dice in enumerate(ROLL_DICE)
    )
    threat, for_money = main_threat(position.points, taken), _for_money(engine, position)
    paragraphs = cube_paragraphs(CubeCase(hint, cube, points, Market.of(later), threat, for_money), loss)
    return Explanation(paragraphs, *names, loss, rolls, points=points)


def _for_money(engine: Engine, position: Position) -> tuple[CubeAction, CubePoints] | None:
    if not position.match_length:
        return None
    money = replace(position, match_length=0, score=(0, 0), jacoby=False, beavers=False)
    hint = engine.hint(money, plies=PLIES)
    return (hint.cube, cube_points(stake_of(money), hint.probabilities, hint.cube)) if hint.cube else None
