"""The words after `barpoint rollout`: a position, a file with a list of them, or a match whose mistakes are meant."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from barpoint.analysis.review import count_decisions, review_match
from barpoint.analysis.review_plan import USUAL_PLAN
from barpoint.analysis.reviewed import MatchReport
from barpoint.analysis.rollouts.saved import is_saved_rollout
from barpoint.analysis.rollouts.subjects import Origin, Subject, mistakes_of
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.marks import Marks
from barpoint.engine.workers.pool import Pool
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.importing import Reading
from barpoint.protocol.matchfiles.replay import Replayed
from barpoint.protocol.notation import results_of
from barpoint.protocol.position_list import PositionList

from . import options
from .console import Console

MOST_POSITIONS = 10_000


class RolloutInput:
    def __init__(self, words: Sequence[str], overrides: Overrides, plays: Sequence[str], console: Console) -> None:
        self._console = console
        self._listed: list[Subject] = []
        self._matches: list[Replayed] = []
        self.file = Path(words[0]) if words and options.names_file(words[0]) else None
        self.any_refused = False
        self.reviewed: list[MatchReport] = []  # once the subjects have been found
        if self.file:
            self._read_file(options.with_dice(overrides, words[1:]))
        else:
            self._listed = [Subject(options.position_from(words, overrides))]
        if plays:
            if len(self._listed) != 1 or self._matches:
                raise InputError("--play is for a single position")
            self._listed = [replace(each, results=tuple(results_of(each.position, plays))) for each in self._listed]

    def subjects(
        self, engine: Engine, pool: Pool, cubeless: bool, most_mistakes: int | None, marks: Marks
    ) -> list[Subject]:
        found, plan = list(self._listed), replace(USUAL_PLAN, marks=marks)
        for replayed in self._matches:
            with options.progress_bar(count_decisions(replayed.match), "decisions") as bar:
                verdicts = review_match(engine, replayed.match, plan, pool, bar.update)
            self.reviewed.append(MatchReport.of(str(self.file), plan, replayed, verdicts))
            found += mistakes_of(self.reviewed[-1], cubeless)[:most_mistakes]
        return found

    def _read_file(self, overrides: Overrides) -> None:
        assert self.file
        if self.file.is_file() and is_saved_rollout(self.file):
            raise InputError(f"{self.file} holds a rollout; go on with it by --resume")
        rules = Reading(length=overrides.length, jacoby=overrides.jacoby, beavers=overrides.beavers)
        for content in options.import_named(self.file, rules):
            if isinstance(content, PositionList):
                content.overrides = overrides
                self._read_list(content.require_a_position())
            elif overrides == rules.overrides:
                self._matches.append(content)
            else:
                raise InputError("a match has its own dice, cube and score; only its length and rules can be changed")
            self._console.warn(*(f"{self.file}:{line}: {message}" for line, message in sorted(content.problems)))

    def _read_list(self, listed: PositionList) -> None:
        for line, position in listed.positions():
            if len(self._listed) == MOST_POSITIONS:
                raise InputError(f"{self.file} has more than the limit of {MOST_POSITIONS:,} positions to roll out")
            try:
                self._listed.append(Subject(position, Origin(str(self.file), line)))
            except InputError as error:
                listed.refuse(line, str(error))
        self.any_refused |= listed.refused > 0
