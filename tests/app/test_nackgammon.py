"""Nackgammon, from matches that the real gnubg plays, through every front end."""

import re
from dataclasses import replace
from itertools import groupby

import pytest
from match_files import bgf_file, mat, only_match, random_match, story, xg_file, xg_header, xg_records
from support import FIXTURES, START, gnubg_script, run, run_json, shell_script

from barpoint.analysis.review import questions_of
from barpoint.api import Act, Game, InputError, Position, Variation, legal_plays, position_id, read_matches
from barpoint.protocol.matchfiles import replay
from barpoint.protocol.matchfiles.mat_writer import write_mat
from barpoint.protocol.matchfiles.sgf_writer import write_sgf

NACK = "4Dl4ADbgOXgANg"
AT_0_PLY = [
    f"set player {seat} {setting}"
    for seat in (0, 1)
    for setting in ("gnubg", "chequerplay evaluation plies 0", "cubedecision evaluation plies 0")
]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nackgammon")
    start = [*AT_0_PLY, "set variation nackgammon", "set display off", "set seed 5", "new match 5"]
    gnubg_script([*start, f"export match mat {folder}/match.mat", f"save match {folder}/match.sgf"])
    return folder


@pytest.fixture(scope="module")
def match(played):
    [replayed] = read_matches(played / "match.sgf")
    assert not replayed.problems and len(replayed.match.games) > 1
    return replayed.match


def untagged(text):
    without = re.sub(r'; \[Variation ".*"\]\n|:?Nackgammon(?=\])', "", text)
    assert without != text
    return without


def is_nackgammon(match):
    return {(game.variation, position_id(game.start.board)) for game in match.games} == {("nackgammon", NACK)}


@pytest.mark.parametrize("name", ["match.mat", "match.sgf"])
@pytest.mark.parametrize("change", [str, untagged])
def test_gnubgs_files_are_read_with_or_without_their_tag(played, match, name, change):
    replayed = only_match(change((played / name).read_text()))
    assert not replayed.problems and is_nackgammon(replayed.match) and story(replayed.match) == story(match)
    assert any("Nackgammon" in assumption for assumption in replayed.assumptions) == (change is untagged)


def test_the_binary_formats_have_it_too(match):
    _, *games = xg_records(match)
    xg = xg_file([xg_header(match.games[0].start, match.names, variation=1), *games])
    for content in (xg, bgf_file(match)):
        [replayed] = read_matches(content)
        assert is_nackgammon(replayed.match) and story(replayed.match) == story(match)


def test_a_slip_does_not_make_backgammon_into_nackgammon():
    text = (FIXTURES / "short.mat").read_text()
    slips = [text[: found.start()] + "23/" + text[found.end() :] for found in re.finditer(r"\b\d+/", text)]
    assert len(slips) > 10 and {only_match(slip).match.variation for slip in slips} == {"backgammon"}


def test_a_wrong_tag_is_overruled_and_spoils_nothing_in_the_library(tmp_path):
    (tmp_path / "wrong.mat").write_text('; [Variation "NackGammon"]\n' + write_mat(random_match(1, 3)))
    (tmp_path / "right.mat").write_text(write_mat(random_match(1, 3)))
    [replayed] = read_matches(tmp_path / "wrong.mat")
    assert replayed.match.variation == "backgammon" and not replayed.problems
    for name in ("right.mat", "wrong.mat"):
        run("library", "add", tmp_path / name, "--plies", 0)
    assert [(each["variation"], each["condition"]) for each in run_json("library", "list")] == [("backgammon", "whole")]


def test_a_match_that_was_read_on_the_wrong_board_is_mended_by_its_file(tmp_path, monkeypatch):
    games = ["43: 23/20 13/9|21: 23/20", "Doubles => 2|Drops", "Wins 1 point"], [(1, 0), "31: 8/5 6/5|21: 23/22 23/21"]
    (tmp_path / "match.mat").write_text(mat(*games, length=3))
    with monkeypatch.context() as patched:
        patched.setattr(replay, "variation_by_plays", lambda transcript: transcript.variation)
        run("library", "add", tmp_path / "match.mat", "--plies", 0)
    assert [each["condition"] for each in run_json("library", "list")] == ["damaged"]
    run("library", "add", tmp_path / "match.mat", "--plies", 0)
    assert [(each["variation"], each["damage"]) for each in run_json("library", "list")] == [("nackgammon", None)]


@pytest.mark.parametrize("write", [write_mat, write_sgf])
def test_a_first_game_that_is_set_up_does_not_change_the_variation(match, write):
    first = replace(random_match(1).games[0], variation=Variation.NACKGAMMON)
    session = replace(match, length=0, games=[first])
    assert only_match(write(session)).match.games[0].next_game().start.board == Variation.NACKGAMMON.board


def test_hypergammon_is_refused_by_name(tmp_path):
    gnubg_script(
        ["set variation 3-chequer", "new match 5", f"export match mat {tmp_path}/mat", f"save match {tmp_path}/sgf"]
    )
    without_tag = mat(["31: 22/18|42: 23/17", "65: 24/13|21: 22/19"])
    for text in ((tmp_path / "mat").read_text(), (tmp_path / "sgf").read_text(), without_tag):
        with pytest.raises(InputError, match=r"(?i)not 'hypergammon"):
            read_matches(text.encode())
    assert "not 'hypergammon'" in run("match", "--start", "hypergammon").stderr


@pytest.mark.parametrize(("command", "write"), [("import mat", write_mat), ("load match", write_sgf)])
def test_gnubg_reads_what_barpoint_writes(tmp_path, match, command, write):
    (tmp_path / "ours").write_text(write(match))
    output = gnubg_script([f"{command} {tmp_path}/ours", "show variation", f"save match {tmp_path}/theirs.sgf"])
    assert "You are playing: Nackgammon" in output
    assert story(read_matches(tmp_path / "theirs.sgf")[0].match) == story(match)


def test_nobody_may_double_before_the_opening_roll(played, match):
    firsts = {question.game: question.action.act for question in reversed(list(questions_of(match)))}
    assert set(firsts.values()) == {Act.PLAY}
    [report] = run_json("analyse", played / "match.mat", "--plies", 0)
    assert report["rules"]["variation"] == "nackgammon"


def test_the_library_keeps_it_apart_and_exports_it(played, match, tmp_path, library_path):
    run("library", "add", played / "match.mat", FIXTURES / "short.mat", "--plies", 0)
    [listed] = run_json("library", "list", "--variation", "Nackgammon")
    assert listed["variation"] == "nackgammon" and "5, Nackgammon" in run("library", "list").stdout
    run("library", "export", tmp_path / "all")
    run("library", "import", tmp_path / "all", "--library", tmp_path / "other.sqlite")
    assert run_json("library", "list", "--library", tmp_path / "other.sqlite") == run_json("library", "list")
    [exported] = read_matches(next((tmp_path / "all").glob(f"{listed['id']}-*.sgf")))
    assert is_nackgammon(exported.match) and story(exported.match) == story(match)


def test_a_match_against_gnubg_is_nackgammon_throughout_and_after_a_stop(tmp_path):
    arguments = "match", "--start", "nackgammon", "--length", 3, "--no-luck", "--seed", 1, "--plies", 0, "--threads", 1
    run(*arguments, "--level", "expert", "--games", 2, "--resume", tmp_path / "run")
    result = run("match", "--resume", tmp_path / "run", "--games", 4, "--threads", 1, "--save", tmp_path / "games.mat")
    assert "3-point matches, Nackgammon" in result.stdout
    matches = [read_matches(path)[0] for path in tmp_path.glob("games-*.mat")]
    assert len(matches) == 4 and sum(len(each.match.games) for each in matches) > 4
    for replayed in matches:
        assert not replayed.problems and is_nackgammon(replayed.match)
        assert all(len(set(game.actions[0].position.dice)) == 2 for game in replayed.match.games)


def test_the_shell_changes_variation_as_gnubg_does(played):
    commands = [
        *["set player 0 human", "set seed 1", "show variation", "set variation nack", "new match 3", "set var st"],
        *["resign single", "agree", "show variation", "new session", "show variation"],
        *[f"load match {played}/match.sgf", "first game", "new game", "show variation"],
    ]
    told = r"You are playing.*|Default variation.*|.* session (?:is being|to) play.*"
    outputs = [play(commands) for play in (shell_script, gnubg_script)]
    assert re.findall(told, outputs[0]) == re.findall(told, outputs[1]) != []
    for output in outputs:
        boards = re.findall(rf"Position ID: ({NACK}|{re.escape(START)})|(A new session)", output)
        assert [board for board, _ in groupby(map("".join, boards))] == [NACK, "A new session", START, NACK]


def test_ubgi_begins_a_new_game_in_the_variant():
    lines = ["set game.variant nackgammon", "set engine.ply 1", "newgame", "dice 4 3", "go"]
    by_id = ["set engine.ply 1", f"position gnubgid {NACK}", "dice 4 3", "go"]
    replies = [run("ubgi", stdin="\n".join(each) + "\n").stdout for each in (lines, by_id)]
    assert replies[0] == replies[1] and "23/" in replies[0]


@pytest.mark.parametrize(
    "game", [Game(Position(match_length=9), variation="Nackgammon"), Game(Position(Variation.NACKGAMMON.board))]
)
def test_a_game_in_python_keeps_its_variation(game):
    for _ in range(2):
        assert position_id(game.position.board) == NACK and game.variation == "nackgammon"
        game.apply(legal_plays(game.position)[0])
        game.resign(0)
        game = game.next_game()
