"""gnubg's settings for a search, which its shell and its socket share, in terms of barpoint's engine."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from barpoint.engine.effort import BEST_SKILL, KEEP_ALL, WORST_SKILL, Effort, Filter, at_plies, at_skill
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint
from barpoint.engine.queries import Listing, Query
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES
from barpoint.engine.rules.position import Position
from barpoint.protocol.efforts import depth_of, effort_at_depth

SWITCHES = {"on": True, "yes": True, "true": True, "off": False, "no": False, "false": False}

# gnubg's checker PR at 0-ply rises in step with its noise.
_PR_BY_NOISE = 460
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
    deterministic: bool = True  # only for reports: a skill always repeats its errors
    filters: Mapping[tuple[int, int], MoveFilter] = field(default_factory=dict)  # by search depth and stage
    preset: Effort | None = None  # from the command line; it stands in for `plies` until that is set

    @staticmethod
    def asking_for(effort: Effort, cubeful: bool) -> "EvalContext":
        return EvalContext(depth_of(effort), cubeful, preset=effort)

    @property
    def effort(self) -> Effort:
        """Noise stands for a skill. barpoint's own filters hold unless some have been set for this depth."""
        effort = self.preset or effort_at_depth(self.plies)
        if (rating := _PR_BY_NOISE * self.noise * _NOISE_LEFT_BY_A_PLY**self.plies) >= BEST_SKILL:
            return at_skill(min(rating, WORST_SKILL))
        if not effort.is_plain:
            return effort
        filters = list(effort.filters)
        if first := self.filters.get((self.plies, 0)):
            filters = [*[first.for_engine()] * (self.plies - 1), KEEP_ALL]
        if last := self.filters.get((self.plies, self.plies - 1)):
            # It judges the values of the ply before, so no ply can be passed over.
            filters = [*(each or at_plies(1).filters[0] for each in filters[:-1]), last.for_engine()]
        return replace(effort if self.prune else effort.unpruned(), filters=tuple(filters))

    def hint(self, engine: Engine, position: Position, top: int | None = None, choice_only: bool = False) -> Hint:
        return self.hints(engine, [position], top, choice_only)[0]

    def hints(
        self, engine: Engine, positions: Sequence[Position], top: int | None, choice_only: bool = False
    ) -> list[Hint]:
        """With all the plays if there is no `top`. Filters that have been set decide which reach the full depth."""
        effort = self.effort.choosing() if choice_only else self.effort
        has_filters = any(depth == self.plies for depth, _ in self.filters)
        listing = Listing.of(effort, None if has_filters else top, not self.cubeful, usual_top=top or 0)
        return [_labelled(hint, effort, self.plies) for hint in Query(positions, listing).answer(engine)]

    def action(self, engine: Engine, position: Position) -> Action:
        return self.hint(engine, position, 1, choice_only=True).best_action()


def _labelled(hint: Hint, effort: Effort, plies: int) -> Hint:
    """What has reached the judges is reported at the depth that was asked for, which stands for them."""
    if not effort.judges:
        return hint
    plays = tuple(play._replace(plies=plies) if play.plies >= effort.plies else play for play in hint.plays)
    return replace(hint, plies=plies, plays=plays)
