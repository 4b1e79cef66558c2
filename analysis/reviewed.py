"""An imported match together with the engine's view of it."""

from dataclasses import dataclass, field
from functools import cached_property

from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import LARGEST_CUBE, Position
from barpoint.engine.verdict import Verdict
from barpoint.protocol.lines import Problem
from barpoint.protocol.matchfiles.replay import Replayed

from .ratings import Rating
from .review_plan import ReviewPlan
from .stored_analysis import MatchNotes


@dataclass(frozen=True)
class MatchReport:
    file: str
    plan: ReviewPlan
    problems: list[Problem]
    match: Match
    verdicts: list[Verdict]
    assumptions: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, file: str, plan: ReviewPlan, replayed: Replayed, verdicts: list[Verdict]) -> "MatchReport":
        return cls(file, plan, replayed.problems, replayed.match, verdicts, replayed.assumptions)

    @property
    def title(self) -> str:
        return self.match.title

    @property
    def method(self) -> str:
        """Who judged it, and how."""
        engines = dict.fromkeys(verdict.stored_by for verdict in self.verdicts if verdict.stored_by)
        return f"as analysed by {' and '.join(engines)}" if engines else f"at {self.plan.name}"

    @cached_property
    def notes(self) -> MatchNotes:
        return MatchNotes(self.match)

    @property
    def other_engines(self) -> list[str]:
        """Those whose analysis came with the file."""
        return sorted({stored.engine for verdict in self.verdicts for stored in self.notes.on(verdict).hints})

    @property
    def rules(self) -> Position:
        return self.match.games[0].start

    @property
    def particulars(self) -> str:
        """When and where it was played, and by what rules."""
        details, rules = self.match.details, self.rules
        if self.match.length:
            named = [_rule("Crawford rule", self.match.crawford_rule)]
        else:
            named = [_rule("Jacoby rule", rules.jacoby), _rule("beavers", rules.beavers)]
        if rules.cube_limit == 1:
            named = ["no cube", "Jacoby rule"] if rules.jacoby else ["no cube"]
        elif rules.cube_limit < (self.match.length or LARGEST_CUBE):
            named.append(f"cube up to {rules.cube_limit}")
        return ", ".join(filter(None, [details.date, details.event, details.round, details.site, *named]))

    @property
    def score(self) -> tuple[int, int]:
        return self.match.games[-1].final_score()

    def of_seat(self, seat: int) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.seat == seat]

    def by_game(self) -> list[list[Verdict]]:
        games: list[list[Verdict]] = [[] for _ in self.match.games]
        for verdict in self.verdicts:
            games[verdict.game - 1].append(verdict)
        return games

    def ratings(self) -> list[Rating]:
        return [Rating(name).add(self.of_seat(seat)) for seat, name in enumerate(self.match.names)]


def _rule(name: str, holds: bool) -> str:
    return name if holds else f"no {name}"


class Totals:
    """Each player's ratings over matches, by name."""

    def __init__(self) -> None:
        self._by_name: dict[str, Rating] = {}
        self._matches = 0

    def add(self, report: MatchReport) -> None:
        self._matches += 1
        for seat, name in enumerate(report.match.names):
            self._by_name.setdefault(name, Rating(name)).add(report.of_seat(seat))

    def ratings(self) -> list[Rating]:
        """The totals, which are empty unless there are several matches to add up."""
        ratings = self._by_name.values() if self._matches > 1 else ()
        return sorted(ratings, key=lambda rating: -rating.overall.counted_decisions)
