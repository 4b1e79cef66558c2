import json
import socket
import sys
import threading
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import psutil
import pytest
from support import BARPOINT, FIXTURES, RACE, ROOT, START, command_line, run, run_json, wait_until

from barpoint.bench.arena.runner import Runner
from barpoint.protocol.external.replies import ExternalSettings
from barpoint.protocol.external.server import ExternalServer

QUICK = ("match", "--no-luck", "--seed", 1, "--threads", 1)
NO_FAULTS = {"crash": 0, "timeout": 0, "illegal": 0}


def stand_in(habit):
    return "ubgi:" + command_line([sys.executable, str(Path(__file__).with_name("stand_in_engine.py")), habit])


@contextmanager
def serving(engine, settings):
    with ExternalServer(("127.0.0.1", 0), engine, settings) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"external:127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def interrupt_after(monkeypatch, count):
    play = Runner.play

    def interrupted(runner, at_once):
        yield from islice(play(runner, at_once), count)
        raise KeyboardInterrupt

    monkeypatch.setattr(Runner, "play", interrupted)


@pytest.mark.parametrize("rules", [(), ("--length", 3)])
def test_barpoint_over_ubgi_is_level_with_itself(rules):
    command = f"ubgi:{command_line([*BARPOINT, 'ubgi'])}"
    [result] = run_json(*QUICK, "--games", 2, "--plies", 0, "--player", command, "--opponent", "shipped", *rules)
    assert (result["win_rate"], result["points_per_game"], result["abandoned"]) == (0.5, 0, [])
    assert result["names"][0].startswith("barpoint 0.") and result["settings"]["plies"] == 0


def test_barpoint_over_a_socket_is_level_with_itself(engine):
    with serving(engine, ExternalSettings(jacoby=False).with_search(plies=0)) as address:
        [result] = run_json(*QUICK, "--games", 4, "--length", 3, "--plies", 0, "--opponent", address)
    assert (result["match_win_rate"], result["points_per_game"], result["abandoned"]) == (0.5, 0, [])


def test_gnubg_over_its_socket_is_level_with_gnubg_itself(gnubg):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    gnubg.ask(*(f"set evaluation {kind} evaluation plies 0" for kind in ("chequerplay", "cubedecision")))
    gnubg.send([f"external 127.0.0.1:{port}"])
    wait_until(lambda: psutil.Process(gnubg.pid).net_connections())
    players = "--player", "gnubg:expert", "--opponent", f"external:127.0.0.1:{port}"
    [result] = run_json(*QUICK, "--games", 2, "--length", 3, *players)
    assert (result["match_win_rate"], result["abandoned"]) == (0.5, [])


@pytest.mark.parametrize("fault", NO_FAULTS)
def test_a_fault_costs_that_game_and_is_counted_by_name(fault):
    before = set(psutil.Process().children(recursive=True))
    seconds = 2 if fault == "timeout" else 60
    result = run(
        *QUICK, "--games", 2, "--player", "random", "--opponent", stand_in(fault), "--timeout", seconds, "--json"
    )
    figures = json.loads(result.stdout)
    assert (result.exit_code, figures["games"]) == (1, 1)
    assert figures["failures"] == {"random": NO_FAULTS, "Stand-in": NO_FAULTS | {fault: 1}}
    assert figures["points_per_game_with_forfeits"] == (figures["points_per_game"] + 3) / 2
    assert "Stand-in" in figures["abandoned"][0] and ("out of cheese" in figures["abandoned"][0]) == (fault == "crash")
    assert set(psutil.Process().children(recursive=True)) <= before


def test_only_failures_in_a_row_end_a_run(monkeypatch):
    monkeypatch.setattr("barpoint.bench.arena.runner.MOST_FAILURES_IN_A_ROW", 2)
    players = "--player", "random", "--games", 8, "--opponent"
    result = run(*QUICK, *players, stand_in("hopeless"))
    assert "Forfeited by Stand-in: illegal answers 2" in result.stdout and "2 failures in a row" in result.stderr
    [figures] = run_json(*QUICK, *players, stand_in("illegal"))
    assert 2 < len(figures["abandoned"]) == 8 - figures["games"] and not figures["interrupted"]


def test_several_opponents_each_get_a_verdict():
    opponents = "--opponent", stand_in("old"), "--opponent", "random"
    results = run_json(*QUICK, "--plies", 0, "--games", 2, *opponents, "--sprt")
    assert [(each["names"][1], each["games"], each["sprt"]["verdict"]) for each in results] == [
        ("Stand-in", 2, "undecided"),
        ("random", 2, "undecided"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--opponent", "ubgi:/no/such/engine"), "cannot start /no/such/engine"),
        (("--opponent", "ubgi:'open"), "cannot start"),
        (("--opponent", "external:4000"), "external:127.0.0.1:4000"),
        (("--opponent", "gnubg:genius"), "levels are"),
        (("--player", "shiped"), "a player is shipped"),
        (("--player", "random", "--opponent", "random", "--effort", "deep"), "neither side"),
        (("--opponent", "gnubg", "--opponent-plies", 1), "comes from --level"),
        (("--player", "random", "--weights", ROOT / "data/weights.safetensors"), "either --weights or --player"),
        (("--resume", FIXTURES / "short.mat"), "is not the progress"),
    ],
)
def test_a_player_that_cannot_be_seated_is_explained(arguments, message):
    result = run(*QUICK, *arguments)
    assert result.exit_code and message in result.stderr


def test_a_test_stops_once_the_result_is_clear():
    [result] = run_json(
        *QUICK, "--player", "random", "--opponent", "shipped", "--opponent-plies", 0, "--sprt", "--margin", 0.5
    )
    assert result["sprt"]["verdict"] == "weaker" and result["games"] == 2 * result["sprt"]["pairs"] < 100
    assert not result["interrupted"]


@pytest.mark.parametrize("rules", [("--cube",), ("--length", 2), ("--length", 3, "--start", RACE)])
def test_a_resumed_run_is_the_run_that_was_not_interrupted(tmp_path, monkeypatch, rules):
    whole, parted = tmp_path / "whole", tmp_path / "parted"
    whole.mkdir(), parted.mkdir()
    arguments = "match", "--seed", 3, "--plies", 0, "--games", 6, "--opponent", "random", *rules, "--save"
    [expected] = run_json(*arguments, whole / "games.mat")
    with monkeypatch.context() as patch:
        interrupt_after(patch, 3)
        assert "--resume" in run(*arguments, parted / "games.mat").stderr
    with (parted / "games.mat.progress").open("a") as progress:
        progress.write('{"opponent":0,"num')
    assert run(*arguments, parted / "games.mat").exit_code == 2
    assert "seed 3, not 4" in run("match", "--resume", parted / "games.mat", "--seed", 4).stderr
    [resumed] = run_json("match", "--resume", parted / "games.mat")
    assert resumed == {
        name: pytest.approx(value, abs=1e-6) if name.startswith("luck") else value for name, value in expected.items()
    }
    assert {path.name: path.read_text() for path in parted.iterdir()} == {
        path.name: path.read_text() for path in whole.iterdir()
    }


def test_a_finished_run_can_be_extended_but_runs_no_command_from_its_file(tmp_path):
    arguments = *QUICK, "--player", "random", "--resume", tmp_path / "run", "--games"
    opponent = "--opponent", stand_in("illegal")
    [first] = run_json(*arguments, 2, *opponent)
    assert "never taken from a file" in run(*arguments, 4).stderr
    [longer] = run_json(*arguments, 4, *opponent)
    assert longer["games"] + len(longer["abandoned"]) == 4 and longer["abandoned"][0] == first["abandoned"][0]
    assert len((tmp_path / "run").read_text().splitlines()) == 1 + 4


def test_bench_decisions_rates_any_player_and_a_failure_as_the_worst_choice(tmp_path):
    rows = [
        {"id": f"{START}:cIkFAAAAAAAE", "plays": {"sGfwATDgc/ABMA": 0.1}},
        {"id": f"{START}:cAkAAAAAAAAE", "no_double": 0.1, "take": -0.1, "drop": 1.0},
    ]
    (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    [result] = run_json("bench", "decisions", path, "--player", stand_in("none"), "--player", "gnubg:expert")
    assert result["failures"] == {"Stand-in": NO_FAULTS | {"illegal": 1}, "gnubg expert": NO_FAULTS}
    assert result["difference"]["cube"]["pr"] == pytest.approx(100)


def test_an_engine_without_the_cube_is_refused_before_the_run():
    command = f"ubgi:{command_line([sys.executable, str(ROOT / 'tests/bench/stand_in_engine.py'), 'bare'])}"
    result = run("match", "--plies", 0, "--opponent", command, "--cube", "--games", 2)
    assert result.exit_code and result.stdout == "" and "cannot play with the cube" in result.stderr
