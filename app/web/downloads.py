"""The files that the page hands out: matches and positions, each as a file name and its text, and reports."""

from dataclasses import replace

from barpoint.analysis.library.damage import damage_of
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.export import file_name, sgf_of
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.matches import read_match
from barpoint.analysis.library.queries import references
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.analysis.reviewed import MatchReport
from barpoint.app.reports.html import page
from barpoint.app.reports.library import as_csv
from barpoint.app.reports.library_positions import REFERENCE_COLUMNS, reference_row
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.protocol.lines import Problem
from barpoint.protocol.matchfiles.mat_writer import write_mat

from .saved_game import SavedGame, read_stored


def played_match(saved_game: str) -> tuple[str, str]:
    played = SavedGame(read_stored(saved_game)).finished
    if not played.games:
        raise InputError("no game has been finished yet")
    return "barpoint-match.mat", write_mat(played)


def kept_match(library: Library, match_id: int) -> tuple[str, str]:
    kept = read_match(library, match_id)
    return file_name(kept), sgf_of(kept)


def positions_csv(library: Library, filters: Filters) -> tuple[str, str]:
    return "barpoint-positions.csv", as_csv(REFERENCE_COLUMNS, list(map(reference_row, references(library, filters))))


def report(engine: Engine, library: Library, match_id: int) -> str:
    kept = read_match(library, match_id)
    if kept.effort is None or kept.games_judged < len(kept.match.games):
        raise InputError("the match has not been analysed yet")
    problems = [Problem(0, fault) for fault in damage_of(kept.match)]
    plan = replace(ReviewPlan.named(kept.effort), marks=library.marks)
    return page(engine, MatchReport(kept.source, plan, problems, kept.match, kept.verdicts))
