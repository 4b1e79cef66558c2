import json
from dataclasses import replace

import pytest
from support import RACE, START, gnubg_script, run, run_json

from barpoint.api import board_array, gnubg_id, legal_plays, position_id, read_play, read_position
from barpoint.engine.cube.stakes import match_winning_chance, stake_of
from barpoint.engine.engine import Engine


def piped(*lines, options=("--plies", 0)):
    text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    return run_json("hint", *options, stdin=text)


@pytest.mark.parametrize(
    ("fields", "arguments"),
    [
        ({"dice": "42", "top": 2}, "42 --top 2"),
        ({"dice": "42", "top": "2", "plies": 0.0}, "42 --top 2"),
        ({"dice": [2, 4], "cubeless": True, "plies": None}, "42 --cubeless"),
        ({"dice": 31, "play": "24/20", "top": 1}, "31 --play 24/20 --top 1"),
        ({"cube": 2, "owner": "me", "length": 7, "score": [4, 1]}, "--cube 2 --owner me --length 7 --score 4-1"),
        ({"away": "3-1", "crawford": False}, "--away 3-1 --post-crawford"),
        ({"jacoby": False, "beavers": False}, "--no-jacoby --no-beavers"),
    ],
)
def test_a_request_is_answered_as_the_same_options_are(fields, arguments):
    [expected] = run_json("hint", START, "--plies", 0, *arguments.split())
    assert piped({"request": 7, "position": START, **fields}) == [{"request": 7} | expected]


def test_each_request_has_its_own_effort_and_may_be_a_rollout_or_a_table():
    asked = {"position": START, "dice": "31"}
    rollout = {"position": RACE, "rollout": {"trials": 36, "truncate": 2}}
    replies = piped(asked | {"plies": 1}, asked | {"skill": 20}, asked, asked | {"effort": "quick"}, rollout)
    assert [reply["effort"] for reply in replies] == ["1-ply", "skill 20", "0-ply", "quick", "0-ply"]
    [printed] = run_json("rollout", RACE, "--trials", 36, "--truncate", 2, "--workers", 1)
    assert replies[-1]["cube"] == printed["cube"]
    [table] = piped({"position": RACE, "scores": 3})
    assert [{"line": 1} | each for each in table["scores"]] == run_json("hint", RACE, "--plies", 0, "--scores", 3)


def test_a_request_overrules_the_command_line_and_inherits_the_rest():
    asked = {"position": f"{START} 31"}
    changes = {}, {"length": 0}, {"score": "1-0"}, {"away": [2, 2]}, {"dice": "65"}
    replies = piped(
        *(asked | each for each in changes), options=("--plies", 0, "--length", 7, "--score", "2-3", "--no-dice")
    )
    found = [(each.match_length, each.score, each.dice) for each in (read_position(reply["id"]) for reply in replies)]
    assert found == [(7, (3, 2), None), (0, (0, 0), None), (7, (0, 1), None), (2, (0, 0), None), (7, (3, 2), (6, 5))]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"depth": 2}, "depth"),
        ({"weights": "other.safetensors"}, "weights"),
        ({"plies": 9}, "plies"),
        ({"plies": True}, "plies"),
        ({"plies": 1, "effort": "deep"}, "contradict"),
        ({"dice": [3, 0]}, "dice"),
        ({"dice": "31", "play": "24/18"}, "not a legal play"),
        ({"rollout": {"games": 5}}, "games"),
        ({"length": 64}, "match equity table"),
        ({"position": None}, "position"),
        ({"position": str(__file__)}, "ID"),
    ],
)
def test_an_error_echoes_the_request_and_names_the_fault(fields, named):
    refusal, answer = piped({"request": {"user": "é"}, "position": START} | fields, START)
    assert refusal["request"] == {"user": "é"} and named in refusal["error"] and answer["line"] == 2


def test_requests_and_plain_lines_keep_their_order_and_share_batches(monkeypatch):
    searches, search = [], Engine.search
    monkeypatch.setattr(Engine, "search", lambda *arguments: searches.append(1) or search(*arguments))
    lines = [
        line for away in range(2, 22) for line in (json.dumps({"position": START, "away": [away, 5]}), f"{START} 31")
    ]
    result = run("hint", "--plies", 0, stdin="\n".join([*lines, "", "# note", '{"position": ', "{" * 2000, ""]))
    replies = result.stdout.splitlines()
    assert [json.loads(reply)["line"] for reply in replies[:40:2] + replies[40:]] == [*range(1, 40, 2), 43, 44]
    assert all(reply.startswith(START) for reply in replies[1:40:2]) and (len(searches), result.exit_code) == (1, 1)


@pytest.mark.parametrize("as_request", [False, True])
def test_each_play_has_the_id_of_what_follows_and_a_match_has_winning_chances(positions, as_request):
    lopsided = replace(positions[0], match_length=25, score=(0, 23), cube=1, cube_owner=None, crawford=False)
    asked = [read_position(gnubg_id(position)) for position in [lopsided, *positions[:60]]]
    replies = piped(*({"position": gnubg_id(each)} if as_request else gnubg_id(each) for each in asked))
    for position, reply in zip(asked, replies, strict=True):
        assert [play["id"] for play in reply["plays"]] == [
            gnubg_id(read_play(position, play["move"]).position) for play in reply["plays"]
        ]
        for each in (reply, *reply["plays"]):
            chance = match_winning_chance(stake_of(position), each["equity"]) if position.match_length else None
            assert each.get("mwc") == pytest.approx(chance, abs=2e-5)
    [cube] = piped({"position": START, "away": "2-2"})
    assert cube["cube"]["double_pass_mwc"] == pytest.approx(0.6774, abs=1e-4)


def test_a_board_may_be_an_array_and_the_legal_plays_lead_on(positions):
    for position in positions[:400:40]:
        [board], text = board_array([position]).tolist(), position_id(position.board)
        [reply] = piped({"position": board, "dice": position.dice, "legal": True})
        legal = reply.pop("legal")
        assert [reply] == piped({"position": text, "dice": position.dice})
        plays = legal_plays(read_position(reply["id"]))
        assert [(each["move"], each["id"]) for each in legal] == [(p.move, gnubg_id(p.position)) for p in plays]
        assert [each["board"] for each in legal] == board_array(play.position for play in plays).tolist()
        assert [each["hops"] for each in legal] == [[hop._asdict() for hop in play.hops] for play in plays]


@pytest.mark.parametrize("fields", [{}, {"plies": 1}, {"skill": 25}])
def test_a_request_can_ask_for_the_figures_of_show(fields):
    [reply] = piped({"position": RACE, "away": "3-5", "show": True} | fields, options=())
    assert [reply["show"]] == run_json("show", RACE, "--away", "3-5", "--plies", fields.get("plies", 0))


def test_a_legal_play_says_what_it_wins_and_a_cube_action_has_none():
    last = {"position": [0, 1, *[0] * 17, -15, *[0] * 6], "jacoby": False, "legal": True}
    rolled, unrolled = piped(last | {"dice": 21}, last)
    assert [each["points"] for each in rolled["legal"]] == [2] and "legal" not in unrolled and "cube" in unrolled


def test_gnubgs_raw_boards_are_the_positions_that_it_was_given(positions):
    asked = [*positions[::25], *(each for each in positions if each.crawford or each.post_crawford)][:60]
    setting = [f"set gnubgid {gnubg_id(each)}\nset output rawboard on\nshow board" for each in asked]
    output = gnubg_script(["set player 0 human", *(f"set output rawboard off\n{each}" for each in setting)])
    lines = [line for line in output.splitlines() if line.startswith("board:")]
    assert len(lines) == len(asked) and any(each.crawford for each in asked)
    replies = piped(*({"position": line, "jacoby": each.jacoby} for line, each in zip(lines, asked, strict=True)))
    assert [reply["id"] for reply in replies] == list(map(gnubg_id, asked))


def test_a_fibs_board_is_from_its_first_player_in_either_colour():
    points = "0:-2:0:0:0:0:5:0:3:0:0:0:-5:5:0:0:0:-3:0:-5:0:0:0:0:2:0"
    rolled = f"board:You:Bob:7:4:2:{points}:{{0}}:3:1:0:0:1:1:1:0:{{0}}:{{1}}:0:25:0:0:0:0:2:0:0:0"
    doubled = f"board:You:Bob:7:4:2:{points}:-1:0:0:0:0:1:1:1:1:1:-1:0:25:0:0:0:0:0:0:0:0"
    *plays, take = piped(*({"position": line} for line in (rolled.format(1, -1), rolled.format(-1, 1), doubled)))
    [expected] = piped({"position": START, "dice": 31, "length": 7, "score": "4-2"})
    assert [each["id"] for each in plays] == [expected["id"]] * 2
    position = read_position(take["id"])
    assert take["decision"] == "take" and position.score[position.decider] == 4


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"position": [0] * 24}, "26 numbers"),
        ({"position": [1, *[0] * 23, -2, 0]}, "the other side's bar"),
        ({"position": [0, 9, 9, *[0] * 21, -2, 0]}, "18 checkers"),
        ({"position": "board:You:Bob:7:4:2" + ":0" * 20}, "53 fields"),
        ({"position": START, "show": True, "scores": 3}, "single hint"),
    ],
)
def test_a_board_or_an_extra_that_makes_no_sense_is_refused(fields, fault):
    assert fault in piped(fields)[0]["error"]
