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

from .corrections import Correction, plays_made, retally
from .database import Library
from .rollouts import (
    LARGEST_ERROR,
    StoredRollout,
    earlier_trials,
    extent_of,
    is_exact_enough,
    key_of,
    method_key,
    pack_result,
    result_in,
    results_for,
    settings_of,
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
        self._key = key_of(position), method_key(engine.weights.fingerprint, settings.for_trials)
        self.corrections: list[Correction] = []
        with library.reading() as database:
            stored = stored_rollout(database, *self._key)
            also = [*named, *(plays_made(database, position) if position.dice else ())]
        # No trial that has counted is given up.
        if result := result_in(stored):
            settings = structs.replace(settings, trials=max(settings.trials, settings_of(result)[1]))
        if earlier := earlier_trials(stored):
            also += earlier.subject.results
            settings = structs.replace(settings, stop=settings.stop and earlier.settings.stop)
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

    def why_it_does_not_count(self) -> str | None:
        counting, report = result_at(self._library, self._form), self.rollout.report()
        if not report.results:
            return None
        if not is_exact_enough(result := opinion_of(report.hint)):
            return f"its standard error is above {LARGEST_ERROR}"
        return "another of this position was more work" if counting and work_of(counting) > work_of(result) else None

    def _save(self) -> None:
        """Another job may have gone further meanwhile, so the trials and the result are replaced only by more."""
        with self._library.writing() as database:
            stored = stored_rollout(database, *self._key) or StoredRollout(*self._key, 0, 0, None, None)
            if self.rollout.trials_played >= extent_of(stored)[1]:
                saved = SavedRollouts(self._engine.weights.fingerprint, self._settings, [self.rollout])
                stored = stored._replace(trials=saved.encode())
            if result := self._result_beyond(result_in(stored)):
                stored = stored._replace(written=time.time(), work=work_of(result), result=pack_result(result))
            store_rollout(database, stored)
            if result or self.rollout.is_finished:
                self.corrections = retally(database, {self._form})

    def _result_beyond(self, before: Opinion | None) -> Opinion | None:
        """None while it has too few trials to count, or adds nothing."""
        report, is_finished = self.rollout.report(), self.rollout.is_finished
        if not is_finished and report.trials < LEAST_TRIALS:
            return None
        result = opinion_of(report.hint)
        if not before or work_of(result) > work_of(before):
            return result
        has_new_plays = not result.estimates.keys() <= before.estimates.keys()
        return result if is_finished and (has_new_plays or work_of(result) == work_of(before)) else None
