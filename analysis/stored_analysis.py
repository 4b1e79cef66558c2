"""Reads the opinions that came with a file as verdicts, and finds the notes that belong to each decision."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from barpoint.engine.hints import Hint, Probabilities
from barpoint.engine.opinions import OWN_ENGINE, Estimate, Opinion
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import Act, Decision, Position
from barpoint.engine.rules.turn import legal_results
from barpoint.engine.verdict import Verdict

from .comments import comments_of
from .opinion_hints import hint_of
from .review import Question, questions_of, verdict_on


class StoredHint(NamedTuple):
    """Another engine's answer to a position."""

    engine: str
    hint: Hint
    estimates: Sequence[Estimate]  # for each play, or for no double and double/take
    verdict: Verdict | None = None  # on the choice that was made, if one was

    @property
    def has_rollout(self) -> bool:
        return any(estimate.trials for estimate in self.estimates)


@dataclass(frozen=True)
class Notes:
    """What a file or a player had to say about one decision."""

    comment: str = ""
    hints: Sequence[StoredHint] = ()

    @property
    def is_notable(self) -> bool:
        """Whether it deserves a look even where barpoint finds no mistake."""
        return bool(self.comment) or any(
            each.has_rollout or (each.verdict and each.verdict.mark) for each in self.hints
        )


def position_notes(game: GameRecord) -> Notes:
    """The notes on a saved position."""
    return notes_of(game.start, game.comment, game.opinions)


def notes_of(position: Position, comment: str, opinions: Sequence[Opinion]) -> Notes:
    return Notes(comment, _other_hints(opinions, position, None))


class MatchNotes:
    """The notes of a match, by decision."""

    def __init__(self, match: Match) -> None:
        self._found: dict[tuple[int, int, Act], tuple[str, Sequence[Opinion]]] = {}
        self._read: dict[tuple[int, int, Act], Notes] = {}
        for number, questions in groupby(questions_of(match), lambda question: question.game):
            self._add_game(match.games[number - 1], list(questions))

    def on(self, verdict: Verdict) -> Notes:
        place = verdict.game, verdict.move, verdict.action.act
        if place not in self._read:
            comment, opinions = self._found.get(place, ("", ()))
            question = Question(verdict.game, verdict.move, verdict.action)
            hints = _other_hints(opinions, verdict.action.position, verdict.stored_by)
            judged = [each._replace(verdict=replace(_verdict(question, each), marks=verdict.marks)) for each in hints]
            self._read[place] = Notes(comment, judged)
        return self._read[place]

    def _add_game(self, game: GameRecord, questions: list[Question]) -> None:
        for question, comment in comments_of(game, questions).items():
            found = comment, game.events[question.event].opinions
            self._found[question.game, question.move, question.action.act] = found


def _other_hints(opinions: Sequence[Opinion], position: Position, judged_by: str | None) -> list[StoredHint]:
    """barpoint's own earlier answers are left out, and so are those of the engine whose verdicts are being shown."""
    others = [opinion for opinion in opinions if opinion.engine not in (OWN_ENGINE, judged_by)]
    return [hint for opinion in others if (hint := stored_hint(opinion, position))]


def stored_hint(opinion: Opinion, position: Position) -> StoredHint | None:
    return StoredHint(opinion.engine, *found) if (found := hint_of(opinion, position)) else None


def stored_verdicts(match: Match) -> Iterator[Verdict]:
    """The verdicts of each decision's first opinion, as if that engine had reviewed the match."""
    last = None
    for question in questions_of(match):
        action, opinions = question.action, match.games[question.game - 1].events[question.event].opinions
        for opinion in opinions[:1]:
            luck = opinion.luck if action.act == Act.PLAY else None
            if found := stored_hint(opinion, action.position):
                yield (last := replace(_verdict(question, found), luck=luck))
            elif luck is not None:
                # A roll that cannot be played has only its luck in a file.
                unplayed = verdict_on(question, _carried_over(last, action.position), None)
                yield (last := replace(unplayed, luck=luck, stored_by=opinion.engine))


def _verdict(question: Question, stored: StoredHint) -> Verdict:
    verdict, position = verdict_on(question, stored.hint, None), question.action.position
    if position.dice:
        # A file may list only some of the plays.
        has_choice = verdict.played is not None and len(legal_results(position.board, position.dice)) > 1
        verdict = replace(verdict, loss=verdict.loss if verdict.played else None, counts_for_error_rate=has_choice)
    return replace(verdict, stored_by=stored.engine)


def _carried_over(last: Verdict | None, position: Position) -> Hint:
    """The last figures that are known, so that a graph of the game goes on level."""
    if last is None:
        return Hint(position, Decision.PLAY, 0, True, 0.0, Probabilities(0.5, 0, 0, 0, 0), effort="0-ply")
    known = last.played or last.hint
    equity, chances = known.equity, known.probabilities
    if last.action.position.player != position.player:
        equity, chances = -equity, chances.for_opponent()
    return Hint(position, Decision.PLAY, known.plies, True, equity, chances, effort=last.hint.effort)
