"""SGF as its specification allows it, beyond what gnubg writes."""

import pytest
from match_files import only_match, story
from support import gnubg_script

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import make_board
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.gnubg_ids import position_id
from barpoint.protocol.importing import import_bytes, import_text

OPENING = ";W[31hefe];B[42qusu]"
WHITE, BLACK = {1: 1, 2: 1, 3: 2}, {1: 1, 2: 1, 6: 1}
BOARD = "AE[a:y]AW[a][b][c][c]AB[x][w][s]"


def game(nodes=OPENING, root="", facts="[length:5][game:0][ws:0][bs:0]", names="PW[Ann]PB[Bob]"):
    return f"(;FF[4]GM[6]MI{facts}{names}{root}{nodes})\n"


def position_in(nodes, **parts):
    [listed] = import_text(game(nodes, **parts))
    [(_, position)] = listed.positions()
    return position


@pytest.mark.parametrize(
    "nodes",
    [
        f";{BOARD};PL[B]DI[65]",
        ";AE[a:y]AW[a:c][c]AB[w:x][s];PL[B]DI[56]",
        ";AE[a:y];AW[c:a];AB[s][x];AW[c][z]AB[ w ];PL[b];DI[65]",
        ";AW[a:c][c]AB[s][w:x]PL[B]DI[65]",
        ";PL[B];AddEmpty[a:y]AddWhite[a:c][c]AddBlack[s][w][x];DIce[65]",
        ";AW[a:d][c]AB[s][w:x];AE[d];PL[B]DI[65]",
        f";PL[B]DI[65];PL[B]{BOARD}",
        ";AE[a:y]AW[a:f]AB[s:x];AE[d:f][t:v]AW[c];PL[B]DI[65]",
    ],
)
def test_a_position_however_it_is_spelt(nodes):
    position = position_in(nodes)
    assert (position.board, position.player, position.dice) == (make_board(BLACK, WHITE).tobytes(), 1, (6, 5))


@pytest.mark.parametrize("nodes", [";PL[W]AE[a:y]AW[a:d][c]AB[s:u][x]", ";PL[W]AE[x]AW[w][v]", ";PL[W]AE[f][s]AW[b:e]"])
def test_gnubg_reads_the_same_checkers(tmp_path, nodes):
    (tmp_path / "p.sgf").write_text(game(nodes))
    assert position_id(position_in(nodes).board) in gnubg_script([f"load position {tmp_path}/p.sgf", "show board"])


def test_a_set_up_in_mid_game_changes_the_board_as_it_stands():
    replayed = only_match(game(f"{OPENING};AE[x]AW[t][x];W[61mgxw]"))
    assert replayed.problems == []
    points = replayed.match.games[0].actions[-1].position.points
    assert (points[24], points[20], points[5], points[21]) == (1, 1, 2, -2)


@pytest.mark.parametrize("value", ["AW[ab]", "AW[a:]", "AW[A]", "CV[two]", "CO[x]", "PL[Q]", "DI[7]"])
def test_a_set_up_that_cannot_be_read_is_not_passed_over(value):
    with pytest.raises(InputError, match=value[:2]):
        position_in(f";{BOARD};{value}")


@pytest.mark.parametrize("name", ["CO", "CP"])
def test_the_cubes_owner(name):
    position = position_in(f";{BOARD}CV[4]{name}[b]")
    assert (position.cube, position.cube_owner) == (4, 1)


def test_no_cube_is_the_crawford_game_or_cubeless_play():
    assert position_in(f";{BOARD}CO[n]", facts="[length:5][ws:4]").crawford
    assert position_in(f";{BOARD}CO[n]", facts="[length:0]").cube_limit == 1


@pytest.mark.parametrize(
    ("result", "points", "is_resigned"),
    [("W+2R", 2, True), ("W+Resign", 1, True), ("w+2.0", 2, True), ("W+Time", 1, False), ("W+3F", 3, False)],
)
def test_results(result, points, is_resigned):
    replayed = only_match(game(root=f"RE[{result}]"))
    [played] = replayed.match.games
    assert (replayed.problems, played.winner, played.points, bool(played.resigned_at)) == ([], 0, points, is_resigned)


def test_the_games_properties_in_any_node_and_any_case():
    text = "(;C[Hello]GM[6];PW[Ann\n Lee]PB[Bo\\\nb]MI[Length:3][WS:2]RU[crawford: CrawfordGame];W[31HEFE];B[42 qu su])"
    match = only_match(f"From: a friend (see [1]\n\n{text}").match
    assert (match.names, match.length, match.games[0].start.score) == (("Ann  Lee", "Bob"), 3, (2, 0))
    assert match.games[0].start.crawford and len(match.games[0].actions) == 2


@pytest.mark.parametrize("first", [0, 1])
def test_a_collection_of_matches(first):
    def match(names):
        scores = enumerate(("[ws:0]", "[ws:1]"), first)
        return "".join(game(root="RE[W+1R]", facts=f"[length:2][game:{n}]{score}", names=names) for n, score in scores)

    go = "(;FF[4]GM[1]SZ[19];B[dd])"
    found = import_text(go + match("PW[Ann]PB[Bob]") * 2 + go + match("PW[Cy]PB[Di]"))
    assert [(each.match.names[0], len(each.match.games)) for each in found] == [("Ann", 2), ("Ann", 2), ("Cy", 2)]
    with pytest.raises(InputError, match="not of backgammon"):
        import_text(go)


def test_a_name_may_change_within_a_match():
    second = game(facts="[length:5][game:1][ws:1]", names="PW[ann (1655)]PB[Bob]")
    assert len(only_match(game(root="RE[W+1R]", names="PW[Ann (1650)]PB[Bob]") + second).match.games) == 2


def test_prose_around_the_trees_costs_no_match():
    assert len(import_text(f"First: {game()}Regards (me; Bob)\n{game()}")) == 2


@pytest.mark.parametrize("answer", [";PL[B];B[take]", ";B[take]CV[2]CO[b]"])
def test_a_take_with_its_turn_or_its_cube_spelt_out(answer):
    position = only_match(game(f"{OPENING};W[double]{answer};W[65xrrm]")).match.games[0].position
    assert (position.cube, position.cube_owner) == (2, 1)


def test_games_of_other_players_are_not_credited_to_the_first_two():
    found = import_text(game(facts="[length:0]") + game(facts="[length:0]", names="PW[Bob]PB[Ann]"))
    assert [each.match.names for each in found] == [("Ann", "Bob"), ("Bob", "Ann")]


@pytest.mark.parametrize(("encoding", "name"), [("ISO-8859-2", "Łukasz"), ("KOI8-R", "Иван"), ("GB2312", "王伟")])
def test_the_encoding_that_the_file_names(encoding, name):
    text = game(root=f"C[a; (b)]CA[{encoding}]", names=f"PW[{name}]PB[Bob]")
    for content in (text.encode(encoding), text.encode()):
        assert import_bytes(content)[0].match.names == (name, "Bob")


@pytest.mark.parametrize("last", [";W[]", ";W[00]", ";W[resign]"])
def test_a_resignation_before_the_roll(last):
    plain, marked = (only_match(game(OPENING + each, root="RE[B+1R]")) for each in ("", last))
    assert (marked.problems, story(marked.match)) == ([], story(plain.match))
    assert marked.match.games[0].resigned_at.board == plain.match.games[0].position.board != Position().board
