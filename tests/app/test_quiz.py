import re

import pytest
from match_files import mat
from support import RACE, START, run

QUICK = ("--plies", 0, "--workers", 1)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.mat").write_text(mat(["31: 6/2|Doubles => 2", "Drops|Wins 1 point"]))
    (tmp_path / "copy.mat").write_text((tmp_path / "a.mat").read_text())
    (tmp_path / "list.txt").write_text(f"{START} 42\n{RACE}\nXGID=-A----------------------a-:0:0:1:66:0:0:0:0:10\n")
    return tmp_path


def sheet(folder, *arguments):
    """The questions, the text of the problems' pages, and that of the answers."""
    result = run("quiz", *arguments, "--html", folder / "quiz.html", *QUICK)
    assert result.exit_code == 0, result.output
    problems, answers = (folder / "quiz.html").read_text("utf-8").split("<body>")[1].split('id="answers"')
    return re.findall(r"<h3>\d+\. (.*)</h3>", problems), problems, answers


def test_problems_come_without_their_answers_and_each_once(folder):
    questions, problems, answers = sheet(folder, folder, "--title", "<i>Club</i>")
    assert questions[:3] == ["White to play 42", "White on roll. Double or not?", "Black doubles to 2. Take or pass?"]
    assert len(questions) == answers.count("<article") == 5 and "<i>" not in problems
    assert not re.search(r"arrow|8/4|8/5|6/2|XGID", problems)
    assert "8/5 6/5 is better than 6/2 by" in answers and "Passing loses" in answers and "arrow" in answers
    assert sheet(folder, folder)[0] == questions, "an earlier sheet is replaced, and is not read as a list"


def test_the_same_filters_choose_from_files_and_from_the_library(folder):
    run("library", "add", folder / "a.mat", *QUICK)
    run("library", "note", "1/1/1", "Make the point!")
    for source in ([folder / "a.mat"], []):
        assert sheet(folder, *source, "--player", "ann", "--type", "checker")[0] == ["White to play 31"]
        assert len(sheet(folder, *source, "--top", 2)[0]) == 2
    _, problems, answers = sheet(folder)
    assert "Make the point!" in answers and "Make the point!" not in problems


def test_nothing_is_written_without_a_problem_or_over_another_file(folder):
    assert "no mistake and no position" in run("quiz", "--html", folder / "quiz.html").stderr
    (folder / "long.txt").write_text(f"{START} 42\n" * 501)
    assert "at most 500" in run("quiz", folder / "long.txt", "--html", folder / "quiz.html").stderr
    assert not (folder / "quiz.html").exists()
    assert run("quiz", folder / "list.txt", "--html", folder / "a.mat").exit_code == 2


def test_show_draws_the_arrows_of_plays():
    drawn = run("show", START, 31, "--svg", "--play", "best", "--play", "13/9").stdout
    assert (drawn.count('"arrow best"'), drawn.count('"arrow played"')) == (2, 1)
    assert drawn == run("show", START, 31, "--svg", "--play", "8/5 6/5", "--play", "13/9").stdout
    assert "not a legal play" in run("show", START, 31, "--svg", "--play", "13/8").stderr
    assert "needs --svg" in run("show", START, 31, "--play", "13/9").stderr
