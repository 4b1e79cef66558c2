import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FIXTURES, RACE, ROOT, START, gnubg_script, played_matches, random_games

from barpoint.engine.errors import InputError
from barpoint.engine.rules.game import Match
from barpoint.protocol.files import LARGEST_FILE, read_text
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.importing import import_text
from barpoint.protocol.matchfiles.mat_writer import write_mat

SHORT = (FIXTURES / "short.mat").read_text("utf-8")
SHARED_MATCHES = ROOT.parent / "shared/matches"


def story(match):
    return [
        (
            game.winner,
            game.points,
            [(a.act, a.board, a.position.dice, a.position.cube, a.position.crawford) for a in game.actions],
        )
        for game in match.games
    ]


def only_match(text):
    [replayed] = import_text(text)
    return replayed


@pytest.fixture(scope="module")
def sgf(tmp_path_factory):
    path = tmp_path_factory.mktemp("sgf") / "short.sgf"
    gnubg_script([f"import mat {FIXTURES / 'short.mat'}", f"save match {path}"])
    return path.read_text("utf-8")


def test_written_matches_read_back_and_so_does_what_gnubg_makes_of_them(engine, tmp_path):
    matches = [*played_matches(engine, 12, 5), Match(("a", "b"), 0, random_games(4, seed=1))]
    for match in matches:
        (tmp_path / "ours.mat").write_text(text := write_mat(match))
        gnubg_script(
            [
                "set jacoby off",
                f"import mat {tmp_path}/ours.mat",
                f"save match {tmp_path}/g.sgf",
                f"export match mat {tmp_path}/g.mat",
            ]
        )
        for form in (text, (tmp_path / "g.sgf").read_text(), (tmp_path / "g.mat").read_text()):
            replayed = only_match(form)
            assert (replayed.problems, replayed.match.names, story(replayed.match)) == ([], match.names, story(match))
    assert any(game.start.crawford for match in matches for game in match.games)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings(tmp_path, encoding, newline):
    (path := tmp_path / "match").write_bytes(SHORT.replace("\n", newline).encode(encoding))
    replayed = only_match(read_text(path))
    assert (replayed.match.names, replayed.problems) == (("Zoë 1", "Max Power"), [])
    assert story(replayed.match) == story(only_match(SHORT).match)


@pytest.mark.parametrize(
    ("clean", "other"),
    [
        ("65: 24/13    ", "56: 24/18 18/13"),
        ("66:\n", "66: Cannot Move\n"),
        ("bar/23 bar/24", "25/23 Bar/24"),
        (" Drops       ", " Passes      "),
        ("24/20* 24/22*", "24/20 24/22  "),
        ("      Wins 4", "  5)  Wins 4"),
        ("13/3(2)                 21", "13/8 13/8 8/3 8/3 21"),
        ("\n  2) 65", " ; a comment\n; 2) 11: 6/5(4)\n  2) 65"),
    ],
)
def test_other_programs_spellings(clean, other):
    assert clean in SHORT
    replayed = only_match(SHORT.replace(clean, other))
    assert (replayed.problems, story(replayed.match)) == ([], story(only_match(SHORT).match))


def test_an_illegal_play_is_reported_and_the_game_goes_on():
    replayed = only_match(SHORT.replace("65: 24/13", "65: 24/14"))
    [(line, message)] = replayed.problems
    assert line == 8 and "illegal" in message
    assert [action.board is None for action in replayed.match.games[0].actions[:4]] == [False, True, False, False]


@pytest.mark.parametrize("play", ["65: ???? ", "65: 20/9 ", "65: xx/13", "75: 24/13"])
def test_a_play_that_cannot_be_followed_costs_only_the_rest_of_its_game(play):
    replayed = only_match(SHORT.replace("65: 24/13", play))
    assert [problem.line for problem in replayed.problems] == [8]
    assert story(replayed.match)[1] == story(only_match(SHORT).match)[1]
    assert replayed.match.games[0].final_score() == (0, 1)


def test_a_truncated_file_gives_its_complete_part_and_says_so(sgf):
    for text in (SHORT[: SHORT.index("13/3(2)") + 3], SHORT[: SHORT.index(" Game 2")], sgf[:-30]):
        replayed = only_match(text)
        assert story(replayed.match)[0] == story(only_match(SHORT).match)[0]
        assert "truncated" in replayed.problems[-1].message


def test_beavers_are_followed():
    text = SHORT.replace("3 point", "0 point").replace(
        "  3)  Takes                      66:",
        "  3)  Beavers => 4                Takes\n  4)                             66:",
    )
    replayed = only_match(text)
    position = replayed.match.games[1].position
    assert (replayed.problems, position.cube, position.cube_owner) == ([], 4, 0)


def test_an_sgf_game_from_a_set_position(tmp_path):
    asked = f"{RACE}:QYnqACAAIAAE"
    gnubg_script(["set player 0 human", f"set gnubgid {asked}", "9/4 9/7", f"save match {tmp_path}/g.sgf"])
    [action, *_] = only_match((tmp_path / "g.sgf").read_text()).match.games[0].actions
    assert gnubg_id(action.position) == asked and action.board


@settings(max_examples=300)
@given(
    st.booleans(),
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 30), st.text("0123456789:/()[];\\ \nWBbar?*=-é", max_size=6)),
        max_size=3,
    ),
)
def test_damage_gives_a_result_or_a_clear_error(sgf, use_sgf, edits):
    text = sgf if use_sgf else SHORT
    for where, cut, inserted in edits:
        at = int(where * len(text))
        text = text[:at] + inserted + text[at + cut :]
    with suppress(InputError):
        for replayed in import_text(text):
            assert all(action.position.check() for game in replayed.match.games for action in game.actions)


@pytest.mark.parametrize(
    "text",
    [
        f"{START} 31\n\n# note\n{RACE}\n",
        f'id,position,dice,note\n1,{START},31,"a, b"\n2,{RACE},,65 next\n',
        f"My positions\n\nNr;Roll;Position ID;Match ID\n12;3-1;{START};cAkAAAAAAAAA\n;;;\n13;;{RACE};cAkAAAAAAAAA\n",
        f"Die 1\tDie 2\tGNUBG ID\tScore\n1\t3\t{START}\t42\n\t\t{RACE}\t42\n",
        f"Lösung:\n GNU Backgammon  Position ID: {START}\n Match ID : cIkFAAAAAAAA\n 1. 8/5\n\nGNUBGID={RACE}",
    ],
)
def test_lists_spreadsheets_and_clipboards(text):
    [listed] = import_text(text)
    assert listed.problems == []
    assert list(map(gnubg_id, listed.positions.values())) == [f"{START}:cIkFAAAAAAAA", f"{RACE}:cAkAAAAAAAAA"]


def test_a_bad_row_is_reported_by_line():
    [listed] = import_text(f"position,dice\n{START},31\n{START},03-Jan\n{START[:-1]},31\n")
    assert list(listed.positions) == [2] and [problem.line for problem in listed.problems] == [3, 4]


def test_zeros_mean_no_dice_only_on_their_own():
    [listed] = import_text(f"position,dice\n{START},00\n{START},-\n{START},310\n{START},31.0\n")
    assert [position.dice for position in listed.positions.values()] == [None, None, (3, 1)]
    assert [problem.line for problem in listed.problems] == [4]


def test_huge_and_binary_files_are_refused(tmp_path):
    for content, reason in (
        (b" " * (LARGEST_FILE + 1), "limit of 10 MB"),
        (bytes(range(256)) * 3 + b"\0", "not a text file"),
    ):
        (path := tmp_path / "file").write_bytes(content)
        with pytest.raises(InputError, match=reason):
            read_text(path)


@pytest.mark.skipif(not SHARED_MATCHES.exists(), reason="needs match files that are not part of the project")
def test_real_files_from_other_programs():
    rows = re.findall(r"\| `(\S+)` \| (\d+) \| (\d+) \| (\d+)-(\d+) ", (SHARED_MATCHES / "README.md").read_text())
    assert rows
    for name, *figures in rows:
        length, games, *score = map(int, figures)
        match = only_match(read_text(SHARED_MATCHES / name)).match
        assert (match.length, len(match.games)) == (length, games)
        assert [min(points, length) for points in match.games[-1].final_score()] == [
            min(points, length) for points in score
        ]
