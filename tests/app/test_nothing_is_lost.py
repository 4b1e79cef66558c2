import json
import os
import re
import shutil
import subprocess

import pytest
from support import BARPOINT, FIXTURES, START, posix_only, run, run_json, shell_script

from barpoint.app.cli import analysis_run
from barpoint.data import WEIGHTS

QUICK = ("--plies", 0)
AGAINST_RANDOM = ("match", *QUICK, "--opponent", "random", "--no-luck", "--seed", 1)


@pytest.fixture(autouse=True)
def two_matches(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FIXTURES / "short.mat", "a.mat")
    (tmp_path / "b.mat").write_bytes((FIXTURES / "short.mat").read_bytes().replace(b"65: 24/13", b"65: 24/18 13/8"))


def files(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "arguments",
    [
        *(("analyse", option, "a.mat", "b.mat") for option in ("--html", "--csv", "--sgf")),
        ("analyse", "a.mat", "--csv", "./a.mat", "--force"),
        ("analyse", ".", "--html", "b.mat", "--force"),
        ("analyse", "a.mat", "--csv", "out", "--html", "out"),
        ("analyse", "a.mat", "--csv", "out", "--html", "no/such/folder"),
        ("analyse", "a.mat", "b.mat", "--sgf", "one.sgf"),
        (*AGAINST_RANDOM, "--save", "a.mat"),
        (*AGAINST_RANDOM, "--save", "."),
        (*AGAINST_RANDOM, "--save", "no/such.mat", "--length", 1),
        ("show", START, "--svg", "a.mat"),
    ],
)
def test_a_slip_of_the_hand_is_refused_before_any_work(tmp_path, arguments):
    before = files(tmp_path)
    result = run(*arguments)
    assert (result.exit_code, result.stdout, files(tmp_path)) == (2, "", before)


def test_weights_are_not_replaced(tmp_path):
    shutil.copy(WEIGHTS, "weights")
    before = files(tmp_path)
    assert run(*AGAINST_RANDOM, "--save", "weights").exit_code == 2
    assert run(*AGAINST_RANDOM, "--save", "weights", "--weights", "weights", "--force").exit_code == 2
    assert files(tmp_path) == before


def test_a_report_replaces_only_its_own_kind_unless_forced(tmp_path):
    for match in ("a.mat", "b.mat"):
        assert run("analyse", match, *QUICK, "--csv", "table", "--html", "page").exit_code == 0
    assert b"b.mat" in files(tmp_path)["table"] and b"b.mat" in files(tmp_path)["page"]
    assert run("analyse", "a.mat", *QUICK, "--csv", "page").exit_code == 2
    (tmp_path / "table").write_bytes(files(tmp_path)["table"].replace(b"\r\n", b",my notes\r\n", 1))
    assert run("analyse", "a.mat", *QUICK, "--csv", "table").exit_code == 2
    assert run("analyse", "a.mat", *QUICK, "--csv", "table", "--force").exit_code == 0


def test_an_analysed_sgf_gives_way_only_to_the_same_match():
    codes = [run("analyse", match, *QUICK, "--sgf", "out.sgf").exit_code for match in ("a.mat", "a.mat", "b.mat")]
    assert codes == [0, 0, 2]


def test_numbered_matches_are_never_mixed_with_an_earlier_run(tmp_path):
    saving = (*AGAINST_RANDOM, "--length", 1, "--save", "m.mat", "--games")
    assert run(*saving, 10).exit_code == 0
    shutil.copy("a.mat", "m-2024.mat")
    before = files(tmp_path)
    assert (run(*saving, 2).exit_code, files(tmp_path)) == (2, before)
    forced = run(*saving, 2, "--force")
    assert forced.exit_code == 0 and "m-01.mat" in forced.stderr and "m-2024.mat" in forced.stderr
    assert before.items() < files(tmp_path).items() and len(list(tmp_path.glob("m-*"))) == 10 + 1 + 2


@pytest.mark.parametrize("length", [(), ("--length", 1)])
def test_a_resumed_run_replaces_only_what_it_saved_itself(tmp_path, length):
    run(*AGAINST_RANDOM, *length, "--games", 4, "--save", "g.mat")
    run(*AGAINST_RANDOM, *length, "--games", 2, "--resume", "progress")
    before = files(tmp_path)
    assert run("match", "--resume", "progress", "--save", "g.mat").exit_code == 2 and files(tmp_path) == before
    for games in (2, 10):
        assert run("match", "--resume", "progress", "--save", "own.mat", "--games", games).exit_code == 0
    assert len(list(tmp_path.glob("own*"))) == (10 if length else 1)


def test_a_changed_digit_in_a_runs_progress_is_named_and_costs_only_its_game(tmp_path):
    run(*AGAINST_RANDOM, "--games", 3, "--resume", "progress")
    whole = (progress := tmp_path / "progress").read_text()
    progress.write_text(whole.replace('"number":', '"number":1', 1))
    assert "Line 2 of progress is damaged" in run("match", "--resume", "progress").stderr
    assert sorted(progress.read_text().splitlines()) == sorted(whole.splitlines())

    progress.write_text(damaged := whole.replace('"seed":1', '"seed":11'))
    assert "is damaged" in run("match", "--resume", "progress").stderr and progress.read_text() == damaged


def test_a_library_that_does_not_exist_replaces_no_backup(tmp_path):
    run("library", "add", "a.mat", *QUICK)
    run("library", "export", "backup")
    before = files(tmp_path / "backup")
    assert "no library at" in run("library", "export", "backup", "--force", "--library", "mistyped").stderr
    assert files(tmp_path / "backup") == before


@pytest.mark.parametrize(("options", "cube"), [((), False), (("--cube",), True)])
def test_saved_games_come_back_with_their_rules(options, cube):
    run(*AGAINST_RANDOM, "--games", 2, "--save", "games.mat", *options)
    [report] = run_json("analyse", "games.mat", *QUICK)
    assert (report["problems"], report["assumptions"], report["rules"]["jacoby"]) == ([], [], False)
    assert any(each["decision"] == "double" for game in report["games"] for each in game["decisions"]) == cube


@pytest.mark.parametrize(
    "arguments", [("analyse", "a.mat", "b.mat", *QUICK, "--json", "--csv"), (*AGAINST_RANDOM, "--games", 2, "--save")]
)
def test_files_are_finished_when_nobody_reads_the_output(tmp_path, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as closed:
        assert subprocess.run([*BARPOINT, *map(str, arguments), "unread"], stdout=closed, stderr=closed).returncode == 0
    run(*arguments, "read")
    assert files(tmp_path)["unread"] == files(tmp_path)["read"]


def test_a_write_that_fails_keeps_the_old_report_and_the_other_outputs(tmp_path):
    resource = pytest.importorskip("resource")
    run("analyse", "b.mat", *QUICK, "--html", "page")
    before, limits = files(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        result = run("analyse", "a.mat", *QUICK, "--html", "page", "--csv", "table")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    after = files(tmp_path)
    assert result.exit_code == 1 and "cannot write page" in result.stderr
    assert b"a.mat" in after.pop("table") and after == before


def test_an_interrupted_run_saves_its_part_but_not_over_a_whole_report(tmp_path, monkeypatch):
    run("analyse", "a.mat", "b.mat", *QUICK, "--html", "page")
    before, review = files(tmp_path), analysis_run.review_match
    reviewed = []

    def interrupted(*arguments):
        if reviewed:
            raise KeyboardInterrupt
        reviewed.append(review(*arguments))
        return reviewed[0]

    monkeypatch.setattr(analysis_run, "review_match", interrupted)
    result = run("analyse", "a.mat", "b.mat", *QUICK, "--html", "page", "--csv", "table")
    after = files(tmp_path)
    assert result.exit_code == 130 and "page is left as it was" in result.stderr
    assert b"a.mat" in after.pop("table") and after == before


@pytest.mark.parametrize(
    ("arguments", "edit"),
    [
        (("analyse", "a.mat", *QUICK, "--sgf", "out.sgf"), (b"\n;B", b"C[Mine]\n;B")),
        (("analyse", "a.mat", *QUICK, "--csv", "out.csv"), (b"24/13", b"24/13 (mine)")),
        (("analyse", "a.mat", *QUICK, "--html", "out.html"), (b"</main>", b"Mine</main>")),
        (("library", "mistakes", "--csv", "out.csv"), (b"xgid", b"xgid,notes")),
        (("show", START, "--svg", "out.svg"), (b"</svg>", b"<g/></svg>")),
    ],
)
def test_an_output_that_the_user_has_changed_needs_force(tmp_path, arguments, edit):
    assert [run(*arguments).exit_code for _ in range(2)] == [0, 0]
    output = tmp_path / arguments[-1]
    output.write_bytes(edited := output.read_bytes().replace(*edit))
    result = run(*arguments)
    assert result.exit_code == 2 and "has been changed" in result.stderr and output.read_bytes() == edited
    assert run(*arguments, "--force").exit_code == 0


def test_a_script_replaces_a_changed_match_only_by_what_it_loaded_from_it(tmp_path):
    saving, saved = ["import mat a.mat", "save match out.sgf"], tmp_path / "out.sgf"
    assert "choose another name" not in shell_script(saving * 2)
    saved.write_bytes(edited := saved.read_bytes().replace(b"\n;W", b"C[Mine]\n;W", 1))
    assert "has been changed" in shell_script(saving) and saved.read_bytes() == edited
    assert "choose another name" not in shell_script(["load match out.sgf", *["save match out.sgf"] * 2])
    assert "holds comments" in shell_script(saving) and b"C[Mine]" in saved.read_bytes()


@pytest.mark.parametrize(
    ("name", "edit", "command"),
    [
        ("a.sgf", (b"", b""), "save game"),
        ("a.sgf", (b"\n;W[drop])", b"(;W[drop])(;W[take]))"), "save match"),
        ("a.mat", (b"  3) 21", b"; Mine\n  3) 21"), "export match mat"),
    ],
)
def test_a_script_never_replaces_the_loaded_file_by_less(tmp_path, name, edit, command):
    shell_script(["import mat a.mat", "save match a.sgf"])
    (tmp_path / name).write_bytes(edited := (tmp_path / name).read_bytes().replace(*edit))
    assert "holds more than" in shell_script([f"load match {name}", f"{command} {name}"])
    assert (tmp_path / name).read_bytes() == edited


@pytest.mark.parametrize("first", [[], ["save match a.sgf"]])
def test_a_script_that_goes_back_does_not_shorten_the_loaded_file(tmp_path, first):
    shell_script(["import mat a.mat", "save match a.sgf"])
    before = (tmp_path / "a.sgf").read_bytes()
    assert "holds more than" in shell_script(
        ["load match a.sgf", *first, "previous 4", "set dice 31", "save match a.sgf"]
    )
    assert (tmp_path / "a.sgf").read_bytes() == before


@pytest.mark.parametrize("command", ["save match a.xg", "export match mat a.PDF", "export game text a.png"])
def test_the_shell_writes_no_text_under_the_name_of_another_format(command):
    assert "would not open" in shell_script(["import mat a.mat", command]) and not os.path.exists(command.split()[-1])


@pytest.mark.parametrize("length", [(), ("--length", 1)])
def test_resuming_with_fewer_games_deletes_none(tmp_path, length):
    run(*AGAINST_RANDOM, *length, "--games", 6, "--save", "run.mat", "--resume", "progress")
    before = files(tmp_path)
    for force in ((), ("--force",)):
        result = run("match", "--resume", "progress", "--save", "run.mat", "--games", 2, *force)
        assert "--games 6 or more" in result.stderr and files(tmp_path) == before
    assert run_json("match", "--resume", "progress", "--games", 2)[0]["games"] == 2
    assert run("match", "--resume", "progress", "--save", "run.mat", "--games", 6).exit_code == 0
    assert files(tmp_path) == before

    saved = next(tmp_path.glob("run*.mat"))
    saved.write_bytes(saved.read_bytes() + b"; Mine\n")
    assert "has been changed" in run("match", "--resume", "progress", "--save", "run.mat", "--games", 8).stderr


def test_resuming_a_rollout_with_fewer_trials_deletes_none(tmp_path):
    run("rollout", START, 31, "--trials", 72, "--truncate", 1, "--no-stop", "--workers", 1, "--save", "saved")
    [before] = json.loads((tmp_path / "saved").read_text())["rollouts"]
    assert run("rollout", "--resume", "saved", "--trials", 36, "--workers", 1).exit_code == 0
    [after] = json.loads((tmp_path / "saved").read_text())["rollouts"]
    for old, new in zip(before["blocks"], after["blocks"], strict=True):
        assert old and all(block in new for block in old)


@pytest.mark.parametrize(
    "command",
    [
        ("show", START, "--svg"),
        ("analyse", "a.mat", "--html"),
        ("analyse", "a.mat", "--sgf"),
        ("library", "stats", "--csv"),
        ("library", "export"),
        ("rollout", START, "--save"),
        (*AGAINST_RANDOM, "--save"),
        (*AGAINST_RANDOM, "--resume"),
    ],
)
@posix_only
def test_a_loop_of_links_is_refused(command):
    os.symlink("loop", "loop")
    if "export" in command:
        run("library", "add", "a.mat", *QUICK)
    result = run(*command, "loop")
    assert result.exit_code and re.search("loop of symbolic links|folder", result.stderr)


@pytest.mark.parametrize("arguments", [("show", START, "--svg", "a.PNG"), ("analyse", "a.mat", "--html", "a.pdf")])
def test_text_is_not_written_under_the_name_of_another_format(arguments):
    assert "would not open" in run(*arguments).stderr and not os.path.exists(arguments[-1])


def test_control_codes_in_a_file_never_reach_the_terminal(tmp_path):
    text = (tmp_path / "a.mat").read_text("utf-8").replace("Max ", "Max\x1b[2J").replace("these", "\x9b2J")
    (tmp_path / "a.mat").write_text(text.replace("  3) 21", "; \x1b]0;Mine\x07\n  3) 21"), "utf-8")
    run("library", "add", "a.mat", *QUICK)
    outputs = [run("library", command, "--csv").stdout for command in ("list", "stats", "mistakes")]
    outputs += [
        shell_script(["import mat a.mat", f"{each} -"])
        for each in ("save match", "export match mat", "export match text")
    ]
    for output in [*outputs, run("analyse", "a.mat", *QUICK).stdout]:
        assert "Max?[2J" in output and not re.search("[\x07\x1b\x9b]", output)
