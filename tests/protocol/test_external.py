import re
import socket
import threading
from dataclasses import replace

import pytest
from support import RACE, START, ask_to_end, gnubg_script, started, wait_until

from barpoint.bench.players.gnubg import Gnubg
from barpoint.protocol.efforts import DEFAULT_EFFORT
from barpoint.protocol.evalcontext import EvalContext
from barpoint.protocol.external import server as external_server
from barpoint.protocol.external.replies import ExternalSettings, external_reply
from barpoint.protocol.ids.fibs import board_line, read_board_line
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.importing import import_text


def ask(client, request):
    client.sendall(f"{request}\n".encode())
    return client.makefile().readline().rstrip("\n")


@pytest.fixture
def port(engine):
    with external_server.ExternalServer(("127.0.0.1", 0), engine, ExternalSettings().with_search(plies=0)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(("length", "contests"), [(0, 100), (7, 5)])
def test_gnubg_referees_games_with_barpoint_in_a_seat(port, tmp_path, monkeypatch, seat, length, contests):
    asked = []

    def recording(engine, settings, request):
        asked.append(request)
        return external_reply(engine, settings, request)

    monkeypatch.setattr(external_server, "external_reply", recording)
    script = [
        "set display off",
        "set seed 1",
        "set beavers 0",
        f"set automatic game {'on' if length else 'off'}",
        f"set player {1 - seat} gnubg",
    ]
    script += [f"set player {1 - seat} {kind} evaluation plies 0" for kind in ("chequerplay", "cubedecision")]
    script += [f"set player {seat} external 127.0.0.1:{port}"]
    if length:
        script += [line for n in range(contests) for line in (f"new match {length}", f"save match {tmp_path}/{n}.sgf")]
    else:
        script += ["new session", *["new game"] * (contests - 1), f"save match {tmp_path}/0.sgf"]
    gnubg_script(script)

    # A stall leaves a game without a result, and a forfeited turn replays as an illegal play.
    replayed = [match for path in tmp_path.iterdir() for match in import_text(path.read_text())]
    assert [problem for each in replayed for problem in each.problems] == []
    games = [game for each in replayed for game in each.match.games]
    assert (len(replayed) if length else len(games)) == contests
    understood = {replace(read_board_line(request), beavers=False) for request in asked}
    faced = {replace(a.position, beavers=False) for game in games for a in game.actions if a.position.decider == seat}
    # For money gnubg reports the session's score, which has no bearing on play.
    assert {replace(p, score=p.score if length else (0, 0)) for p in faced} <= {
        replace(p, score=p.score if length else (0, 0)) for p in understood
    }
    assert any(position.doubled for position in faced)


def test_beavers_never_stall_the_game(port):
    seated = f"set player 0 external 127.0.0.1:{port}"
    beavered = [f"set gnubgid {RACE}:MAEAAAAAAAAA", seated, "play", "beaver"]
    not_allowed = ["set beavers 0", "set gnubgid sGfwATDgc/ABMA:cAkAAAAAAAAA", seated, "double"]
    for script, cube in ((beavered, 4), (not_allowed, 2)):
        assert f"gnubg accepts the cube at {cube}" in gnubg_script(["set player 0 human", *script])


def mirrored(line):
    """The same position for a client whose colour is -1 and who moves from point 1 to point 24."""
    fields = line.split(":")
    fields[6:32] = [str(-int(count)) for count in fields[6:32][::-1]]
    fields[32], fields[41:45] = str(-int(fields[32])), ["-1", "1", "25", "0"]
    return ":".join(fields)


def test_evaluations_agree_with_gnubgs_server(engine, positions):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        free_port = probe.getsockname()[1]
    with Gnubg() as gnubg, socket.socket() as client:
        gnubg.send([f"external 127.0.0.1:{free_port}"])
        wait_until(lambda: client.connect_ex(("127.0.0.1", free_port)) == 0)
        for position in [p for p in positions if p.match_length][:30]:
            unrolled = replace(position, dice=None)
            lines = [board_line(replace(unrolled, doubled=doubled), ("a", "b")) for doubled in (False, True)]
            for form in (*lines, *map(mirrored, lines)):
                request = f"evaluation fibsboard {form} plies 1 cube on prune on deterministic on noise 0"
                ours, theirs = external_reply(engine, ExternalSettings(), request), ask(client, request)
                assert list(map(float, ours.split())) == pytest.approx(list(map(float, theirs.split())), abs=0.05), form


def evaluation(engine, position, options):
    request = f"evaluation fibsboard {board_line(read_position(position), ('a', 'b'))} {options}"
    return list(map(float, external_reply(engine, ExternalSettings(), request).split()))


@pytest.mark.parametrize(
    ("options", "equity"),
    [("", 0.5), ("cube on", 1), ("cube off cubeful", 1), ("cubeful cube off", 0.5), ("cube yes prune off", 1)],
)
def test_the_last_word_on_the_cube_counts(engine, options, equity):
    last_roll = "XGID=------A-----------------a-:0:0:1:00:0:0:0:0:10"
    assert evaluation(engine, last_roll, options) == pytest.approx([0.75, 0, 0, 0, 0, equity], abs=1e-4)


def test_noise_plays_as_a_skill_does(engine, positions):
    asked = [position for position in positions if position.match_length][:40]

    def replies(options, effort=DEFAULT_EFFORT):
        settings = ExternalSettings(EvalContext.asking_for(effort, cubeful=True))
        return [external_reply(engine, settings, f"{board_line(each, ('a', 'b'))} {options}") for each in asked]

    at_its_rating = replies("", EvalContext(plies=0, noise=0.04).effort)
    assert replies("plies 0 noise 400") == replies("plies 0 noise .04") == at_its_rating != replies("plies 0")


def test_stalled_and_rude_clients_harm_no_other():
    opening = board_line(read_position(f"{START} 31"), ("a name", "b"))
    with started("external", "--port", 0) as server:
        address = "127.0.0.1", int(re.search(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
        stalled, rude, polite = (socket.create_connection(address, timeout=30) for _ in range(3))
        with stalled, rude, polite:
            stalled.sendall(opening[:40].encode())
            assert ask(rude, "x" * 100_000).startswith("Error: the line is longer")
            rude.sendall(f"{opening}\n".encode() * 5 + bytes(range(256)))
            rude.close()
            assert ask(polite, opening + "\r") == "8/5 6/5 "
            assert ask(stalled, opening[40:]) == "8/5 6/5 "
            assert ask(polite, "exit") == ask(stalled, "QUIT") == ""
        ask_to_end(server)
        assert server.stderr.read() == ""
