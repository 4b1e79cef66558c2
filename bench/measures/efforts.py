"""What each effort of ours, and each depth of gnubg's, loses on labelled plays, and what it costs."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from barpoint.bench.players.levels import Level
from barpoint.bench.players.players import result_of
from barpoint.bench.statistics import Estimate, mean_estimate
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.position import Act
from barpoint.protocol.ids.gnubg_ids import gnubg_id, position_id

from .decisions import PR_PER_LOSS, Labelled
from .disputes import LISTED_PLAY
from .plot import Plot
from .timed_run import run_gnubg

CLEAR_LOSS = 0.015
_CONFIDENCE_BANDS = (0, 0.6, 0.8, 0.95, 1.01)
# Enough to reach a labelled play.
_LONG_LIST = 12


@dataclass(frozen=True)
class RatedSetting:
    program: str
    setting: str
    cpu_seconds: float  # for one decision
    choices: list[bytes]
    losses: list[float]
    confidences: list[float]

    @property
    def rating(self) -> Estimate:
        return _as_rating(self.losses)

    def lead_over(self, other: "RatedSetting") -> tuple[Estimate, int]:
        """The lead in PR, and the number of plays that the two dispute."""
        disputes = sum(ours != theirs for ours, theirs in zip(self.choices, other.choices, strict=True))
        return _as_rating(np.subtract(other.losses, self.losses).tolist()), disputes


class Band(NamedTuple):
    """The answers with a confidence in some range."""

    least: float
    answers: int
    confidence: float  # their mean
    best: float  # the share that the labels agree with
    clearly_wrong: int


@dataclass(frozen=True)
class Examination:
    decisions: Sequence[Labelled]
    cubeless: bool
    partial: bool  # only some plays have labels, so a program's choice is its favourite among those

    def of_barpoint(self, engine: Engine, effort: Effort, on_progress: Callable[[float], object]) -> RatedSetting:
        positions = [decision.position for decision in self.decisions]
        # Loads what is loaded on first use.
        engine.hints(positions[:100], 0)
        started, hints = time.process_time(), []
        for progress in engine.search(positions, effort, _LONG_LIST if self.partial else 1, self.cubeless):
            hints = progress.hints
            on_progress(progress.done)
        seconds = time.process_time() - started
        confidences = [hint.confidence for hint in hints if hint.confidence is not None]
        rankings = [[play.board for play in hint.plays] for hint in hints]
        return self._entry("barpoint", effort.name, seconds, rankings, confidences)

    def of_gnubg(self, plies: int) -> RatedSetting:
        setup = [*Level(plies).commands(not self.cubeless), "set beavers 0", "set display off"]
        hint = f"hint {_LONG_LIST if self.partial else 1}"
        run = run_gnubg(setup + [f"set gnubgid {gnubg_id(each.position)}\n{hint}" for each in self.decisions])
        lists: list[list[str]] = []
        for rank, play, _ in LISTED_PLAY.findall(run.output):
            lists += [[]] if rank == "1" else []
            lists[-1].append(play)
        if len(lists) != len(self.decisions):
            raise BarpointError(f"gnubg listed plays for {len(lists)} of the {len(self.decisions)} positions")
        rankings = [
            [result_of(decision.position, play) for play in plays]
            for decision, plays in zip(self.decisions, lists, strict=True)
        ]
        seconds = run.less(run_gnubg(setup).cpu_seconds).cpu_seconds
        return self._entry("gnubg", f"{plies}-ply", seconds, rankings, [])

    def _entry(
        self, program: str, setting: str, seconds: float, rankings: list[list[bytes]], confidences: list[float]
    ) -> RatedSetting:
        choices, losses = [], []
        for decision, ranking in zip(self.decisions, rankings, strict=True):
            choices.append(next((each for each in ranking if position_id(each) in decision.values), ranking[0]))
            losses.append(decision.loss(Action(decision.position, Act.PLAY, choices[-1])))
        return RatedSetting(program, setting, seconds / len(choices), choices, losses, confidences)


def calibration(entry: RatedSetting) -> list[Band]:
    confidences, losses = np.array(entry.confidences), np.array(entry.losses[: len(entry.confidences)])
    bands = []
    for least, most in pairwise(_CONFIDENCE_BANDS):
        if (within := (confidences >= least) & (confidences < most)).any():
            mean, lost = float(confidences[within].mean()), losses[within]
            bands.append(Band(least, len(lost), mean, float((lost < 1e-3).mean()), int((lost > CLEAR_LOSS).sum())))
    return bands


def draw(entries: Sequence[RatedSetting], plot: Plot) -> None:
    for program in dict.fromkeys(entry.program for entry in entries):
        own = sorted((entry for entry in entries if entry.program == program), key=lambda entry: entry.cpu_seconds)
        times, ratings = [1000 * entry.cpu_seconds for entry in own], [entry.rating for entry in own]
        reach = [rating.high - rating.value for rating in ratings]
        plot.axes.errorbar(times, [each.value for each in ratings], reach, marker="o", elinewidth=0.6, label=program)
        for entry, milliseconds, rating in zip(own, times, ratings, strict=True):
            plot.axes.annotate(entry.setting, (milliseconds, rating.value), (4, 5), textcoords="offset points")
    plot.axes.set(xscale="log", xlabel="CPU milliseconds a decision", ylabel="Checker PR", ylim=0)
    plot.axes.legend(title="With 95% intervals")
    plot.save()


def _as_rating(losses: list[float]) -> Estimate:
    return mean_estimate(losses, range(len(losses))).scaled(PR_PER_LOSS)
