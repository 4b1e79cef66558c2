"""Puts the games that are played on the page into the library."""

from msgspec import structs

from barpoint.analysis.library.adding import OnCopy
from barpoint.analysis.library.matches import has_match
from barpoint.engine.errors import BarpointError

from .analyst import Analyst
from .saved_game import MOST_EVENTS, SavedGame, Stored


def keep_games(analyst: Analyst, saved: SavedGame, is_left: bool = False) -> None:
    """Keeps those that are finished, and if the match `is_left`, also one that the human has begun."""
    stored, played = saved.stored, saved.match if is_left and saved.is_under_way else saved.finished
    keep_earlier_matches(analyst, stored)
    if len(played.games) <= stored.games_kept:
        return
    # A money session has no end, so each day of it is an entry.
    is_new_day = not played.length and saved.day_of(stored.games_kept) != saved.day_of(stored.games_deleted)
    if stored.kept_as and (is_new_day or not has_match(analyst.library, stored.kept_as)):
        stored.games_deleted, stored.kept_as = stored.games_kept, None
    if any(game.actions for game in played.games[stored.games_deleted :]):
        stored.kept_as = analyst.take(saved.for_the_library(played.games), "played here", OnCopy.CONTINUE).id
    stored.games_kept = len(played.games)


def keep_earlier_matches(analyst: Analyst, stored: Stored) -> None:
    while stored.unkept:
        keep_games(analyst, SavedGame(stored.unkept[0]), is_left=True)
        del stored.unkept[0]


def leave_match(analyst: Analyst, saved: SavedGame) -> list[Stored]:
    """Returns what the library could not take, for the next saved game to hold until it can."""
    try:
        keep_games(analyst, saved, is_left=True)
    except BarpointError:
        unkept = [*saved.stored.unkept, structs.replace(saved.stored, unkept=[])]
        if sum(len(each.events) for each in unkept) > MOST_EVENTS // 2:
            raise
        return unkept
    return []
