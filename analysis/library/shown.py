"""A match as it is shown: the moves of the copy in use, with the notes, comments and stored analysis of them all."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, replace
from datetime import date
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from barpoint.analysis.comments import comments_of, set_comment
from barpoint.analysis.review import Question
from barpoint.engine.opinions import merged_opinions
from barpoint.engine.rules.match import Details, Match
from barpoint.engine.rules.position import Position

from .copies import Copy
from .counterparts import Place, counterparts, place_of, seated
from .notes import StoredNote, combined, read_stored_notes
from .signature import is_placeholder


class Note(NamedTuple):
    copy: Copy  # the one in use, unless that lacks the decision
    question: Question
    text: str


class ShownMatch:
    def __init__(self, database: sqlite3.Connection, copies: list[Copy], in_use: Copy) -> None:
        self.id, self.copies, self.in_use = in_use.match_id, copies, in_use
        self.stored_notes = [(copy, note) for copy in copies for note in read_stored_notes(database, copy)]
        self.counterparts = cache(counterparts)

    def number_of(self, copy: Copy) -> int:
        return self.copies.index(copy) + 1

    @cached_property
    def others(self) -> list[Copy]:
        """Those that can be read, the best first."""
        readable = (copy for copy in self.copies if copy is not self.in_use and copy.is_readable)
        return sorted(readable, key=lambda copy: copy.rank, reverse=True)

    def home_of(self, copy: Copy, place: Place) -> tuple[Copy, Place]:
        """Where a copy's decision is shown: in the first copy that has it."""
        for target in [self.in_use, *self.others] if copy.is_readable else []:
            if target is copy:
                break
            if question := self.counterparts(copy, target).get(place):
                return target, place_of(question)
        return copy, place

    @cached_property
    def notes(self) -> list[Note]:
        """In the order of the decisions."""
        written: dict[tuple[Copy, Place], list[StoredNote]] = defaultdict(list)
        comments: dict[tuple[Copy, Place], list[str]] = defaultdict(list)
        for copy, note in self.stored_notes:
            written[self.home_of(copy, note.place)].append(note)
        for copy in [self.in_use, *self.others]:
            for question, comment in _comments(copy):
                comments[self.home_of(copy, place_of(question))].append(comment)
        texts = {home: combined(written[home], comments[home]) for home in {*written, *comments}}
        noted = [copy for copy in [self.in_use, *self.others] if any(home[0] is copy for home in texts)]
        questions = ((copy, each) for copy in noted for each in chain(*copy.questions.values()))
        return [Note(copy, each, text) for copy, each in questions if (text := texts.get((copy, place_of(each))))]

    @cached_property
    def match(self) -> Match:
        match = self._with_missing_facts()
        match.games = [game.copy() for game in match.games]
        texts = {note.question: note.text for note in self.notes if note.copy is self.in_use}
        own = dict(_comments(self.in_use))
        for question in {**own, **texts}:
            if (text := texts.get(question, "")) != own.get(question):
                set_comment(match.games[question.game - 1], self.in_use.questions[question.game], question, text)
        for copy in self.others:
            if copy.stored.has_opinions:
                self._add_opinions(match, copy)
        return match

    @property
    def day(self) -> str:
        return day_of(self.match.details.date) or min(copy.added for copy in self.copies)

    def _with_missing_facts(self) -> Match:
        match = replace(self.in_use.record)
        # Most copies have the same facts, and need not be unpacked.
        by_facts: dict[object, Copy] = {}
        for copy in [self.in_use, *self.others]:
            by_facts.setdefault((copy.stored.names, copy.stored.details), copy)
        for other, _ in (seated(copy, self.in_use) for copy in by_facts.values() if copy is not self.in_use):
            first, second = (min(names, key=is_placeholder) for names in zip(match.names, other.names, strict=True))
            own, given = match.details, other.details
            facts = {each.name: getattr(own, each.name) or getattr(given, each.name) for each in fields(Details)}
            facts["date"] = day_of(own.date) or day_of(given.date) or facts["date"]
            facts["ratings"] = own.ratings if any(own.ratings) else given.ratings
            facts["comment"] = combined([], [own.comment or "", given.comment or ""]) or None
            match.names, match.details = (first, second), Details(**facts)
        return match

    def _add_opinions(self, match: Match, copy: Copy) -> None:
        for question in chain(*copy.questions.values()):
            opinions = copy.record.games[question.game - 1].events[question.event].opinions
            twin = self.counterparts(copy, self.in_use).get(place_of(question)) if opinions else None
            if twin and _asked(twin.action.position) == _asked(question.action.position):
                game = match.games[twin.game - 1]
                game.set_opinions(twin.event + 1, merged_opinions(game.events[twin.event].opinions, opinions))


def day_of(text: str | None) -> str | None:
    """None unless it is a clear date."""
    with suppress(ValueError):
        return date.fromisoformat(text or "").isoformat()
    return None


def _comments(copy: Copy) -> Iterator[tuple[Question, str]]:
    for number, questions in copy.questions.items() if copy.stored.has_comments else ():
        yield from (each for each in comments_of(copy.record.games[number - 1], questions).items() if each[1])


def _asked(position: Position) -> tuple[object, ...]:
    return position.board, position.dice, position.doubled, position.cube, position.match_length
