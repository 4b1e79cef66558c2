"""Analyses a library's matches and reference positions for a command, with a progress bar."""

from collections.abc import Sequence

from barpoint.analysis.library.answering import ReferenceAnalyser
from barpoint.analysis.library.judging import LibraryAnalyser
from barpoint.engine.errors import InputError
from barpoint.engine.workers.pool import open_pool

from . import options
from .console import Console

_SECONDS_WORTH_A_POOL = 2


def analyse_all(analyser: LibraryAnalyser, ids: Sequence[int], workers: int | None) -> int:
    """Returns the number of matches that failed, which do not hold up the others."""
    if not ids:
        return 0
    failures = []
    with open_pool(workers, None, analyser.engine.weights) as pool, options.progress_bar(len(ids), "matches") as bar:
        bar.unit_scale = True
        for done, match_id in enumerate(ids):
            try:
                for share in analyser.analyse(match_id, pool, is_watched=False):
                    bar.update(done + share - bar.n)
            except InputError as error:
                failures.append(f"Match {match_id} cannot be analysed: {error}")
    Console(has_files_to_write=True).warn(*failures)
    return len(failures)


def answer_all(analyser: ReferenceAnalyser, positions: dict[int, str], workers: int | None) -> None:
    if not positions:
        return
    workers = 1 if len(positions) * analyser.effort.cost < _SECONDS_WORTH_A_POOL else workers
    with (
        open_pool(workers, None, analyser.engine.weights) as pool,
        options.progress_bar(len(positions), "positions") as bar,
    ):
        for count in analyser.analyse(positions, pool):
            bar.update(count)
