"""One record holds what a file or the shell can: set-ups, pending beavers, comments and analysis."""

import re
from dataclasses import replace

import pytest
from match_files import mat, only_match
from support import gnubg_script, shell_script

from barpoint.analysis.review import review_match
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.engine.effort import at_plies
from barpoint.engine.errors import InputError
from barpoint.engine.rules.events import SetUp
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Act, Position
from barpoint.protocol.matchfiles.mat_writer import write_mat
from barpoint.protocol.matchfiles.sgf_writer import write_sgf

BY_HAND = ["set player 0 human", "set automatic game off", "set automatic roll off", "set rng manual"]
OPENED = [*BY_HAND, "new session", "31", "8/5 6/5"]


@pytest.mark.parametrize(
    ("changes", "acts"),
    [
        ({}, "roll double"),
        ({"cube": 2, "cube_owner": 0}, "roll"),
        ({"match_length": 3, "score": (2, 0), "crawford": True}, "roll"),
        ({"dice": (3, 1)}, "play"),
        ({"doubled": True}, "take pass beaver"),
        ({"doubled": True, "beavers": False}, "take pass"),
        ({"doubled": True, "match_length": 5}, "take pass"),
        ({"doubled": True, "cube_limit": 2}, "take pass"),
    ],
)
def test_a_game_allows_the_cube_actions_that_its_position_calls_legal(changes, acts):
    position = Position(**changes)
    assert position.legal_acts == tuple(acts.split())
    for act in (Act.DOUBLE, Act.TAKE, Act.PASS, Act.BEAVER):
        game = GameRecord(position)
        if act in position.legal_acts:
            game.act_on_cube(act)
        else:
            with pytest.raises(InputError):
                game.act_on_cube(act)
        assert len(game.events) == (act in position.legal_acts)


@pytest.mark.parametrize("writing", ["save match", "export match mat"])
@pytest.mark.parametrize("answers", ["beaver take", "beaver drop", "beaver beaver take", "beaver beaver drop"])
def test_beavers_and_raccoons_are_saved_and_read_as_gnubg_plays_them(tmp_path, writing, answers):
    def standing(output):
        return re.findall(r"is: \S+ (\d+), \S+ (\d+)|(The cube is at [^.]*)", output.rpartition("@@")[2])

    script, asked = [*OPENED, "double", *answers.split()], ["set prompt @@", "show cube", "show score"]
    shell_script([*script, f"{writing} {tmp_path}/saved"])
    expected = standing(gnubg_script([*script, *asked]))
    reading = "load match" if writing == "save match" else "import mat"
    for program in (shell_script, gnubg_script):
        assert expected and standing(program([*BY_HAND, f"{reading} {tmp_path}/saved", *asked])) == expected


def test_a_beaver_may_be_saved_before_it_is_answered(tmp_path):
    shell_script([*OPENED, "double", "beaver", f"save match {tmp_path}/saved"])
    assert "accepts the cube at 4" in shell_script([*BY_HAND, f"load match {tmp_path}/saved", "take"])


def test_a_beaver_with_no_recorded_answer_is_taken():
    text = mat(["31: 8/5 6/5|Doubles => 2", "Beavers => 4|42: 8/4 6/4", "Wins 4 points"])
    [game] = only_match(text).match.games
    assert [event.kind for event in game.events] == ["play", "double", "beaver", "take", "play", "resign"]
    assert only_match(write_mat(only_match(text).match)).match.games == [game]


def test_comments_and_set_ups_stay_through_the_shell(tmp_path):
    nodes = r";W[31hefe]C[Best by far.\] Über" + "\nall.];CV[2];CP[w]C[Agreed.];B[42qusu]"
    (file := tmp_path / "game.sgf").write_text(f"(;FF[4]GM[6]CA[UTF-8]MI[length:0][game:0]C[Final]{nodes})", "utf-8")
    match = only_match(file.read_text("utf-8")).match
    [game] = match.games
    assert [event.kind for event in game.events] == [Act.PLAY, SetUp.CUBE_VALUE, SetUp.CUBE_OWNER, Act.PLAY]
    assert (game.comment, [event.comment for event in game.events]) == (
        "Final",
        ["Best by far.] Über\nall.", "", "Agreed.", ""],
    )
    for _ in range(2):
        shell_script([f"load match {file}", "analyse match", f"save match {file}"])
    [again] = only_match(file.read_text("utf-8")).match.games
    assert again.actions == game.actions and again.comment == "Final"
    assert [event.comment for event in again.events if event.comment] == ["Best by far.] Über\nall.", "Agreed."]
    assert "Agreed." in write_sgf(replace(match, games=[game.mirrored()]))


def test_analysis_goes_with_the_event_that_it_is_of(engine):
    match = only_match(mat(["31: 8/5 6/5|42: 8/4 6/4", "Doubles => 2|Takes", "61: 13/7 8/7|Wins 2 points"])).match
    [game], verdicts = match.games, review_match(engine, match, ReviewPlan(at_plies(0)))
    game.store_analysis(verdicts)
    acts = [[verdict.action.act for verdict in event.analysis] for event in game.events]
    assert acts[:5] == [["play"], ["roll", "play"], ["double"], ["take"], ["play"]] and acts[5][0] == "resign"
    assert game.verdicts == verdicts and not game.mirrored().verdicts


@pytest.mark.parametrize("between", [["set turn 0"], ["double"], ["double", "beaver", "set turn 0"]])
def test_a_turn_that_is_set_or_a_double_that_is_withdrawn_is_saved_readably(tmp_path, between):
    script = [*OPENED, *between, "set dice 42", "8/4 6/4", f"save match {tmp_path}/saved"]
    end = re.findall(r"Position ID: \S+", shell_script(script))[-1]
    replayed = only_match((tmp_path / "saved").read_text())
    assert replayed.problems == [] and [action.act for action in replayed.match.games[0].actions] == ["play", "play"]
    assert (
        re.findall(r"Position ID: \S+", gnubg_script([*BY_HAND, f"load match {tmp_path}/saved", "show board"]))[-1]
        == end
    )


def test_what_a_file_sets_up_after_the_end_of_a_game_is_passed_over():
    replayed = only_match("(;FF[4]GM[6]MI[length:0][game:0]RE[W+1];B[31qtst];W[double];B[drop];PL[W])")
    assert (replayed.problems, replayed.match.games[0].final_score()) == ([], (1, 0))
