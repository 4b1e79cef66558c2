"""The table of `show statistics`, with gnubg's rows and columns."""

import math
from collections.abc import Callable, Iterator
from statistics import NormalDist, fmean, stdev

from barpoint.analysis.ratings import grade_of
from barpoint.analysis.statistics import Statistics, Total, lost
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Act
from barpoint.engine.verdict import Verdict

_CUBE_ERRORS = (
    "Missed doubles below CP",
    "Missed doubles above CP",
    "Wrong doubles below DP",
    "Wrong doubles above TG",
    "Wrong takes",
    "Wrong passes",
)
# By the least luck per roll.
_LUCK_RATINGS = ((0.06, "Go to Las Vegas"), (0.03, "Good dice, man!"), (-0.03, "None"), (-0.06, "Bad dice, man!"))

_Row = tuple[str, str, str]


def statistics_table(games: list[GameRecord], names: tuple[str, str]) -> str:
    """The table has only the games' results until they have been analysed."""
    rows = _Rows(games)
    sections = {"Overall": rows.results()}
    if any(game.verdicts for game in games):
        sections = {"Chequerplay": rows.plays(), "Luck": rows.luck(), "Cube": rows.cubes(), "Overall": rows.overall()}
        if not rows.has_luck:
            del sections["Luck"]
    text = "".join(f"{name} statistics\n\n{''.join(map(_line, section))}\n\n" for name, section in sections.items())
    return f"{_line(('Player', *names))}\n{text}"


def _line(row: _Row) -> str:
    return "{:40} {:23} {:23}\n".format(*row)


class _Rows:
    def __init__(self, games: list[GameRecord]) -> None:
        self._seats = Statistics(games, 0), Statistics(games, 1)
        self.has_luck = any(verdict.luck is not None for game in games for verdict in game.verdicts)
        self._is_analysed = any(game.verdicts for game in games)
        self._length = self._seats[0].length
        self._unit = "MWC" if self._length else "Points"

    def plays(self) -> Iterator[_Row]:
        yield self._row("Total moves", lambda seat: len(seat.plays))
        yield self._row("Unforced moves", lambda seat: seat.unforced)
        for mark in (None, "doubtful", "bad", "very bad"):
            yield self._counts(
                f"Moves marked {mark}" if mark else "Unmarked moves", *(s.marked(mark) for s in self._seats)
            )
        yield from self._errors(lambda seat: seat.plays)
        yield self._row("Chequerplay rating", lambda seat: _grade(seat.plays))

    def luck(self) -> Iterator[_Row]:
        for mark in ("very lucky", "lucky", None, "unlucky", "very unlucky"):
            yield self._counts(
                f"Rolls marked {mark}" if mark else "Rolls unmarked", *(s.rolls(mark) for s in self._seats)
            )
        yield self._row(f"Luck total EMG ({self._unit})", lambda seat: self._total(seat.luck))
        yield self._row(f"Luck rate mEMG ({self._unit})", lambda seat: self._rate(seat.luck, len(seat.plays)))
        yield self._row("Luck rating", _luck_rating)

    def cubes(self) -> Iterator[_Row]:
        yield self._row("Total cube decisions", lambda seat: len(seat.cubes))
        yield self._row("Close or actual cube decisions", lambda seat: seat.close_cubes)
        for label, act in (("Doubles", Act.DOUBLE), ("Takes", Act.TAKE), ("Passes", Act.PASS)):
            yield self._counts(label, *(seat.cube_acts(act) for seat in self._seats))
        for label, first, second in zip(_CUBE_ERRORS, *(seat.cube_errors for seat in self._seats), strict=True):
            yield f"{label} (EMG ({self._unit}))", self._cube_error(first), self._cube_error(second)
        yield from self._errors(lambda seat: seat.cubes)
        yield self._row("Cube decision rating", lambda seat: _grade(seat.cubes))

    def overall(self) -> Iterator[_Row]:
        yield from self._errors(lambda seat: seat.plays + seat.cubes)
        all_plays = sum(len(seat.plays) for seat in self._seats)
        yield self._row(
            "Snowie error rate", lambda seat: self._rate(Total(-lost(seat.plays + seat.cubes).equity, 0), all_plays)
        )
        yield self._row("Overall rating", lambda seat: _grade(seat.plays + seat.cubes))
        yield from self.results()

    def results(self) -> Iterator[_Row]:
        first = self._seats[0]
        # gnubg gives results before an analysis, but not after one that leaves out luck.
        shows_results = self.has_luck or not self._is_analysed
        if shows_results and any(first.results):
            yield self._row("Actual result", lambda seat: self._result(sum(seat.results)))
            yield self._row("Luck adjusted result", lambda seat: self._result(sum(seat.adjusted_results)))
            if self._length:
                yield (
                    "Luck based FIBS rating diff.",
                    _rating_difference(0.5 + sum(first.adjusted_results), self._length),
                    "",
                )
        if self._length and any(seat.plays for seat in self._seats):
            labels = ("Error based abs. FIBS rating", "Chequerplay errors rating loss", "Cube errors rating loss")
            for label, left, right in zip(labels, *(seat.fibs_rating() for seat in self._seats), strict=True):
                yield label, f"{left:6.1f}", f"{right:6.1f}"
        if shows_results and not self._length and len(first.results) > 1:
            yield from self._advantage("actual", lambda seat: seat.results)
            yield from self._advantage("luck adjusted", lambda seat: seat.adjusted_results)

    def _advantage(self, kind: str, results: Callable[[Statistics], list[float]]) -> Iterator[_Row]:
        def interval(seat: Statistics) -> str:
            mean, error = fmean(results(seat)), stdev(results(seat)) / math.sqrt(len(results(seat)))
            reach = NormalDist().inv_cdf(0.975) * error
            return f"[{mean - reach:6.3f},{mean + reach:6.3f}]"

        yield self._row(f"Advantage ({kind}) in ppg", lambda seat: f"{fmean(results(seat)):+6.3f}")
        yield self._row("95% confidence interval (ppg)", interval)

    def _errors(self, chosen: Callable[[Statistics], list[Verdict]]) -> Iterator[_Row]:
        def gained(seat: Statistics) -> Total:
            return Total(*(-amount for amount in lost(chosen(seat))))

        yield self._row(f"Error total EMG ({self._unit})", lambda seat: self._total(gained(seat)))
        yield self._row(
            f"Error rate mEMG ({self._unit})", lambda seat: self._rate(gained(seat), _counted(chosen(seat)))
        )

    def _row(self, label: str, cell: Callable[[Statistics], int | str]) -> _Row:
        first, second = (value if isinstance(value, str) else f"{value:3}" for value in map(cell, self._seats))
        return label, first, second

    def _counts(self, label: str, *counts: int) -> _Row:
        return label, f"{counts[0]:3}", f"{counts[1]:3}"

    def _cost(self, cost: float) -> str:
        return f"({100 * cost:+7.3f}%)" if self._length else f"({cost:+7.3f})"

    def _total(self, total: Total) -> str:
        return f"{total.equity:+11.3f} {self._cost(total.cost)}"

    def _rate(self, total: Total, count: int) -> str:
        rate = total.per(count)
        return f"{1000 * rate.equity:+9.1f}   {self._cost(rate.cost)}"

    def _cube_error(self, verdicts: list[Verdict]) -> str:
        loss = lost(verdicts)
        return f"{len(verdicts):3} ({-loss.equity:+6.3f} {self._cost(-loss.cost)})" if verdicts else "  0"

    def _result(self, result: float) -> str:
        return f"{100 * result:+7.2f}%" if self._length else f"{result:+7.3f}"


def _counted(verdicts: list[Verdict]) -> int:
    return sum(verdict.counts_for_error_rate for verdict in verdicts)


def _grade(verdicts: list[Verdict]) -> str:
    return grade_of(1000 * lost(verdicts).per(_counted(verdicts)).equity) if _counted(verdicts) else "n/a"


def _luck_rating(seat: Statistics) -> str:
    rate = seat.luck.per(len(seat.plays)).equity
    return next((rating for least, rating in _LUCK_RATINGS if rate > least), "Go to bed") if seat.plays else "n/a"


def _rating_difference(chance: float, length: int) -> str:
    """FIBS's formula, turned round."""
    return f"{2000 / math.sqrt(length) * math.log10(chance / (1 - chance)):+7.2f}" if 0 < chance < 1 else "n/a"
