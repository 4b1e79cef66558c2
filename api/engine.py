"""The engine, behind checks."""

import os
from collections.abc import Iterable

from numpy.typing import ArrayLike

from barpoint.analysis import study as studies
from barpoint.analysis.review import TWO_LOOKS, judge, questions_of, task_slices, worth_listing
from barpoint.analysis.reviewed import MatchReport
from barpoint.analysis.rollout import Rollout
from barpoint.analysis.subjects import Subject, with_candidates
from barpoint.engine import engine
from barpoint.engine.effort import MAX_PLIES, Effort, at_plies
from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.hints import Hint, RankedPlay
from barpoint.engine.rules.game import Action
from barpoint.engine.rules.position import Position
from barpoint.engine.search.trials import TrialSettings
from barpoint.engine.workers.pool import INLINE
from barpoint.protocol.efforts import for_rating
from barpoint.protocol.matchfiles.replay import Replayed

from . import arrays
from .checks import answerable, checked_effort, checked_position, file_path, flag, of_kind, several, whole_number
from .plays import Play, read_play
from .rollouts import RolloutResult, result_of

_Plays = Iterable[str | Play | RankedPlay]
_MONEY = Position()


def study(position: Position | str) -> studies.Study:
    """The race counts, take points and gammon prices."""
    return studies.study(checked_position(position))


class Engine:
    """Keeps no answers between questions, and threads may share one.

    Give one of `plies`, `effort` and `skill`, or none for 2 plies.
    """

    def __init__(
        self, weights: Weights | str | os.PathLike[str] | None = None, threads: int = 1, *, quick_start: bool = False
    ) -> None:
        """With `quick_start`, NumPy runs the networks until importing torch would have paid."""
        source = weights if weights is None or isinstance(weights, Weights) else file_path(weights, "weights")
        self._engine = engine.Engine(
            source, whole_number(threads, "threads", 1, 256), quick_start=flag(quick_start, "quick_start")
        )
        self.weights, self.threads = self._engine.weights, self._engine.threads

    def hint(
        self,
        position: Position | str,
        plies: int | None = None,
        top: int = 0,
        cubeless: bool = False,
        *,
        effort: Effort | str | None = None,
        skill: float | None = None,
        plays: _Plays = (),
    ) -> Hint:
        """With its `top` plays, or all for 0. The named `plays` are listed too, and reach the full depth."""
        position, chosen = answerable(position), checked_effort(plies, effort, skill)
        if named := _results(position, plays):
            chosen = for_rating(chosen)
        top, cubeless = whole_number(top, "top", 0), flag(cubeless, "cubeless")
        return self._engine.hint(position, top=top, cubeless=cubeless, effort=chosen, named=named)

    def hints(
        self,
        positions: Iterable[Position | str],
        plies: int | None = None,
        top: int = 0,
        cubeless: bool = False,
        *,
        effort: Effort | str | None = None,
        skill: float | None = None,
    ) -> list[Hint]:
        """Much faster than one by one."""
        checked = []
        for row, position in enumerate(several(positions, "positions")):
            try:
                checked.append(answerable(position))
            except InputError as error:
                raise InputError(f"position {row}: {error}") from None
        top, cubeless = whole_number(top, "top", 0), flag(cubeless, "cubeless")
        return self._engine.hints(checked, top=top, cubeless=cubeless, effort=checked_effort(plies, effort, skill))

    def choose(
        self,
        position: Position | str,
        plies: int | None = None,
        *,
        effort: Effort | str | None = None,
        skill: float | None = None,
        cubeless: bool = False,
    ) -> Action:
        """What barpoint would do, for `Game.apply`. It never beavers."""
        chosen = checked_effort(plies, effort, skill)
        return self._engine.choose([answerable(position)], chosen, flag(cubeless, "cubeless"))[0]

    def rolls(
        self,
        position: Position | str,
        plies: int | None = None,
        *,
        effort: Effort | str | None = None,
        cubeless: bool = False,
    ) -> list[Hint]:
        """The best play of each of the 21 rolls."""
        chosen = checked_effort(plies, effort)
        return studies.after_each_roll(self._engine, answerable(position), chosen, flag(cubeless, "cubeless"))

    def evaluate(
        self, boards: ArrayLike, plies: int = 0, *, like: Position | str = _MONEY, cubeless: bool = False
    ) -> arrays.Evaluations:
        """Each board before the roll, with the cube, score and rules of `like`."""
        return arrays.evaluate(self._engine, boards, _setting(like), _depth(plies), flag(cubeless, "cubeless"))

    def best_plays(
        self,
        boards: ArrayLike,
        dice: ArrayLike,
        plies: int = 0,
        *,
        like: Position | str = _MONEY,
        cubeless: bool = False,
    ) -> arrays.BestPlays:
        """The best play of each board's dice. A roll that cannot be played only passes the turn."""
        return arrays.best_plays(self._engine, boards, dice, _setting(like), _depth(plies), flag(cubeless, "cubeless"))

    def rollout(
        self,
        position: Position | str,
        trials: int = 1296,
        *,
        plies: int = 0,
        truncate: int = 0,
        top: int = 3,
        plays: _Plays = (),
        seed: int = 0,
        cubeless: bool = False,
        stop: bool = True,
        variance_reduction: bool = True,
    ) -> RolloutResult:
        """Of the named `plays`, or else the `top` ones, or without dice the cube action."""
        position = answerable(position)
        if position.resignation:
            raise InputError("a resignation on offer cannot be rolled out")
        settings = TrialSettings(
            whole_number(seed, "a seed", 0, 2**63 - 1),
            whole_number(truncate, "truncate", 0, 1000),
            flag(variance_reduction, "variance_reduction"),
            _depth(plies).plies,
        )
        trials, top, stop = (
            whole_number(trials, "trials", 2, 10**7),
            whole_number(top, "top", 1, 100),
            flag(stop, "stop"),
        )
        named, cubeless = Subject(position, results=tuple(_results(position, plays))), flag(cubeless, "cubeless")
        [subject] = with_candidates(self._engine, [named], top, cubeless)
        rollout = Rollout(subject, cubeless)
        for _ in rollout.run(self.weights, trials, settings, INLINE, stop):
            pass
        return result_of(rollout, settings)

    def analyse(self, match: Replayed, plies: int | None = None, *, effort: Effort | str | None = None) -> MatchReport:
        """`match` is one from `read_matches`. By default, mistakes at 2 plies get a second look at `deep`."""
        match = of_kind(match, Replayed, "a match from read_matches")
        chosen = checked_effort(plies, effort, default=TWO_LOOKS)
        if chosen.skill is not None:
            raise InputError("a match is judged against the best plays, which a skill does not look for")
        questions = list(questions_of(match.match))
        parts = task_slices([question.action.position for question in questions], chosen)
        verdicts = [verdict for part in parts for verdict in judge(self._engine, chosen, questions[part])]
        return MatchReport("", chosen, match.problems, match.match, worth_listing(verdicts), match.assumptions)


def _results(position: Position, plays: _Plays) -> list[bytes]:
    listed = [plays] if isinstance(plays, str | Play | RankedPlay) else several(plays, "plays")
    return list(dict.fromkeys(play.board for each in listed if (play := read_play(position, each)).path))


def _depth(plies: int) -> Effort:
    return at_plies(whole_number(plies, "plies", 0, MAX_PLIES))


def _setting(like: Position | str) -> Position:
    position = answerable(like)
    if position.doubled or position.resignation:
        raise InputError("`like` cannot have a double or a resignation pending")
    return position
