"""Random series of commands go to gnubg and to barpoint, and must leave the same position, side, cube and score."""

import random
import re

import pytest
from support import START, cramped_positions, gnubg_script, shell_script

from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.gnubg_ids import match_id, position_id, read_match_fields, write_match_fields
from barpoint.protocol.ids.xgid import xgid

BOARDS = [position.board for position in cramped_positions(40, seed=15)] + [Position().board] * 10
ILLEGAL_BOARD = "//8AAAAAAAIAAA"
# With one seed the two programs roll the same dice.
PREAMBLE = ["set seed 15", "set player both human", "set player 1 name me", "set defaultnames gnubg me", "new game"]
REPORT = ["show board", "show score", "show cube", "show turn", "show dice", "show beavers", "set prompt @@"]
FACTS = re.compile(
    r"Position ID: \S+|Match ID +: \S+|[OX]: \w+|Rolled \d\d|board:\S+|The score .*?\)|The cube is [^.]+|\w+ in on \w+"
    r"|has rolled \d and \d|\w+ beavers?\S* allowed|No position specified"
)


def random_position(rng):
    length = rng.choice([0, 0, 1, 2, 3, 5, 7])
    score = tuple(rng.choice([0, max(length - 1, 0), rng.randrange(length or 9)]) for _ in range(2))
    dice = rng.choice([None, (rng.randint(4, 6), rng.randint(1, 4))])
    return Position(
        rng.choice(BOARDS),
        dice,
        rng.randrange(2),
        rng.choice([1, 1, 2, 4]),
        rng.choice([None, None, 0, 1]),
        doubled=not dice and rng.random() < 0.3,
        match_length=length,
        score=score,
        crawford=length > 0 and rng.random() < 0.3,
        jacoby=rng.random() < 0.5,
        beavers=rng.random() < 0.5,
    )


def set_up_command(rng):
    position, pick = random_position(rng), rng.choice
    board, cells = pick([position_id(position.board)] * 9 + [ILLEGAL_BOARD]), position.points.tolist()
    oddity = pick([{"resignation": 1, "decider": 1 - position.player}, {"die_2": 0}, {"die_1": 7}, {"state": 0}])
    match = write_match_fields(read_match_fields(match_id(position))._replace(**oddity if rng.random() < 0.1 else {}))
    scores = ["0", "0", "1", "2", "4", "6", "-1", "-2", "4*", "6*", "crawford", "postcrawford", "2post", "x"]
    switch, seat = pick(["on", "off", "yes", "f", "of"]), pick(["0", "1", "0", "1", "me", "GNUBG", "both", "2"])
    return pick(
        [
            f"new {pick(['game', 'game', 'session', 'match', 'match 1', 'match 3', 'match 5', 'match 0'])}",
            f"set gnubgid {pick([f'{board}:{match}', f'{match}:{board}', f'Position ID: {board} Match ID: {match}'])}",
            f"set gnubgid {pick([board, match])}",
            f"set {pick(['xgid', 'gnubgid'])} {xgid(position).removeprefix(pick(['', 'XGID=']))}",
            f"set matchid {match}",
            f"set board {pick([board, board, f'{board}:{match}', START[:13]])}",
            "set board simple " + " ".join(map(str, [cells[25], *cells[1:25], pick([1, -1]) * cells[0]])),
            f"set dice {rng.randint(1, 7)}{pick(['', ' '])}{rng.randint(1, 6)}",
            f"set turn {seat}",
            f"set cube {pick(['value 2', 'value 1', 'value 8', 'value 3', 'centre', *[f'owner {seat}'] * 2])}",
            f"set score {pick(scores)} {pick(scores[:6])} {pick(['', '', '', '5', '7', '0'])}",
            f"set score {pick(scores[:6])} {pick(scores)}",
            f"set {pick(['crawford', 'postcrawford'])} {pick(['on', 'off'])}",
            f"set {pick(['jacoby', 'jacoby', 'cube use', 'output rawboard'])} {switch}",
            f"set {pick(['beavers', 'matchlength'])} {pick([0, 1, 3, 5])}",
            f"set confirm default {pick(['yes', 'ask', 'ask', 'no'])}",
        ]
    )


def playing_commands(rng):
    pick = rng.choice
    answers = ["take", "drop", "accept", "reject", "beaver", "redouble"]
    return pick(
        [
            [set_up_command(rng)],
            ["roll", "move"],
            ["set turn 0", "double", pick(answers), pick(answers), "accept"],
            ["double", pick(answers), "accept"],
            [f"resign {pick(['', 'n', 'gammon', '3'])}", pick(["agree", "decline", "accept", "reject"]), "decline"],
            [f"set automatic {pick(['game', 'roll'])} {pick(['on', 'off'])}"],
            ["set board AQAAAAIAAAAAAA", "roll", "move", "move 1/off"],
        ]
    )


def states(output):
    return [FACTS.findall(report.rpartition("BEGIN")[2]) for report in output.split("@@")[:-1]]


def assert_same_states(commands):
    script = [*PREAMBLE, *(line for command in commands for line in (command, "set prompt BEGIN", *REPORT))]
    ours, theirs = states(shell_script(script)), states(gnubg_script(script))
    assert len(theirs) == len(commands)
    for number, state in enumerate(theirs):
        assert ours[number] == state, "after\n" + "\n".join(commands[max(number - 8, 0) : number + 1])


@pytest.mark.parametrize("seed", range(3))
def test_set_up_commands(seed):
    rng = random.Random(seed)
    assert_same_states([set_up_command(rng) for _ in range(400)])


@pytest.mark.parametrize("seed", range(3))
def test_rolls_doubles_and_resignations(seed):
    rng = random.Random(seed)
    assert_same_states([command for _ in range(200) for command in playing_commands(rng)])
