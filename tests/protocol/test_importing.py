import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from match_files import SHORT, only_match, random_match, story
from support import FIXTURES, RACE, ROOT, gnubg_script

from barpoint.engine.errors import InputError
from barpoint.engine.rules.match import Details
from barpoint.engine.rules.turn import legal_results
from barpoint.protocol import importing
from barpoint.protocol.files import LARGEST_FILE, read_text
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.importing import Reading, import_file, import_text
from barpoint.protocol.matchfiles.mat_writer import write_mat
from barpoint.protocol.matchfiles.replay import Replayed
from barpoint.protocol.matchfiles.sgf_writer import write_sgf

SHARED_MATCHES = ROOT.parent / "shared/matches"


@pytest.fixture(scope="module")
def sgf(tmp_path_factory):
    path = tmp_path_factory.mktemp("sgf") / "short.sgf"
    gnubg_script([f"import mat {FIXTURES / 'short.mat'}", f"save match {path}"])
    return path.read_text("utf-8")


def test_written_matches_read_back_and_so_does_what_gnubg_makes_of_them(tmp_path):
    matches = [*(random_match(seed, 5) for seed in range(4)), random_match(1), random_match(2, beavers=True)]
    commands = ["set jacoby off"]
    for number, match in enumerate(matches):
        for form, write, load in (("mat", write_mat, "import mat"), ("sgf", write_sgf, "load match")):
            (ours := tmp_path / f"{number}.{form}").write_text(write(match))
            commands += [f"{load} {ours}", f"save match {ours}.sgf", f"export match mat {ours}.mat"]
    gnubg_script(commands)
    for number, match in enumerate(matches):
        paths = list(tmp_path.glob(f"{number}.*"))
        assert len(paths) == 6
        for path in paths:
            [replayed] = import_file(path)
            assert (replayed.problems, replayed.match.names, story(replayed.match)) == ([], match.names, story(match))
    games = [game for match in matches for game in match.games]
    assert any(game.start.crawford for game in games) and any(game.resigned_at for game in games)
    assert any(game.margin for game in games) and any(a.act == "beaver" for game in games for a in game.actions)


@pytest.mark.parametrize("write", [write_mat, write_sgf])
@pytest.mark.parametrize("rules", [{"cube_limit": 1}, {"jacoby": True, "beavers": True, "cube_limit": 16}, {}])
def test_our_own_files_keep_their_rules_and_details(write, rules):
    details = Details("2024-03-01", 'The "Open" [A\\B]', "Final", "Köln", (1712.5, None))
    match = replace(random_match(3, **rules), details=details)
    replayed = only_match(write(match))
    assert (replayed.problems, replayed.assumptions, replayed.match.details) == ([], [], details)
    assert [game.actions for game in replayed.match.games] == [game.actions for game in match.games]


@pytest.mark.parametrize("comment", ["Maë Väfé-Miçdätô", "囤父勘掉"])
def test_utf_8_is_never_taken_for_anything_else(tmp_path, comment):
    (path := tmp_path / "match").write_bytes(f"{SHORT}; {comment}".encode())
    assert read_text(path) == f"{SHORT}; {comment}"


@pytest.mark.parametrize(("name", "encoding"), [("Сергей", "cp1251"), ("山田太郎", "shift-jis"), ("Björn", "cp1252")])
def test_names_in_old_code_pages(tmp_path, name, encoding):
    (path := tmp_path / "match").write_bytes(write_mat(replace(random_match(1, 5), names=(name, "B"))).encode(encoding))
    assert import_file(path)[0].match.names == (name, "B")
    assert import_file(path, Reading(encoding="cp437"))[0].match.names[0] == name.encode(encoding).decode("cp437")
    with pytest.raises(InputError, match="not text in the encoding utf-8"):
        import_file(path, Reading(encoding="utf-8"))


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
    try:
        contents = import_text(text)
    except InputError as error:
        assert re.search("match|backgammon|line|ID", str(error))
        return
    # Outside the `try`, since a failed check is an InputError too.
    for replayed in (content for content in contents if isinstance(content, Replayed)):
        for action in (action for game in replayed.match.games for action in game.actions):
            position = action.position.check()
            assert action.board is None or action.board in legal_results(position.board, position.dice)


def test_a_bad_match_does_not_cost_the_others_in_its_file():
    [replayed] = import_text(SHORT.replace("3 point", "99 point") + SHORT)
    assert story(replayed.match) == story(only_match(SHORT).match)
    assert [(line, message[:22]) for line, message in replayed.problems] == [(5, "this match is left out")]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"(;GM[6]MI[{'a' * 3_000_000}])", "no play of the match"),
        ("(;GM[6]" + ";" * 9_900_000, "limit of 300,000 SGF nodes"),
        ("1 point match\nGame 1\n" + "\n" * 9_000_000 + ".", "limit of 500,000 lines"),
        (" " * 3_000_000 + "1)" + " " * 3_000_000, "found no match"),
    ],
    ids=["one long value", "empty nodes", "empty lines", "spaces"],
)
def test_outsized_content_is_refused(text, reason):
    with pytest.raises(InputError, match=reason):
        import_text(text)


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


def test_another_programs_node_for_a_resignation_is_no_fault():
    replayed = only_match("(;FF[4]GM[6]MI[length:0][game:0]RE[W+2R];W[31hefe];B[resign:2])")
    assert (replayed.problems, replayed.match.games[0].resigned_at.resignation) == ([], (1, 2))


@pytest.mark.parametrize("row", ["  1) 31: 8/5 6/5\n", ";W[31hefe]", "  1)  Doubles => 2\n"])
def test_too_many_moves_are_refused_before_any_is_read(monkeypatch, row):
    monkeypatch.setattr(importing, "_read_text", None)
    with pytest.raises(importing.TooManyMoves):
        importing.import_matches((row * 101).encode(), most_moves=100)
