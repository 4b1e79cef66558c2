"""A match's verdicts, which are kept by their decisions, so that a change of copy costs only the new ones."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import NamedTuple, Self

from barpoint.analysis.review import Question, questions_of
from barpoint.engine.errors import InputError
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import Act
from barpoint.engine.verdict import Verdict

from .records import DamagedRecord, is_damaged, pack_verdicts, unpack_verdicts
from .tallies import forget_tallies, store_tallies


class Analysis(NamedTuple):
    weights: str
    effort: str
    verdicts: dict[object, Verdict]

    @classmethod
    def of(cls, weights: str, effort: str, verdicts: Iterable[Verdict]) -> Self:
        return cls(weights, effort, {_key(verdict): verdict for verdict in verdicts})

    def joined(self, other: "Analysis | None") -> "Analysis":
        """Adds the other's verdicts, if they were made in the same way."""
        return self._replace(verdicts=other.verdicts | self.verdicts) if other and other[:2] == self[:2] else self

    def unanswered(self, match: Match) -> list[Question]:
        """Accepting a resignation has a verdict only if it was wrong."""
        questions = list(questions_of(match))
        answered_with = [questions[at - (each.action.act == Act.ACCEPT)] for at, each in enumerate(questions)]
        return [each for each, asked in zip(questions, answered_with, strict=True) if _key(asked) not in self.verdicts]


class NoSuchMatch(InputError):
    def __init__(self, match_id: int) -> None:
        super().__init__(f"the library has no match {match_id}")


def match_row(database: sqlite3.Connection, match_id: int) -> sqlite3.Row:
    """The row has the match's analysis too, still packed."""
    query = "SELECT * FROM named_matches LEFT JOIN analyses ON match = id WHERE id = ?"
    row: sqlite3.Row | None = database.execute(query, (match_id,)).fetchone()
    if row is None:
        raise NoSuchMatch(match_id)
    return row


def has_damaged_analysis(database: sqlite3.Connection, match_id: int) -> bool:
    return any(
        is_damaged(row[0]) for row in database.execute("SELECT verdicts FROM analyses WHERE match = ?", (match_id,))
    )


def analysis_in(row: sqlite3.Row) -> Analysis | None:
    with suppress(DamagedRecord):
        if row["weights"]:
            spare = unpack_verdicts(row["spare"]) if row["spare"] else []
            return Analysis.of(row["weights"], row["effort"], spare + unpack_verdicts(row["verdicts"]))
    return None


def store_analysis(database: sqlite3.Connection, match_id: int, match: Match, *offered: Analysis | None) -> None:
    """Stores whichever covers the most of the match. The games up to the first that lacks a verdict count as judged."""
    forget_analysis(database, match_id)
    if not (choices := [reduce(Analysis.joined, offered, each) for each in offered if each]):
        return
    analysis, unanswered = min(((each, each.unanswered(match)) for each in choices), key=lambda pair: len(pair[1]))
    games = min((question.game - 1 for question in unanswered), default=len(match.games))
    verdicts, spare = [], analysis.verdicts.copy()
    for question in questions_of(match):
        if question.game <= games and (found := analysis.verdicts.get(key := _key(question))):
            hint = replace(found.hint, position=question.action.position)
            verdicts.append(replace(found, game=question.game, move=question.move, action=question.action, hint=hint))
            spare.pop(key, None)
    database.execute(
        "INSERT INTO analyses SELECT id, ?, CASE WHEN copies > 1 THEN ? END FROM matches WHERE id = ?",
        (pack_verdicts(verdicts), pack_verdicts(spare.values()) if spare else None, match_id),
    )
    query = "UPDATE matches SET games_judged = ?, weights = ?, effort = ? WHERE id = ?"
    database.execute(query, (games, analysis.weights, analysis.effort, match_id))
    store_tallies(database, match_id, verdicts, [game.date for game in match.games])


def forget_analysis(database: sqlite3.Connection, match_id: int) -> None:
    database.execute("DELETE FROM analyses WHERE match = ?", (match_id,))
    forget_tallies(database, match_id)
    database.execute("UPDATE matches SET games_judged = 0, weights = NULL, effort = NULL WHERE id = ?", (match_id,))


def _key(decision: Question | Verdict) -> object:
    """The seats do not matter, nor the score of a money session. An opening roll's luck is counted in its own way."""
    action, position = decision.action, decision.action.position
    seen = position.mirrored() if position.player else position
    return seen if seen.match_length else replace(seen, score=(0, 0)), action.act, action.board, decision.move == 1
