"""Flags, command files, and commands that make no sense."""

import random
import subprocess
import sys

import pytest
from support import FIXTURES, RACE, START, run, shell_script

from barpoint.app.shell import interpreter
from barpoint.app.shell.keywords import FOLLOWERS, parse_command

EVERY_COMMAND = [
    f"{before} {keyword}".strip()
    for before, keywords in FOLLOWERS.items()
    for keyword in keywords.split()
    if f"{before} {keyword}".strip() not in FOLLOWERS
]


def typed(command):
    return command.replace("set player", "set player 0")


def test_gnubgs_flags_are_taken():
    flags = ["-tq", "--no-rc", "--pkgdatadir=/nowhere", "--datadir", "/nowhere", "-P", "x", "--lang", "en_US"]
    assert "The score" in run("shell", *flags, stdin="show score").stdout
    assert "GNU Backgammon 1.07" in run("shell", "--version").stdout
    assert "does not support `set lang de'" in run("shell", "-l", "de", stdin="").stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_command_file_is_run_until_quit(tmp_path, encoding):
    lines = ["# a comment", "set player 1 name Zoë", f"  set gnubgid {RACE}", "", "SHOW PIPCOUNT", "quit", "hint"]
    (tmp_path / "commands").write_bytes("\r\n".join(lines).encode(encoding))
    result = run("shell", "-c", tmp_path / "commands")
    assert "The pip counts are: Zoë" in result.stdout and "Cube analysis" not in result.stdout and not result.stderr


def test_a_command_file_that_loads_itself_comes_to_an_end(tmp_path):
    (tmp_path / "loop").write_text(f"load commands {tmp_path}/loop\n" * 5)
    assert run("shell", "-c", tmp_path / "loop").stdout.count("is already being run") == 5


def test_every_command_that_is_carried_out_can_be_typed():
    commands = interpreter.all_commands()
    assert {command: parse_command(typed(command)).command for command in commands} == {c: c for c in commands}


def test_no_setting_is_accepted_in_silence():
    settings = [typed(command) for command in EVERY_COMMAND if command.startswith("set")]
    script = [line for setting in settings for line in (f"{setting} 2", "@")]
    replies = shell_script(script).split("Unknown keyword `@'.\n")
    assert [setting for setting, reply in zip(settings, replies, strict=False) if not reply] == []


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_commands_ends_in_a_traceback(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(seed)
    # These would end the script, wait for input, or take long.
    left_out = ("quit", "exit", "set rng manual", "set player gnubg", "set threads", "load python", "set rollout tr")
    commands = [
        typed(each) for each in interpreter.all_commands() if not each.startswith(left_out) and "plies" not in each
    ]
    arguments = [
        "",
        "",
        "",
        "0",
        "1",
        "2",
        "on",
        "off",
        "-1",
        "3 1",
        "1 0 2",
        "é",
        '"',
        "9" * 30,
        "file",
        "game",
        START,
        "AAAA",
    ]
    steps = [
        "roll",
        "move",
        "double",
        "take",
        "play",
        "hint",
        "resign",
        "accept",
        "analyse match",
        "new match 3",
        "previous",
    ]
    steps += [f"import mat {FIXTURES}/short.mat", f"set gnubgid {RACE}:cAkAAAAAAAAE", "set board AQAAAAIAAAAAAA"]
    script = [
        f"set {who} {kind} evaluation plies 0"
        for who in ("player both", "analysis", "evaluation")
        for kind in ("ch", "cubed")
    ]
    script += [
        "set rollout trials 2",
        "set rollout truncation enable on",
        "set rollout truncation plies 1",
        f"set seed {seed}",
    ]
    script += [rng.choice([rng.choice(steps), f"{rng.choice(commands)} {rng.choice(arguments)}"]) for _ in range(500)]
    assert shell_script([*script, "@"]).endswith("Unknown keyword `@'.\n")


@pytest.mark.parametrize("command", ["hint", "shell"])
def test_one_hint_loads_nothing_that_it_does_not_need(command):
    arguments = ["hint", START, "31"] if command == "hint" else ["shell"]
    probe = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
    probe += "from barpoint.app.cli.main import main; main()"
    output = subprocess.run(
        [sys.executable, "-c", probe, *arguments],
        input=f"set gnubgid {START}:cIkFAAAAAAAA\nhint\n",
        capture_output=True,
        text=True,
    ).stdout
    needless = {
        "torch",
        "tqdm",
        "jinja2",
        "flask",
        "pexpect",
        "multiprocessing",
        "importlib.metadata",
        "barpoint.analysis",
    }
    assert "8/5 6/5" in output and not needless & set(output.split())
