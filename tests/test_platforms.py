"""The installed commands, as processes, where Windows and POSIX differ. scripts/test-windows runs these under Wine."""

import csv
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from servers import Client
from support import FIXTURES, ROOT, START, press_ctrl_c, run, started, wait_until, windows_only

from barpoint.analysis.rollouts import rollout
from barpoint.app.cli.windows import with_files_listed
from barpoint.engine.errors import BarpointError
from barpoint.protocol.file_system import why_windows_forbids
from barpoint.protocol.saving import Output

INSTALLED = [shutil.which("barpoint", path=sysconfig.get_path("scripts"))]
QUICK = ("--plies", 0)
FOLDER = Path("対局 Партии 🎲")
SECONDS = 200


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FOLDER.mkdir()
    shutil.copy(FIXTURES / "short.mat", FOLDER / "τελικός.mat")


def output_of(*arguments, stdin=b""):
    ran = subprocess.run([*INSTALLED, *map(str, arguments)], input=stdin, capture_output=True, timeout=SECONDS)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.decode()


def test_a_pipes_line_endings_are_the_same_everywhere():
    lines = f"{START} 31\r\n{START} 42\r\n".encode()
    assert output_of("hint", *QUICK, stdin=lines).count("\n") == 2
    assert "\r" not in output_of("hint", *QUICK, "--json", stdin=lines)
    table = output_of("analyse", "-", *QUICK, "--csv", "-", stdin=lines)
    assert [row["best"] for row in csv.DictReader(table.splitlines())] == ["8/5 6/5", "8/4 6/4"] and "\r\r" not in table


def test_several_workers_and_paths_in_any_script():
    outputs = "--csv", FOLDER / "表.csv", "--html", FOLDER / "отчёт.html", "--sgf", FOLDER / "기보"
    together = output_of("analyse", FOLDER, *QUICK, "--workers", 3, *outputs)
    assert "τελικός.mat" in together and "Zoë" in together
    assert together == output_of("analyse", FOLDER / "τελικός.mat", *QUICK, "--workers", 1)
    assert {path.name for path in FOLDER.rglob("*")} == {"τελικός.mat", "表.csv", "отчёт.html", "기보", "τελικός.sgf"}


def test_a_library_in_any_script():
    first, second = (("--library", FOLDER / name) for name in ("蔵書.sqlite", "копия.sqlite"))
    output_of("library", "add", FOLDER, *QUICK, *first)
    output_of("library", "export", FOLDER / "予備", *first)
    output_of("library", "import", FOLDER / "予備", *second)
    assert "Zoë" in (listed := output_of("library", "list", *first)) and output_of("library", "list", *second) == listed


def test_the_server_answers_and_ctrl_c_stops_it():
    with started("serve", "--port", 0, *QUICK, program=INSTALLED) as server:
        client = Client(int(server.stderr.readline().split()[2].rpartition(":")[2]))
        assert client.post("/v1/hint", {"position": f"{START} 31"}).json["plays"][0]["move"] == "8/5 6/5"
        press_ctrl_c(server)
        assert (server.wait(SECONDS), server.stderr.read()) == (0, "")


def test_ctrl_c_does_not_wait_for_the_workers():
    endless = "--plies", 2, "--trials", 100_000, "--workers", 2
    with started("rollout", START, 31, *endless, "--save", "kept.json", program=INSTALLED) as process:
        wait_until(Path("kept.json").exists, SECONDS)
        time.sleep(1)
        press_ctrl_c(process)
        printed, complaints = process.communicate(timeout=SECONDS)
        assert (process.returncode, complaints) == (130, "") and "Interrupted" in printed


@pytest.mark.parametrize("command", [["hint"], ["analyse", "-"], ["analyse", "-", "--csv", "-"]])
def test_a_closed_pipe_is_no_error(command):
    with started(*command, *QUICK, program=INSTALLED) as process:
        process.stdout.close()
        with process.stdin:
            process.stdin.write(f"{START} 31\n")
        assert (process.wait(SECONDS), process.stderr.read()) == (0, "")


def test_a_report_is_finished_after_the_pipe_has_closed():
    with started("analyse", FOLDER, *QUICK, "--html", "r.html", program=INSTALLED) as process:
        process.stdout.close()
        assert (process.wait(SECONDS), process.stderr.read()) == (0, "")
    assert Path("r.html").read_text("utf-8").rstrip().endswith("</html>")


@windows_only
def test_an_output_that_is_open_elsewhere_is_refused_before_the_work():
    assert run("analyse", FOLDER, *QUICK, "--csv", "out.csv").exit_code == 0
    with open("out.csv", "rb"):
        result = run("analyse", FOLDER, *QUICK, "--csv", "out.csv")
    assert (result.exit_code, result.stdout) == (2, "") and "open in another program" in result.stderr


@windows_only
def test_an_output_that_is_opened_during_the_work_is_written_beside_it():
    Path("out.csv").write_text("old")
    output = Output(Path("out.csv"), force=True).check()
    with open("out.csv", "rb"), pytest.raises(BarpointError, match=r"out \(2\).csv was written instead"):
        output.write("new")
    assert (Path("out.csv").read_text(), Path("out (2).csv").read_text()) == ("old", "new")


@windows_only
def test_a_rollout_whose_file_is_opened_during_the_work_keeps_its_trials(monkeypatch, blocks):
    rolling, play = ("rollout", START, "--trials", 72, "--truncate", 1, "--workers", 1), rollout.play_blocks
    with ExitStack() as viewer:
        monkeypatch.setattr(rollout, "play_blocks", lambda *task: viewer.enter_context(open("r.json")) and play(*task))
        assert "r (2).json was written instead" in run(*rolling, "--save", "r.json").stderr
    blocks.clear()
    assert run("rollout", "--resume", "r (2).json").exit_code == 0 and blocks == []


@windows_only
@pytest.mark.parametrize("name", ["why?.csv", "12.30 at 10:15.csv", "con.csv"])
def test_a_name_that_windows_forbids_is_refused_before_the_work(name):
    result = run("analyse", FOLDER, *QUICK, "--csv", name)
    assert (result.exit_code, result.stdout, os.listdir()) == (2, "", [FOLDER.name]) and "on Windows" in result.stderr


def test_the_names_that_windows_forbids():
    forbidden = ["a:b.csv", 'say "hi".html', "a|b", "tab\t.csv", "aux.sgf", "LPT1", "Nul.csv", "out.", "out "]
    assert all(map(why_windows_forbids, forbidden))
    assert not any(map(why_windows_forbids, ["NUL", "console.csv", "com10.csv", ".hidden", "a b (2).csv", "対局.csv"]))


def test_patterns_of_files_are_filled_in_and_nothing_else():
    for name in ("a1.xg", "a[1].xg", "b.mat", "no"):
        Path(name).touch()
    assert list(with_files_listed(["a[1]*.xg", "*.x?", "b*"])) == ["a[1].xg", "a1.xg", "a[1].xg", "b.mat"]
    as_typed = ["a[1].xg", "*.sgf", "8/5*", "??", "lost $$ at 100%%", "%PATH%", "~ 3 points"]
    assert list(with_files_listed(as_typed)) == as_typed


@windows_only
def test_a_pattern_on_the_command_line():
    assert json.loads(output_of("analyse", FOLDER / "*.mat", *QUICK, "--json"))["length"]


def test_each_librarys_threads_are_limited_before_numpy_is_imported():
    script = (
        "import os, sys, barpoint.app.cli.main; print(os.environ['VECLIB_MAXIMUM_THREADS'], 'numpy' in sys.modules)"
    )
    environment = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).split() == [b"1", b"False"]


@pytest.mark.parametrize(
    ("system", "with_torch", "without"),
    [
        ("win32", "AMD64", "ARM64"),
        ("darwin", "arm64", "x86_64"),
        ("linux", "aarch64", "armv7l"),
        ("linux", "x86_64", "riscv64"),
    ],
)
def test_torch_is_required_only_where_it_has_a_wheel(system, with_torch, without):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    markers = [each.marker for each in map(Requirement, project["dependencies"]) if each.name == "torch"]
    for machine, count in ((with_torch, 1), (without, 0)):
        assert (
            sum(marker.evaluate({"sys_platform": system, "platform_machine": machine}) for marker in markers) == count
        )
