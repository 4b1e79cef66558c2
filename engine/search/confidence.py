"""How likely a choice is to be right, and what it might lose, given draws of its alternatives' true equities."""

from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.cube.action import after_double, given_up
from barpoint.engine.cube.stakes import Stake, equity_of, payoffs
from barpoint.engine.rules.position import Act, Position

# A choice that is no further than this behind counts as the best too.
_AS_GOOD = 0.0005


class Odds(NamedTuple):
    confidence: float  # that the first choice is the best
    gains: Floats  # by alternative: what knowing its true equity is expected to gain


class CubeRules(NamedTuple):
    """What holds of a cube decision whatever the estimates say."""

    no_double_ceiling: float
    doubles_freely: bool
    may_beaver: bool

    @classmethod
    def of(cls, position: Position, stake: Stake, chances: Floats) -> "CubeRules":
        """Not doubling cannot beat a sure win with the usual share of gammons."""
        sure_win = np.average(payoffs(stake)[:3], weights=chances[:3].clip(min=0) + np.array([1e-9, 0, 0]))
        return cls(equity_of(stake, float(sure_win)), stake.doubles_freely, position.may_beaver)

    def losses(self, equities: Floats) -> dict[Act, Floats]:
        """What each act loses, for rows of no double and double/take. The bolder acts come first."""
        no_double, take = np.minimum(equities[:, 0], self.no_double_ceiling), equities[:, 1]
        if self.doubles_freely:
            no_double = np.minimum(no_double, take)
        doubled = after_double(take, beavers=self.may_beaver)
        best = np.maximum(doubled, no_double)
        answers = {
            act: equity - doubled for act, equity in given_up(take).items() if self.may_beaver or act != Act.BEAVER
        }
        return {Act.DOUBLE: best - doubled, Act.ROLL: best - no_double} | answers


def odds_of_play(chosen: int, truths: Floats) -> Odds:
    leads = (truths - truths[:, [chosen]]).clip(min=0)
    return Odds(float((leads.max(axis=1) <= _AS_GOOD).mean()), leads.mean(axis=0))


def odds_of_cube(is_doubled: bool, rules: CubeRules, equities: Floats, truths: Floats) -> Odds:
    """The odds for the acts that the `equities` call for."""
    guessed, losses = rules.losses(equities[None]), rules.losses(truths)
    doubling = [Act.DOUBLE, Act.ROLL]
    action = min(doubling, key=lambda act: guessed[act][0])
    answer = min((act for act in guessed if act not in doubling), key=lambda act: guessed[act][0])
    # The answer to a double is part of the hint, but only a double that is right makes it matter.
    regret = losses[answer] if is_doubled else losses[action] + losses[answer] * (losses[Act.DOUBLE] == 0)
    decided = losses[answer if is_doubled else action]
    return Odds(float((decided <= _AS_GOOD).mean()), np.full(2, regret.mean()))
