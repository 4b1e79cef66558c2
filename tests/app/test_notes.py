import pytest
from match_files import mat
from support import gnubg_script, run, run_json

QUICK = ("--plies", 0, "--workers", 1)
ODD = "Zoë's [first] line \\ <b>\n\nand a third"
GAME = ["31: 8/5 6/5|42: 8/4 6/4", "61: 13/7 8/7|Doubles => 2", "Takes|53: 24/21 13/8", "Wins 2 points|"]


@pytest.fixture
def match_file(tmp_path):
    (tmp_path / "a.mat").write_text(mat(GAME))
    run("library", "add", tmp_path / "a.mat", *QUICK)
    return tmp_path / "a.mat"


def notes(*options):
    return {(row["move"], row["played"]): row["note"] for row in run_json("library", "notes", *options)}


def test_a_note_on_any_decision_goes_wherever_the_match_goes(match_file, tmp_path):
    written = {}
    for move, decision, played in [
        (2, "play", "8/4 6/4"),
        (2, "double", "no double"),
        (4, "double", "double"),
        (4, "take", "take"),
        (4, "play", "24/21 13/8"),
        (5, "resign", "resign a single game"),
    ]:
        written[move, played] = f"{played}: {ODD}"
        assert run("library", "note", f"1/1/{move}", written[move, played], "--decision", decision).exit_code == 0
    run("library", "add", match_file, *QUICK)
    run("library", "analyse", "--plies", 1, "--workers", 1)
    assert notes() == written

    run("library", "export", tmp_path / "out")
    [sgf] = (tmp_path / "out").glob("*.sgf")
    run("library", "import", tmp_path / "out", "--library", tmp_path / "restored")
    run("library", "add", sgf, *QUICK, "--library", tmp_path / "added")
    assert notes("--library", tmp_path / "restored") == notes("--library", tmp_path / "added") == written

    gnubg_script([f"load match {sgf}", f"save match {tmp_path / 'saved.sgf'}"])
    [report] = run_json("analyse", tmp_path / "saved.sgf", *QUICK, "--html", tmp_path / "r.html")
    found = {(each["move"], each["played"]): each["comment"] for each in report["games"][0]["decisions"]}
    assert {place: note for place, note in found.items() if note} == written
    assert "&lt;b&gt;" in (page := (tmp_path / "r.html").read_text("utf-8")) and "\\ <b>" not in page


def test_a_note_is_added_to_unless_it_is_replaced_or_deleted(match_file):
    run("library", "note", "1/1/2", "First")
    run("library", "note", "1/1/2", "and", "second")
    run("library", "note", "1/1/2", "Wait", "--decision", "double")
    assert notes() == {(2, "8/4 6/4"): "First\nand second", (2, "no double"): "Wait"}
    assert "> Wait" in (shown := run("library", "note", "1/1/2").stdout) and "> First" in shown
    assert "--decision" in run("library", "note", "1/1/2", "--delete").stderr
    run("library", "note", "1/1/2", "--delete", "--decision", "double")
    run("library", "note", "1/1/2", "Third", "--replace")
    assert notes() == {(2, "8/4 6/4"): "Third"}


@pytest.mark.parametrize("order", [("old", "new"), ("new", "old")])
def test_a_deleted_note_stays_deleted_in_any_order_of_imports(match_file, tmp_path, library_path, order):
    for move in (1, 2):
        run("library", "note", f"1/1/{move}", "Secret")
    run("library", "export", tmp_path / "old")
    run("library", "note", "1/1/1", "--delete")
    run("library", "note", "1/1/2", "Better", "--replace")
    assert b"Secret" not in library_path.read_bytes()
    run("library", "export", tmp_path / "new")
    for library in (library_path, tmp_path / "other"):
        for name in order:
            run("library", "import", tmp_path / name, "--library", library)
        run("library", "add", tmp_path / "old", *QUICK, "--library", library)
        assert notes("--library", library) == {(2, "8/4 6/4"): "Better"}


def test_notes_written_in_two_libraries_are_both_kept(match_file, tmp_path):
    other = ("--library", tmp_path / "other")
    run("library", "add", match_file, *QUICK, *other)
    run("library", "note", "1/1/1", "Earlier", *other)
    run("library", "note", "1/1/1", "Later")
    run("library", "export", tmp_path / "out", *other)
    assert "library-1.jsonl" in run("library", "export", tmp_path / "out", "--force").stderr
    run("library", "import", tmp_path / "out" / "library-1.jsonl")
    assert notes() == {(1, "8/5 6/5"): "Later\nEarlier"}


def test_a_note_follows_its_move_to_a_copy_that_has_the_row_that_was_lost(tmp_path):
    rows = ["31: 8/5 6/5|42: 8/4 6/4", "21: 13/10|43: 13/6", "61: 13/7 8/7|53: 24/21 13/8", "Wins 1 point|"]
    (tmp_path / "lost.mat").write_text(mat(rows[:1] + rows[2:]))
    (tmp_path / "whole.mat").write_text(mat(rows))
    run("library", "add", tmp_path / "lost.mat", *QUICK)
    run("library", "note", "1/1/4", "Split now")
    run("library", "add", tmp_path / "whole.mat", *QUICK)
    assert notes() == {(6, "24/21 13/8"): "Split now"}


def test_of_a_moves_decisions_the_mistake_is_meant(match_file):
    assert run("library", "note", "1/1/4", "Too early").stdout == "Noted on 1/1/4, Bob, double\n"


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["2/1/1", "x"], "no match 2"),
        (["1/1/99", "x"], "no game 1 with a move 99"),
        (["1-1", "x"], "as 3/2/14"),
        (["1/1/1", "x", "--decision", "take"], "it has play"),
        (["1/1/2", "[no double] x"], "another decision"),
        (["1/1/1", "x" * 20_001], "at most 20,000"),
        (["1/1/1", "\n".join(map(str, range(500_000)))], "at most 20,000"),
        (["1/1/1", "\udc80"], "not valid text"),
    ],
)
def test_a_note_that_cannot_be_written_is_refused(match_file, arguments, reason):
    assert reason in run("library", "note", *arguments).stderr and not notes()
