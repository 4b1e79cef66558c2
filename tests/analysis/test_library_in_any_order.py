"""Whatever is done to a library, in whatever order, no move, note or drill is lost and no match counts twice."""

import random
import re
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import pytest
from match_files import only_match, random_match

from barpoint.analysis.library import queries
from barpoint.analysis.library.adding import add_match
from barpoint.analysis.library.cards import drilled_positions
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.drills import record_answer
from barpoint.analysis.library.export import export
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.judging import LibraryAnalyser
from barpoint.analysis.library.matches import delete_matches, match_ids, read_match, read_verdict
from barpoint.analysis.library.players import join_names, players
from barpoint.analysis.library.restoring import restore
from barpoint.analysis.library.standings import standings
from barpoint.analysis.review import count_decisions
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.engine.effort import at_plies
from barpoint.protocol.importing import import_file
from barpoint.protocol.matchfiles.mat_writer import write_mat
from barpoint.protocol.matchfiles.sgf_writer import write_sgf

MATCHES = [
    replace(random_match(seed, length), names=(f"Ann {seed}", f"Bob {seed}"))
    for seed, length in ((11, 0), (12, 3), (13, 5), (14, 0))
]


def moves(game):
    return [(action.act, action.position.board, action.position.dice, action.board) for action in game.actions]


@dataclass
class Expected:
    """What the library must hold of one match."""

    sound_games: set = field(default_factory=set)
    notes: set = field(default_factory=set)
    drills: set = field(default_factory=set)

    def __or__(self, other):
        return Expected(self.sound_games | other.sound_games, self.notes | other.notes, self.drills | other.drills)


class Trial:
    def __init__(self, folder, engine, seed):
        self.folder, self.engine, self.rng = folder, engine, random.Random(seed)
        self.library, self.expected, self.joined, self.exports = Library(folder / "0"), {}, set(), []

    def new_path(self):
        return self.folder / f"{self.rng.random()}"

    def entries(self):
        return [read_match(self.library, match_id) for match_id in match_ids(self.library)]

    def number_of(self, entry):
        """Every copy keeps one of the names."""
        return next(at for at, match in enumerate(MATCHES) if set(match.names) & set(entry.match.names))

    def add(self, is_damaged=False):
        number = self.rng.randrange(len(MATCHES))
        match = MATCHES[number]
        copy = replace(match, games=[game.copy() for game in match.games[: self.rng.randint(1, len(match.games))]])
        if self.rng.random() < 0.3:
            copy = replace(copy, names=(copy.names[0], "Player 2"))
        copy, gained = copy.mirrored() if self.rng.random() < 0.5 else copy, Expected(set(range(len(copy.games))))
        if is_damaged:
            lines = write_mat(copy).splitlines()
            del lines[self.rng.choice([at for at, line in enumerate(lines) if re.match(r" *([5-9]|\d\d)\) \d", line)])]
            copy = only_match("\n".join(lines)).match
            gained = Expected({at for at, game in enumerate(copy.games) if moves(game) == moves(match.games[at])})
        else:
            game, note = self.rng.choice(copy.games), f"Note {self.rng.random()}"
            game.set_comment(self.rng.randint(0, len(game.actions)), note)
            copy, gained.notes = only_match(write_sgf(copy)).match, {note}
        add_match(self.library, copy, "")
        self.expected[number] = self.expected.get(number, Expected()) | gained

    def add_damaged(self):
        self.add(is_damaged=True)

    def analyse(self):
        analyser = LibraryAnalyser(self.library, self.engine, ReviewPlan(at_plies(0)))
        for match_id in analyser.waiting()[:1]:
            list(analyser.analyse(match_id))

    def drill(self):
        for mistake in self.rng.sample(found := queries.mistakes(self.library, Filters()), min(len(found), 2)):
            record_answer(self.library, read_verdict(self.library, mistake.match, mistake.step), datetime.now(UTC))
            self.expected[self.number_of(read_match(self.library, mistake.match))].drills.add(mistake.xgid)

    def join(self):
        names = [player.name for player in players(self.library) if player.name.startswith("Ann")]
        if len(names) > 1:
            join_names(self.library, names[0], [names[1]])

    def delete(self):
        for entry in self.rng.sample(entries := self.entries(), min(len(entries), 1)):
            delete_matches(self.library, [entry.id])
            del self.expected[self.number_of(entry)]

    def export(self):
        path = self.new_path()
        assert export(self.library, path, False, int).left_out == []
        self.exports.append((path, {number: each | Expected() for number, each in self.expected.items()}))

    def import_an_export(self):
        for path, expected in self.rng.sample(self.exports, min(len(self.exports), 1)):
            assert restore(self.library, path, int).left_out == []
            self.expected |= {at: self.expected.get(at, Expected()) | each for at, each in expected.items()}

    def add_an_exports_files(self):
        for path, expected in self.exports[-1:]:
            for file in path.glob("*.sgf"):
                add_match(self.library, import_file(file)[0].match, "")
            self.expected |= {
                at: self.expected.get(at, Expected()) | replace(each, drills=set()) for at, each in expected.items()
            }

    def start_afresh_from_an_export(self):
        def everything():
            with self.library.reading() as database:
                cards = sorted(map(tuple, database.execute("SELECT * FROM cards")))
            figures = queries.listing(self.library, Filters()), queries.mistakes(self.library, Filters())
            return cards, players(self.library), figures, [entry.packed for entry in self.entries()]

        before = everything()
        self.export()
        self.library = Library(self.new_path())
        restore(self.library, self.exports[-1][0], int)
        assert everything() == before

    def check(self):
        entries = self.entries()
        assert sorted(map(self.number_of, entries)) == sorted(self.expected)
        with self.library.reading() as database:
            drilled = drilled_positions(database)
        for entry in entries:
            number, games = self.number_of(entry), entry.match.games
            expected, comments = self.expected[number], [x.comment for game in games for x in (game, *game.events)]
            assert len(games) <= len(MATCHES[number].games)
            assert all(moves(games[at]) == moves(MATCHES[number].games[at]) for at in expected.sound_games)
            assert sorted("\n".join(filter(None, comments)).splitlines()) == sorted(expected.notes)
            assert expected.drills <= drilled
            judged = replace(entry.match, games=games[: entry.games_judged])
            assert count_decisions(judged) - len(games) <= len(entry.verdicts) <= count_decisions(judged)
        rolls = sum(verdict.luck is not None for entry in entries for verdict in entry.verdicts)
        assert sum(each.rating.rolls for each in standings(self.library, Filters())) == rolls


STEPS = [
    *[Trial.add, Trial.add_damaged, Trial.analyse] * 2,
    *[Trial.drill, Trial.join, Trial.delete, Trial.export, Trial.import_an_export],
    *[Trial.add_an_exports_files, Trial.start_afresh_from_an_export],
]


@pytest.mark.parametrize("seed", range(2))
def test_nothing_is_lost_or_counted_twice(tmp_path, engine, seed):
    trial = Trial(tmp_path, engine, seed)
    for _ in range(3):
        for step in trial.rng.sample(STEPS, len(STEPS)):
            step(trial)
            trial.check()
