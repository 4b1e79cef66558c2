import gzip
import random
import re
from dataclasses import replace

import pytest
from match_files import bgf_file, random_match, story, xg_file, xg_header, xg_record, xg_records, xg_turn
from support import RACE, ROOT

from barpoint.engine.errors import InputError
from barpoint.engine.rules.match import Details
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.importing import import_file
from barpoint.protocol.matchfiles import xg_archive
from barpoint.protocol.matchfiles.smile import decode_smile

SHARED = ROOT.parent / "shared"


@pytest.fixture
def read(tmp_path):
    def only_content(content):
        (path := tmp_path / "without a suffix").write_bytes(content)
        [imported] = import_file(path)
        return imported

    return only_content


@pytest.mark.parametrize("rules", [{"length": 5}, {"length": 3}, {"jacoby": True, "beavers": True}])
def test_an_xg_match(read, rules):
    match = replace(random_match(2, **rules), names=("Zoë", "山田"))
    replayed = read(xg_file(xg_records(match)))
    assert (replayed.problems, replayed.assumptions, replayed.match.names) == ([], [], match.names)
    assert [game.actions for game in replayed.match.games] == [game.actions for game in match.games]
    assert story(replayed.match) == story(match)
    assert replayed.match.details == Details("2024-03-01", "Club night", None, "Köln", (1712.5, 1600))


@pytest.mark.parametrize(("ending", "resignation"), [(101, (1, 1)), (104, None)])
def test_an_xg_game_from_a_set_position_that_ends_after_a_roll(read, ending, resignation):
    position = read_position(f"{RACE}:QYnqACAAIAAE")
    end = xg_record(4, (12, "2i4x3i", 4, 4, 1, 2, ending))
    replayed = read(xg_file([xg_header(position), xg_record(1, (12, "2i", 2, 4)), *xg_turn(position), end]))
    [game] = replayed.match.games
    assert (replayed.problems, gnubg_id(game.actions[0].position)) == ([], gnubg_id(position))
    assert (game.final_score(), game.resigned_at and game.resigned_at.resignation) == ((4, 4), resignation)


@pytest.mark.parametrize("stakes", ["QYnqACAAIAAE", "AYHqACAAIAAE", "8AngACAAMAAE", "MAEAAAAAAAAA", "cBEAAAAAAAAE"])
def test_an_xg_position(read, stakes):
    position = read_position(f"{RACE}:{stakes}")
    game = xg_record(1, (12, "2i?", *position.score, position.crawford))
    listed = read(xg_file([xg_header(position), game, *xg_turn(position, doubled=position.doubled)]))
    assert [found for _, found in listed.positions()] == [position]


@pytest.mark.parametrize("length", [0, 5])
def test_a_bgblitz_match(read, length):
    match = random_match(2, length)
    replayed = read(bgf_file(match))
    assert (replayed.problems, replayed.match.names, story(replayed.match)) == ([], match.names, story(match))


def test_files_that_are_refused(read, monkeypatch):
    monkeypatch.setattr(xg_archive, "MOST_UNPACKED", 2_000_000)
    xg, bgf = xg_file(xg_records(random_match(1))), bgf_file(random_match(1))
    for content, reason in (
        (xg[:-1000], "damaged or truncated"),
        (xg[:9000] + b"damage" + xg[9006:], "damaged or truncated"),
        (b"RGMH", "damaged or truncated"),
        (xg_file([bytes(3_000_000)]), "more than the limit of 2 MB"),
        (xg_file([xg_header(Position(), variation=2)]), "Hypergammon"),
        (bgf[:-100], "cannot decode"),
        (bgf.partition(b"\n")[0] + b"\n" + gzip.compress(bytes(17_000_000), 1), "more than the limit of 16 MB"),
    ):
        with pytest.raises(InputError, match=reason):
            read(content)


def test_damaged_xg_records_give_a_sound_match_or_a_clear_error(read):
    rng, sound = random.Random(1), 0
    records = xg_records(random_match(2, 3))[:12]
    for _ in range(300):
        damaged = list(map(bytearray, records))
        for _ in range(4):
            rng.choice(damaged)[rng.randrange(8, 136)] = rng.choice([0, 1, 2, 127, 128, 255])
        try:
            replayed = read(xg_file(damaged))
        except InputError:
            continue
        sound += all(action.position.check() for game in replayed.match.games for action in game.actions)
    assert 200 < sound < 300


@pytest.mark.skipif(not (SHARED / "xg").exists(), reason="needs match files that are not part of the project")
def test_real_files_from_xg():
    rows = re.findall(r"\| `(\S+)` \| (\d+) \| (\d+) \| (\d+)-(\d+) ", (SHARED / "xg/README.md").read_text())
    assert rows
    for name, *figures in rows:
        [replayed] = import_file(SHARED / "xg" / name)
        match = replayed.match
        assert replayed.problems == []
        assert [match.length, len(match.games), *match.games[-1].final_score()] == list(map(int, figures))


def test_smile_has_long_and_accented_texts_large_numbers_and_references():
    name = "Zoë Müller".encode()
    fields = [
        b"\x83name",
        bytes([0x7E + len(name)]),
        name,
        b"\x84event\xe0",
        b"e" * 70,
        b"\xfc\x84limit\x24\x01\x00\x80",
    ]
    repeated = b"\xfa\x40\x01\x42\xc3\x41\x29\x00\x3f\x78" + bytes(7) + b"\xfb"
    assert decode_smile(b":)\n\x03\xf8\xfa" + b"".join(fields) + b"\xfb" + repeated + b"\xf9") == [
        {"name": "Zoë Müller", "event": "e" * 70, "limit": 4096},
        {"name": "Zoë Müller", "limit": -2, "event": 1.0},
    ]
