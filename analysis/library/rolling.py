"""Rolls out the library's decisions, going on from any trials that it has of them."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from msgspec import structs

from barpoint.analysis.opinion_hints import opinion_of
from barpoint.analysis.rollouts.report import RolloutReport
from barpoint.analysis.rollouts.rollout import LEAST_TRIALS, Rollout
from barpoint.analysis.rollouts.saved import SavedRollouts, SavedSettings, SaveTimer
from barpoint.analysis.rollouts.subjects import Subject, with_candidates
from barpoint.analysis.sameness import rollout_form
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.opinions import Opinion
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.turn import has_choice
from barpoint.engine.workers.pool import INLINE, Pool
from barpoint.protocol.rollout_settings import RolloutSettings

from .corrections import Correction, correct, plays_made
from .database import Library
from .rollouts import (
    StoredRollout,
    earlier_trials,
    key_of,
    method_of,
    pack_result,
    results_for,
    store_rollout,
    stored_rollout,
    work_of,
)

_SECONDS_BETWEEN_SAVES = 1


def result_at(library: Library, position: Position) -> Opinion | None:
    with library.reading() as database:
        return results_for(database, [position]).get(rollout_form(position))


class LibraryRollout:
    """Its plays are the `top` ones, those `named`, all that were made in the library, and all rolled out before."""

    def __init__(
        self,
        library: Library,
        engine: Engine,
        position: Position,
        settings: RolloutSettings,
        top: int,
        named: Sequence[bytes] = (),
    ) -> None:
        if not has_choice(position):
            raise InputError("there is no choice of plays or cube actions to roll out here")
        self._library, self._engine, self._form = library, engine, rollout_form(position)
        self._key = key_of(position), method_of(engine.weights.fingerprint, settings.for_trials)
        self.corrections: list[Correction] = []
        with library.reading() as database:
            earlier = earlier_trials(stored_rollout(database, *self._key))
            also = [*named, *(plays_made(database, [self._form])[self._form] if position.dice else ())]
        if earlier:
            earlier.recount()
            also += earlier.subject.results
            # No trial that has counted is given up.
            trials = max(settings.trials, *(candidate.trials for candidate in earlier.candidates))
            settings = structs.replace(settings, trials=trials, stop=settings.stop and earlier.settings.stop)
        [subject] = with_candidates(engine, [Subject(position, also=tuple(dict.fromkeys(also)))], top, cubeless=False)
        self._settings = SavedSettings(**structs.asdict(settings), cubeless=False, top=top, mistakes=None)
        self.rollout = Rollout(subject, self._settings)
        if earlier:
            self.rollout.take_trials_of(earlier)

    def run(self, pool: Pool = INLINE) -> Generator[RolloutReport, None, None]:
        """Whatever stops it, the trials that have been played are kept."""
        timer = SaveTimer(_SECONDS_BETWEEN_SAVES)
        try:
            for report in self.rollout.run(self._engine, pool):
                if timer.is_due and not self.rollout.is_finished:
                    with timer.saving():
                        self._save()
                yield report
        finally:
            self._save()

    def finish(self, pool: Pool, on_progress: Callable[[float], object]) -> None:
        with closing(self.run(pool)) as reports:
            for report in reports:
                on_progress(report.trials / self._settings.trials)

    def is_overruled(self) -> bool:
        """Whether another rollout of the position was more work."""
        counting, report = result_at(self._library, self._form), self.rollout.report()
        return bool(counting and report.results and work_of(counting) > work_of(opinion_of(report.hint)))

    def _save(self) -> None:
        """A rollout that is under way counts once it has enough trials, and more than it had before."""
        report = self.rollout.report()
        trials = SavedRollouts(self._engine.weights.fingerprint, self._settings, [self.rollout]).encode()
        with self._library.writing() as database:
            stored = stored_rollout(database, *self._key) or StoredRollout(*self._key, 0, 0, None, None)
            counts = self.rollout.is_finished or report.trials >= LEAST_TRIALS
            work = work_of(result := opinion_of(report.hint)) if counts else 0
            if work > stored.work or self.rollout.is_finished:
                stored = stored._replace(written=time.time(), work=work, result=pack_result(result))
            store_rollout(database, stored._replace(trials=trials))
            if counts:
                self.corrections = correct(database, [self._form])
