"""gnubg's settings for a search, which its shell and its socket share, in terms of barpoint's engine."""

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from barpoint.engine.cube.stakes import equity_of, payoffs, stake_of
from barpoint.engine.effort import KEEP_ALL, Effort, Filter
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint, Probabilities, RankedPlay
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES
from barpoint.engine.rules.position import Position
from barpoint.protocol.efforts import depth_of, effort_at_depth

SWITCHES = {"on": True, "yes": True, "true": True, "off": False, "no": False, "false": False}

# Of the noise, for each of the five probabilities.
_NOISE_SHARES = (1, 0.25, 0.01, 0.25, 0.01)
# gnubg adds noise at the leaves, so each ply averages it over the rolls.
_NOISE_LEFT_BY_A_PLY = math.hypot(*EXACT_ROLL_CHANCES)


@dataclass(frozen=True)
class MoveFilter:
    always: int  # plays that are searched deeper however bad they look; negative for all
    extra: int = 0
    margin: float = 0.0

    def for_engine(self) -> Filter:
        return KEEP_ALL if self.always < 0 else Filter(self.always + self.extra, self.margin, max(self.always, 1))


@dataclass(frozen=True)
class EvalContext:
    plies: int = 2
    cubeful: bool = True
    prune: bool = True
    noise: float = 0.0
    deterministic: bool = True
    filters: Mapping[tuple[int, int], MoveFilter] = field(default_factory=dict)  # by search depth and stage
    preset: Effort | None = None  # from the command line; it stands in for `plies` until that is set

    @staticmethod
    def asking_for(effort: Effort, cubeful: bool) -> "EvalContext":
        return EvalContext(depth_of(effort), cubeful, preset=effort)

    @property
    def effort(self) -> Effort:
        """Keeps barpoint's own filters unless some have been set for this depth."""
        effort = self.preset or effort_at_depth(self.plies)
        if not effort.is_plain:
            return effort
        filters = list(effort.filters)
        if first := self.filters.get((self.plies, 0)):
            filters = [*[first.for_engine()] * (self.plies - 1), KEEP_ALL]
        if last := self.filters.get((self.plies, self.plies - 1)):
            filters[-1] = last.for_engine()
        return replace(effort if self.prune else effort.unpruned(), filters=tuple(filters))

    def hint(self, engine: Engine, position: Position, top: int = 0, choice_only: bool = False) -> Hint:
        effort = self.effort.choosing() if choice_only else self.effort
        hint = engine.hint(position, top=0 if self.noise else top, cubeless=not self.cubeful, effort=effort)
        if not self.noise:
            return hint
        if not hint.plays:
            return self._blur_position(hint)
        plays = sorted((self._blur_play(position, play) for play in hint.plays), key=lambda p: (-p.plies, -p.equity))
        best = plays[0]
        return replace(hint, plays=tuple(plays[: top or None]), equity=best.equity, probabilities=best.probabilities)

    def _blur_play(self, position: Position, play: RankedPlay) -> RankedPlay:
        chances, shift = self._blur(position, play.board, play.probabilities, play.plies)
        return play._replace(probabilities=chances, equity=play.equity + shift)

    def _blur_position(self, hint: Hint) -> Hint:
        chances, shift = self._blur(hint.position, hint.position.board, hint.probabilities, hint.plies)
        if not (cube := hint.cube):
            return replace(hint, probabilities=chances, equity=hint.equity + shift)
        cube = replace(cube, no_double=cube.no_double + shift, double_take=cube.double_take + 2 * shift)
        equity = cube.doubled if hint.position.doubled else cube.equity
        return replace(hint, probabilities=chances, cube=cube, equity=equity)

    def _blur(self, position: Position, board: bytes, exact: Probabilities, plies: int) -> tuple[Probabilities, float]:
        """The noisy chances, and what they add to the equity. What is certain stays so."""
        rng, spread = random.Random(board if self.deterministic else None), self.noise * _NOISE_LEFT_BY_A_PLY**plies
        win, gammon, backgammon, lose_gammon, lose_backgammon = (
            min(max(rng.gauss(chance, spread * share), 0), 1) if 0 < chance < 1 else chance
            for chance, share in zip(exact, _NOISE_SHARES, strict=True)
        )
        gammon, lose_gammon = min(gammon, win), min(lose_gammon, 1 - win)
        noisy = Probabilities(win, gammon, min(backgammon, gammon), lose_gammon, min(lose_backgammon, lose_gammon))
        return noisy, cubeless_equity(position, noisy) - cubeless_equity(position, exact)


def cubeless_equity(position: Position, chances: Probabilities) -> float:
    stake = stake_of(position, cubeless=True)
    pay = payoffs(stake)
    steps = (pay[0] - pay[3], pay[1] - pay[0], pay[2] - pay[1], pay[4] - pay[3], pay[5] - pay[4])
    return equity_of(stake, pay[3] + sum(chance * step for chance, step in zip(chances, steps, strict=True)))
