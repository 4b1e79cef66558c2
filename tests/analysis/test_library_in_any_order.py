"""Whatever copies are added, in whatever order, among exports and imports: nothing is lost and no game counts twice."""

import random
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count

import pytest
from damaging import DAMAGE
from match_files import only_match, story
from support import FIXTURES

from barpoint.analysis.library import queries
from barpoint.analysis.library.adding import add_match
from barpoint.analysis.library.counterparts import place_of
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.drills import drill_queue, record_answer
from barpoint.analysis.library.editing import change_note, use_copy
from barpoint.analysis.library.export import export
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.judging import LibraryAnalyser
from barpoint.analysis.library.matches import match_ids, read_match, read_shown, read_verdict
from barpoint.analysis.library.restoring import restore
from barpoint.analysis.library.standings import standings
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.app.reports.library import standing_row
from barpoint.engine.effort import at_plies
from barpoint.engine.errors import InputError

NOW = datetime(2030, 1, 1, tzinfo=UTC)
SEEDS = 2
# A record with fewer actions, under another name or date, cannot be told from another game.
TOO_FEW_TO_KNOW = 8
# gnubg played these against itself, with some noise.
ORIGINALS = [(FIXTURES / f"gnubg-{name}.mat").read_text() for name in ("one-point", "three-point", "session")]


def damaged_copies(kinds, rng):
    """Each kind of damage by itself, and then with another."""
    for damage in kinds:
        for both in ([damage], [damage, rng.choice(DAMAGE)]):
            text = rng.choice(ORIGINALS)
            for each in both:
                text = each(text, rng)
            with suppress(InputError):
                match = only_match(text).match
                if max(len(game.actions) + len(game.unfollowed) for game in match.games) >= TOO_FEW_TO_KNOW:
                    yield from [match] * any(game.actions for game in match.games)


class Trial:
    """It moves among several libraries, and in the end imports them all into one."""

    def __init__(self, folder, engine, rng):
        self.paths, self.engine, self.rng = (folder / str(number) for number in count()), engine, rng
        self.library, self.exports = Library(next(self.paths)), []
        self.notes, self.deleted, self.drills = set(), set(), 0

    def run(self, matches):
        steps = [self.analyse, self.write_note, self.delete_note, self.export, self.move_on, self.import_one]
        for match in self.rng.sample(matches, len(matches)):
            add_match(self.library, match, "")
            self.rng.choice(steps)()
        for path in self.rng.sample(self.exports, len(self.exports)):
            assert restore(self.library, path, int).left_out == []
        self.analyse()
        return self

    def analyse(self):
        analyser = LibraryAnalyser(self.library, self.engine, ReviewPlan(at_plies(0)))
        for match_id in analyser.waiting():
            list(analyser.analyse(match_id))

    def all_shown(self):
        return [read_shown(self.library, match_id)[0] for match_id in match_ids(self.library)]

    def write_note(self):
        shown, line = self.rng.choice(self.all_shown()), f"Note {self.rng.random()}"
        question = self.rng.choice([each for game in shown.in_use.questions.values() for each in game])
        change_note(self.library, shown.id, place_of(question), lambda before: f"{before}\n{line}")
        self.notes.add(line)

    def delete_note(self):
        self.write_note()
        self.export()
        shown, note = next((s, note) for s in self.all_shown() for note in s.notes if note.copy is s.in_use)
        change_note(self.library, shown.id, place_of(note.question), lambda _: "")
        self.deleted |= set(note.text.splitlines())

    def export(self):
        self.exports.append(next(self.paths))
        assert export(self.library, self.exports[-1], False, int).left_out == []

    def move_on(self):
        self.export()
        self.library = Library(next(self.paths))

    def import_one(self):
        for path in self.rng.sample(self.exports, min(len(self.exports), 1)):
            assert restore(self.library, path, int).left_out == []

    def figures(self):
        listed = [each._replace(id=0, notes=0) for each in queries.listing(self.library, Filters())]
        mistakes = [each._replace(match=0) for each in queries.mistakes(self.library, Filters())]
        rows = [standing_row(each, "date") for each in standings(self.library, Filters(), "date")]
        return [sorted(map(repr, each)) for each in (listed, mistakes, rows)]

    def note_lines(self):
        return sorted(line for shown in self.all_shown() for note in shown.notes for line in note.text.splitlines())


@pytest.mark.parametrize("seed", range(SEEDS))
def test_nothing_is_lost_or_counted_twice(tmp_path, engine, seed):
    rng, whole = random.Random(seed), [only_match(text).match for text in ORIGINALS]
    matches = [*whole, *damaged_copies(DAMAGE[seed % SEEDS :: SEEDS], rng)]
    matches = [match.mirrored() if rng.random() < 0.3 else match for match in matches]
    trial, other = (Trial(tmp_path / name, engine, rng).run(matches) for name in "ab")
    assert trial.figures() == other.figures()

    in_use = sorted(len(shown.match.games) for shown in trial.all_shown())
    assert in_use == sorted(len(match.games) for match in whole)
    assert trial.note_lines() == sorted(trial.notes - trial.deleted)

    had_back = []
    for shown in trial.all_shown():
        for number in range(1, len(shown.copies) + 1):
            use_copy(trial.library, shown.id, number)
            had_back.append(story(read_match(trial.library, shown.id).match))
            assert trial.note_lines() == sorted(trial.notes - trial.deleted)
    assert all(story(match) in had_back for match in matches)


def test_a_drill_keeps_its_history_when_the_seats_and_the_score_change(library_path, engine):
    library, match = Library(library_path), only_match(ORIGINALS[1]).match
    analyser = LibraryAnalyser(library, engine, ReviewPlan(at_plies(0)))
    add_match(library, only_match(ORIGINALS[1].replace("3 point", "9 point")).match.mirrored(), "")
    list(analyser.analyse(1))
    record_answer(library, read_verdict(library, *drill_queue(library, Filters(), NOW).first.values()), NOW)
    add_match(library, match, "")
    for number in (2, 1):
        use_copy(library, 1, number)
        list(analyser.analyse(1))
        assert drill_queue(library, Filters(), NOW).later == 1
