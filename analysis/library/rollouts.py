"""Keeps rollouts by position, so that each serves every match and reference position that has it."""

import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import json

from barpoint.analysis.review import with_rollouts
from barpoint.analysis.rollouts.rollout import Rollout
from barpoint.analysis.rollouts.saved import decode_rollouts
from barpoint.analysis.sameness import rollout_form
from barpoint.engine.errors import InputError
from barpoint.engine.opinions import Opinion
from barpoint.engine.rules.position import Position
from barpoint.engine.search.trials import TrialSettings
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.xgid import xgid, xgids

from .records import DamagedRecord, reading_record

# In place of the weights, for a rollout whose trials were not kept.
FROM_A_FILE = "file"
# A rollout with a larger standard error says less than any search, and does not count.
LARGEST_ERROR = 0.15

# Without it a trial is quicker, but its variance is many times larger.
_WORTH_WITHOUT_VARIANCE_REDUCTION = 0.1


class StoredRollout(NamedTuple):
    """A row of the table `rollouts`."""

    position: str
    method: str
    written: float
    work: float
    result: bytes | None
    trials: bytes | None


def key_of(position: Position) -> str:
    return xgid(rollout_form(position))


def method_key(weights: str, settings: TrialSettings) -> str:
    """Trials can be added together only where this is the same."""
    return f"{weights} {settings.plies} {settings.truncate} {settings.seed} {settings.variance_reduction:d}"


def settings_of(result: Opinion) -> tuple[TrialSettings, int]:
    """With the trials of the first choice."""
    first = next(iter(result.estimates.values()))
    return TrialSettings(first.seed, first.truncate, first.variance_reduction, first.plies), first.trials


def work_of(result: Opinion) -> float:
    settings, trials = settings_of(result)
    worth = 1 if settings.variance_reduction else _WORTH_WITHOUT_VARIANCE_REDUCTION
    return worth * trials * float(settings.seconds_a_trial())


def is_exact_enough(result: Opinion) -> bool:
    return all((each.standard_error or 0) <= LARGEST_ERROR for each in result.estimates.values())


def results_for(database: sqlite3.Connection, positions: Iterable[Position]) -> dict[Position, Opinion]:
    """By `rollout_form`. Of a position's rollouts, the one that was the most work counts."""
    if not database.execute("SELECT 1 FROM rollouts").fetchone():
        return {}
    forms = list(set(map(rollout_form, positions)))
    by_key, results = dict(zip(xgids(forms), forms, strict=True)), {}
    for key, result in database.execute(
        "SELECT position, result FROM rollouts WHERE position IN (SELECT value FROM json_each(?)) AND result NOT NULL"
        " ORDER BY work, written",
        (json.encode(list(by_key)).decode(),),
    ):
        with suppress(DamagedRecord):
            if is_exact_enough(opinion := unpack_result(result)):
                results[by_key[key]] = opinion
    return results


def corrected(database: sqlite3.Connection, searched: Sequence[Verdict]) -> list[Verdict]:
    return with_rollouts(searched, results_for(database, (verdict.action.position for verdict in searched)))


def stored_rollout(database: sqlite3.Connection, key: str, method: str) -> StoredRollout | None:
    row = database.execute("SELECT * FROM rollouts WHERE (position, method) = (?, ?)", (key, method)).fetchone()
    return row and StoredRollout(*row)


def store_rollout(database: sqlite3.Connection, rollout: StoredRollout) -> None:
    database.execute("REPLACE INTO rollouts VALUES (?, ?, ?, ?, ?, ?)", rollout)


def earlier_trials(stored: StoredRollout | None) -> Rollout | None:
    """None if they are damaged: they can be played again."""
    with suppress(InputError):
        if stored and stored.trials:
            return decode_rollouts(stored.trials, "a rollout").rollouts[0]
    return None


def result_in(stored: StoredRollout | None) -> Opinion | None:
    """None if it is damaged: the trials give it again."""
    with suppress(DamagedRecord):
        return unpack_result(stored.result) if stored and stored.result else None
    return None


def extent_of(stored: StoredRollout | None) -> tuple[float, int]:
    """The work of its result, and the trials that it has. What is damaged counts for nothing."""
    result, trials = result_in(stored), earlier_trials(stored)
    return work_of(result) if result else 0, trials.trials_played if trials else 0


def pack_result(result: Opinion) -> bytes:
    return zlib.compress(json.encode(result))


def unpack_result(packed: bytes) -> Opinion:
    with reading_record("result"):
        result = json.decode(zlib.decompress(packed), type=Opinion)
        if not result.estimates:
            raise ValueError
    return result
