"""The engine, behind checks."""

import os
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike, NDArray

from barpoint.analysis import study as studies
from barpoint.analysis.explanations.explaining import explain
from barpoint.analysis.explanations.explanation import Explanation
from barpoint.analysis.review import review_match
from barpoint.analysis.review_plan import USUAL_PLAN, ReviewPlan
from barpoint.analysis.reviewed import MatchReport
from barpoint.analysis.rollouts.rollout import roll_out
from barpoint.analysis.rollouts.subjects import Subject
from barpoint.engine import engine
from barpoint.engine.effort import MAX_PLIES, Effort, at_plies
from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.hints import Hint, RankedPlay
from barpoint.engine.marks import marks_named
from barpoint.engine.queries import USUAL_TOP, Listing, Query
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.position import Position
from barpoint.engine.tables import RollTable
from barpoint.protocol.matchfiles.replay import Replayed
from barpoint.protocol.rollout_settings import (
    LARGEST_SEED,
    LONGEST_TRUNCATION,
    MOST_CANDIDATES,
    MOST_TRIALS,
    USUAL_CANDIDATES,
    USUAL_TRIALS,
    RolloutSettings,
)
from barpoint.protocol.user_evaluator import BoardEvaluator, weights_of

from . import arrays
from .checks import (
    answerable,
    checked_effort,
    checked_position,
    each_position,
    file_path,
    flag,
    of_kind,
    several,
    whole_number,
)
from .plays import Play, read_play
from .rollouts import RolloutResult, result_of
from .stakes import Like
from .tables import Record, answered_records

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
        self,
        weights: Weights | str | os.PathLike[str] | None = None,
        threads: int = 1,
        *,
        quick_start: bool = False,
        evaluator: BoardEvaluator | None = None,
    ) -> None:
        """With `quick_start`, NumPy runs the networks until importing torch would have paid.

        An `evaluator` replaces all the networks. It takes boards as `evaluate` does, and gives their `probabilities`.
        """
        source = weights if weights is None or isinstance(weights, Weights) else file_path(weights, "weights")
        if evaluator is not None:
            if not callable(evaluator):
                raise InputError(f"an evaluator is a function from boards to probabilities, not {evaluator!r:.60}")
            if source is not None:
                raise InputError("give either weights or an evaluator")
            source = weights_of(evaluator)
        self._engine = engine.Engine(
            source, whole_number(threads, "threads", 1, 256), quick_start=flag(quick_start, "quick_start")
        )
        self.weights, self.threads = self._engine.weights, self._engine.threads

    def hint(
        self,
        position: Position | str,
        plies: int | None = None,
        top: int | None = None,
        cubeless: bool = False,
        *,
        effort: Effort | str | None = None,
        skill: float | None = None,
        plays: _Plays = (),
    ) -> Hint:
        """The `top` plays and the named `plays` all reach the full depth. Without a `top`, all plays are listed."""
        position, listing = answerable(position), _listing(checked_effort(plies, effort, skill), top, cubeless)
        return Query([position], listing, _results(position, plays)).answer(self._engine)[0]

    def hints(
        self,
        positions: Iterable[Position | str],
        plies: int | None = None,
        top: int | None = None,
        cubeless: bool = False,
        *,
        effort: Effort | str | None = None,
        skill: float | None = None,
    ) -> list[Hint]:
        """Much faster than one by one."""
        checked = each_position(answerable, positions, "positions")
        return Query(checked, _listing(checked_effort(plies, effort, skill), top, cubeless)).answer(self._engine)

    def table(
        self,
        table: Iterable[Any] | str | os.PathLike[str],
        plies: int | None = None,
        *,
        effort: Effort | str | None = None,
        cubeless: bool = False,
    ) -> list[Record]:
        """A dict for each row, with its own cells and the columns of `analyse --csv`, as `pandas.DataFrame` takes them.

        The `table` is a file's path, a DataFrame, dicts or positions. A bad row has its cause under `error`.
        """
        listing = Listing.of(checked_effort(plies, effort), None, flag(cubeless, "cubeless"))
        return answered_records(self._engine, listing, table)

    def explain(
        self,
        position: Position | str,
        play: str | Play | RankedPlay | None = None,
        plies: int | None = None,
        *,
        effort: Effort | str | None = None,
        cubeless: bool = False,
    ) -> Explanation:
        """Why the best play is better than `play`, or than the second best; without dice, why the cube action is."""
        position, plays = answerable(position), [] if play is None else [play]
        hint = self.hint(position, plies, USUAL_TOP, cubeless, effort=effort, plays=plays)
        return explain(self._engine, hint, _results(position, plays))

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
        return list(RollTable.search(self._engine, answerable(position), chosen, flag(cubeless, "cubeless")).hints)

    def evaluate(
        self, boards: ArrayLike, plies: int = 0, *, like: Like = _MONEY, cubeless: bool = False
    ) -> arrays.Evaluations:
        """Values each board before the roll, with the cube, score and rules of `like`, which may differ by row."""
        return arrays.evaluate(self._engine, boards, like, _depth(plies), flag(cubeless, "cubeless"))

    def best_plays(
        self,
        boards: ArrayLike,
        dice: ArrayLike,
        plies: int = 0,
        *,
        like: Like = _MONEY,
        cubeless: bool = False,
    ) -> arrays.BestPlays:
        """The best play of each board's dice. A roll that cannot be played only passes the turn."""
        return arrays.best_plays(self._engine, boards, dice, like, _depth(plies), flag(cubeless, "cubeless"))

    def rollout(
        self,
        position: Position | str,
        trials: int = USUAL_TRIALS,
        *,
        plies: int = 0,
        truncate: int = 0,
        top: int = USUAL_CANDIDATES,
        plays: _Plays = (),
        seed: int = 0,
        cubeless: bool = False,
        stop: bool = True,
        variance_reduction: bool = True,
    ) -> RolloutResult:
        """Rolls out the named `plays`, or else the `top` ones, or without dice the cube action."""
        position = answerable(position)
        settings = RolloutSettings(
            trials=whole_number(trials, "trials", 2, MOST_TRIALS),
            truncate=whole_number(truncate, "truncate", 0, LONGEST_TRUNCATION),
            plies=_depth(plies).plies,
            seed=whole_number(seed, "a seed", 0, LARGEST_SEED),
            stop=flag(stop, "stop"),
            variance_reduction=flag(variance_reduction, "variance_reduction"),
        )
        subject = Subject(position, results=tuple(_results(position, plays)))
        top, cubeless = whole_number(top, "top", 1, MOST_CANDIDATES), flag(cubeless, "cubeless")
        [report] = deque(roll_out(self._engine, subject, settings, top, cubeless), maxlen=1)
        return replace(result_of(report), confidence=None) if self._engine.is_supplied else result_of(report)

    def analyse(
        self, match: Replayed, plies: int | None = None, *, effort: Effort | str | None = None, marks: str = "gnubg"
    ) -> MatchReport:
        """`match` is one from `read_matches`. By default, a mark that 2 plies leave in doubt gets a second look."""
        match = of_kind(match, Replayed, "a match from read_matches")
        # What is in doubt is known only for barpoint's networks.
        is_usual = plies is None and effort is None and not self._engine.is_supplied
        plan = USUAL_PLAN if is_usual else ReviewPlan(checked_effort(plies, effort))
        plan = replace(plan, marks=marks_named(of_kind(marks, str, "the name of the marks")))
        return MatchReport.of("", plan, match, review_match(self._engine, match.match, plan))

    def play_against(
        self,
        opponent: "str | Engine" = "gnubg",
        games: int | None = None,
        plies: int | None = None,
        *,
        effort: Effort | str | None = None,
        cube: bool = False,
        length: int = 0,
        start: str | None = None,
        seed: int = 0,
        sprt: bool = False,
        margin: float | None = None,
        save: str | os.PathLike[str] | None = None,
    ) -> dict[str, Any]:
        """Plays as `barpoint match` does, and gives the figures of its JSON. An opposing Engine looks as hard.

        It plays 500 games, or with `sprt` until a verdict and at most 20,000. `save` replaces no file.
        """
        # Slow to import, and of no use to most programs.
        from .arena import play_against, settings_from

        settings = settings_from(games, cube, length, start, seed, sprt, margin)
        other = (
            opponent._engine
            if isinstance(opponent, Engine)
            else of_kind(opponent, str, "an opponent that is not an Engine")
        )
        path = None if save is None else file_path(save, "save")
        return play_against(self._engine, checked_effort(plies, effort), other, settings, path)

    def network_inputs(self, boards: ArrayLike) -> dict[str, NDArray[Any]]:
        """What the file that `barpoint export-onnx` makes of these weights takes, by the names of its inputs."""
        if self._engine.is_supplied:
            raise InputError("an engine with an evaluator has no networks")
        return arrays.network_inputs(self.weights, boards)


def _listing(effort: Effort, top: int | None, cubeless: bool) -> Listing:
    count = None if top is None else whole_number(top, "top", 0)
    return Listing.of(effort, count, flag(cubeless, "cubeless"), usual_top=0)


def _results(position: Position, plays: _Plays) -> list[bytes]:
    listed = [plays] if isinstance(plays, str | Play | RankedPlay) else several(plays, "plays")
    return list(dict.fromkeys(play.board for each in listed if (play := read_play(position, each)).path))


def _depth(plies: int) -> Effort:
    return at_plies(whole_number(plies, "plies", 0, MAX_PLIES))
