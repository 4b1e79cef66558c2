"""The files that the page hands out: matches, each as a file name and its text, and reports."""

from barpoint.analysis.library.database import Library
from barpoint.analysis.library.export import file_name, sgf_of
from barpoint.analysis.library.matches import read_match
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.analysis.reviewed import MatchReport
from barpoint.app.reports.html import page
from barpoint.engine.errors import InputError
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


def report(library: Library, match_id: int) -> str:
    kept = read_match(library, match_id)
    if kept.effort is None:
        raise InputError("the match has not been analysed yet")
    return page(MatchReport(kept.source, ReviewPlan.named(kept.effort), [], kept.match, kept.verdicts))
