"""A table comes back as it went in, with the answers beside it."""

import csv
import datetime
import errno
import io
import json
import tracemalloc
import zipfile

import openpyxl
import pandas as pd
import pytest
from support import FIXTURES, RACE, START, run, run_json, started

from barpoint.api import Engine, InputError, Position
from barpoint.protocol import importing
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid

CHANCES = ["win", "win_gammon", "win_backgammon", "lose_gammon", "lose_backgammon"]
CUBE = ["no_double", "double_take", "double_pass"]
ANSWERS = ["best", "equity", *CHANCES, "second", "second_equity", *CUBE]
TABLE = [
    ["Nr", "position", "dice", "played", "Notiz"],
    ["007", START, "31", "24/20", 'Müller\'s ½ point; "odd",\nand long'],
    ["8", START[:-1], "31", "", " padded\tcell"],
    ["", "", "", "", ""],
    ["9", RACE, "", "no double", "-"],
    ["10", "start", "42", "8/1", "+3"],
]


def text_of(rows, delimiter=",", **options):
    csv.writer(text := io.StringIO(), delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def answered(text, *options):
    return list(
        csv.DictReader(io.StringIO(run("analyse", "-", "--csv", "-", "--plies", 0, *options, stdin=text).stdout))
    )


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Sheet {number}")
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("delimiter", "encoding", "decimal", "quoting"),
    [
        (",", "utf-8", ".", csv.QUOTE_MINIMAL),
        (",", "utf-8-sig", ".", csv.QUOTE_ALL),
        (";", "cp1252", ",", csv.QUOTE_MINIMAL),
        ("\t", "utf-16", ".", csv.QUOTE_MINIMAL),
    ],
)
def test_a_table_comes_back_row_for_row_in_its_own_dialect(tmp_path, delimiter, encoding, decimal, quoting):
    (given := tmp_path / "in.csv").write_bytes(text_of(TABLE, delimiter, quoting=quoting).encode(encoding))
    result = run("analyse", given, "--csv", out := tmp_path / "out.csv", "--plies", 0)
    assert result.exit_code == 1 and len(result.stdout.splitlines()) < 5 and "2 rows have an error" in result.stdout
    with out.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file, delimiter=delimiter))
    assert [row[:5] for row in rows] == TABLE and len(set(map(len, rows))) == 1
    assert rows[0][5:19] == [*ANSWERS, "loss", "error"] and out.read_bytes().startswith(b"\xef\xbb\xbf")

    frame = pd.read_csv(out, sep=delimiter, decimal=decimal)
    assert all(frame[name].dtype == float for name in ["equity", *CHANCES, *CUBE, "loss"])
    assert frame.best.fillna("").tolist() == ["8/5 6/5", "", "", "Double, take", "8/4 6/4"]
    assert frame.error.notna().tolist() == [False, True, False, False, True] and "has 13" in frame.error[1]
    assert frame.loss[3] == pytest.approx(frame.double_take[3] - frame.no_double[3], abs=2e-5) and frame.loss[0] > 0.1
    assert not frame.isna().all().any()


@pytest.mark.parametrize("effort", ["0-ply", "quick", "2-ply"])
def test_the_columns_have_the_pipes_answers_however_they_are_asked_for(positions, effort):
    asked = [*positions[:400:20], *(Position(each.board) for each in positions[:60:20])]
    lines = "".join(f"{xgid(position)}\n" for position in asked)
    replies = run_json("hint", "--effort", effort, stdin=lines)
    piped = run("hint", "--csv", "--effort", effort, stdin=lines).stdout
    assert piped == run("analyse", "-", "--csv", "-", "--effort", effort, stdin=lines).stdout
    frame = pd.read_csv(io.StringIO(piped))
    from_python = pd.DataFrame(Engine().table(asked, effort=effort))
    pd.testing.assert_frame_equal(frame[ANSWERS], from_python[ANSWERS], check_dtype=False)
    for reply, row in zip(replies, frame.to_dict("records"), strict=True):
        expected = {"id": reply["id"], "equity": reply["equity"], "line": reply["line"], **reply["probabilities"]}
        expected |= {name: reply["cube"][name] for name in CUBE if "cube" in reply}
        for name, play in zip(("best", "second"), reply.get("plays", []), strict=False):
            expected |= {name: play["move"], "equity" if name == "best" else "second_equity": play["equity"]}
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1.1e-5)


def test_played_loses_what_hint_says_and_is_not_taken_for_the_second_best():
    [row] = answered(f"id,played\n{START} 31,31: 24/20?\n", "--plies", 2)
    [hint] = run_json("hint", START, 31, "--play", "24/20", "--top", 1)
    assert float(row["loss"]) == hint["plays"][-1]["loss"] and row["second"] != "24/20"


@pytest.mark.parametrize(
    ("position", "played", "found"),
    [
        (RACE, "Double", "0.0"),
        (RACE, "double/take", "0.0"),
        (f"{START} 21", "05-Aug", "0.1"),
        (f"{START} 31", "", ""),
        (f"{START} 31", "42: 8/4 6/4", "the roll is 31"),
        (f"{START} 31", "double", "dice have been rolled"),
        (RACE, "8/5", "needs dice"),
        (RACE, "take double", "one of each"),
    ],
)
def test_what_played_may_hold(position, played, found):
    [row] = answered(f"id,played\n{position},{played}\n")
    assert row["best"] and (found in row["error"] if row["error"] else row["loss"][:3] == found)


def test_passing_a_take_loses_the_difference():
    [row] = answered(f'id,played\n{RACE},"Double, pass"\n')
    assert float(row["loss"]) == pytest.approx(1 - float(row["double_take"]), abs=2e-5)


def test_users_text_is_never_a_formula(tmp_path):
    notes = ["=1+1", " @SUM(A1)", "-2+3", "+cmd|x", "-1e-05", "-5%"]
    (given := tmp_path / "in.csv").write_text(
        text_of([["id", "=heading"], *([START, note] for note in notes)]), newline=""
    )
    run("analyse", given, "--csv", tmp_path / "out.csv", "--xlsx", tmp_path / "out.xlsx", "--plies", 0)
    written = pd.read_csv(tmp_path / "out.csv")["'=heading"].tolist()
    assert written == [f"'{note}" for note in notes[:4]] + notes[4:]
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["B"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ["=heading", *notes]]


def test_odd_rows_keep_their_places_and_their_cells():
    text = f'note,id\n"two\nlines",{START}\n\n# races\nx,{RACE},more\n"open,{START}\ny,{RACE}\n\n\n'
    rows = list(csv.reader(io.StringIO(run("analyse", "-", "--csv", "-", "--plies", 0, stdin=text).stdout)))
    assert [row[:4] for row in rows[1:]] == [
        ["two\nlines", START, "", "No double, beaver"],
        [],
        ["# races", "", "", ""],
        ["x", RACE, "more", "Double, take"],
        ['"open', START, "", ""],
        ["y", RACE, "", "Double, take"],
    ]


@pytest.mark.parametrize(
    ("text", "dice"),
    [
        (f"position,dice,next position\n{START},31,{RACE}\n,31,{RACE}\n4HPw,31,{RACE}\n", ["31", None, None]),
        (f"Name,Stellung,Wurf\na,,42\nb,{START},31\n", [None, "31"]),
        (f"name,position,dice\n#1,{START},31\n#2,typo,31\n", ["31", None]),
        ("position,Wurf\n" + f"{RACE},\n" * 250 + f"{START},31\n", [""] * 250 + ["31"]),
        (f'"position","roll"\n"1","{START}",31\n"2","nackgammon",42\n', ["31", "42"]),
        (f"position,roll,length,score\n{START},31,7,02-May\n", [None]),
    ],
    ids=range(6),
)
def test_each_row_is_answered_from_its_own_cells_or_has_an_error(text, dice):
    assert [None if row["error"] else row["dice"] for row in answered(text)] == dice


def test_a_score_that_says_whose_it_is_overrules_the_id():
    rows = answered(f"position,my score,opponent score\n{START}:QYnqACAAIAAE,2,4\n{START}:QYnqACAAIAAE,4,2\n")
    assert [row["xgid"].split(":")[5:7] for row in rows] == [["2", "4"], ["4", "2"]]


@pytest.mark.parametrize(
    ("delimiter", "cell", "sign"), [(",", "3,1", "."), (";", "1.1", ","), (";", "0.5", "."), ("\t", "1,5", ",")]
)
def test_the_decimal_sign_is_that_of_the_tables_own_numbers(delimiter, cell, sign):
    printed = run("hint", "--csv", "--plies", 0, stdin=text_of([["id", "x"], [RACE, cell]], delimiter)).stdout
    assert next(csv.DictReader(io.StringIO(printed), delimiter=delimiter))["win"].startswith(f"0{sign}")


@pytest.mark.parametrize("headings", [[["Stellung", "Wurf", "Notiz"]], []])
def test_a_workbook_needs_no_known_headings(tmp_path, headings):
    given = workbook(tmp_path / "in.xlsx", [*headings, [START, 31], [START, 42, "a note"]])
    assert [row["best"] for row in answered(given.read_bytes())] == ["8/5 6/5", "8/4 6/4"]


def test_a_table_of_one_column_keeps_its_heading():
    rows = answered(f'xgid\n{xgid(Position())}\n""\nnonsense\n"{xgid(Position())}"\n{xgid(Position())}\n')
    assert [(bool(row["best"]), bool(row["error"])) for row in rows] == [(1, 0), (0, 0), (0, 1), (1, 0), (1, 0)]


def test_its_own_output_is_answered_anew_from_the_users_columns():
    first = run("analyse", "-", "--csv", "-", "--plies", 0, stdin=f"Stellung,note\n{START} 31,a\n").stdout
    [row] = answered(first.replace(f"{START} 31", f"{START} 42"))
    assert (row["best"], row["barpoint_best"]) == ("8/5 6/5", "8/4 6/4")


def test_several_files_share_the_columns_that_they_have_in_common(tmp_path):
    (tmp_path / "a.csv").write_text(f"id,dice,best\n{START},31,mine\n")
    (tmp_path / "b.csv").write_text(f"note,id\nx,{RACE}\n")
    for _ in range(2):
        result = run("analyse", tmp_path, FIXTURES / "short.mat", "--plies", 0, "--csv", tmp_path / "out.csv")
        frame = pd.read_csv(tmp_path / "out.csv")
        assert result.exit_code == 0 and list(frame)[:4] == ["id", "dice", "best", "note"]
        assert frame.barpoint_best[:2].tolist() == ["8/5 6/5", "Double, take"] and frame.best[0] == "mine"
        assert frame.player.isna().sum() == 2 and frame.note[1] == "x"


def test_a_workbook_keeps_its_types_and_its_dates_are_taken_for_what_was_typed(tmp_path):
    day = datetime.datetime(2026, 8, 5)
    rows = [
        ["id", "dice", "played", "when"],
        [START, 21, day, day],
        [],
        [START, day.replace(month=3, day=1), None, 1.5],
    ]
    given = workbook(tmp_path / "in.xlsx", [["My title"], *rows], [["id", "dice"], [RACE]])
    result = run("analyse", given, "--plies", 0, "--xlsx", tmp_path / "out.xlsx", "--csv", tmp_path / "out.csv")
    assert result.exit_code == 0 and "'Sheet 1' has positions too" in result.stderr
    frame = pd.read_excel(tmp_path / "out.xlsx")
    pd.testing.assert_frame_equal(frame[rows[0]], pd.read_excel(given, "Sheet 0", skiprows=1))
    assert frame.best[2] == "8/5 6/5" and frame.loss[0] > 0.1
    assert pd.read_csv(tmp_path / "out.csv").equity.equals(frame.equity)
    assert run("hint", "--csv", "--plies", 0, stdin=given.read_bytes()).stdout.startswith("id,dice,played,when,best")


def test_what_is_no_readable_workbook_is_named(tmp_path):
    whole = workbook(tmp_path / "whole.xlsx", [["id", "dice"], [START, 31]]).read_bytes()
    with zipfile.ZipFile(document := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
    for content, reason in (
        (whole[:-300], "damaged"),
        (document.getvalue(), "no Excel workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", "save a spreadsheet as .xlsx"),
    ):
        result = run("analyse", "-", stdin=content)
        assert result.exit_code == 1 and reason in result.stderr


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16"])
def test_a_table_may_be_larger_than_any_other_file_and_is_not_held_in_memory(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(importing, "LARGEST_FILE", 100_000)
    monkeypatch.setattr("barpoint.protocol.ids.rows.ROWS_AT_ONCE", 200)
    note = "Позиция из вчерашнего матча, очень трудная. " * 4
    (path := tmp_path / "long.csv").write_text("id;note\n" + f"{START} 31;{note}\n" * 30_000, encoding)
    tracemalloc.start()
    [listed] = importing.import_file(path)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 1_500_000 and len(listed.source) == 30_000 and next(listed.rows()).cells[1] == note
    monkeypatch.setattr(importing, "LARGEST_TABLE", 2_000_000)
    assert "a table's limit of 2 MB" in run("analyse", path).stderr


def test_hint_answers_each_line_with_a_row_at_once_and_takes_a_table_too():
    with started("hint", "--csv", "--plies", 0) as process:
        process.stdin.write("start 31\n")
        headings = process.stdout.readline()
        assert headings.startswith("position,best,") and process.stdout.readline().startswith("start 31,8/5 6/5,")
        process.stdin.write(json.dumps({"position": START}) + "\n")
        assert "leave out --csv" in process.stdout.readline()
    assert run("hint", "start", 31, "--csv").stdout.startswith(headings)
    text = text_of(TABLE, ";")
    assert run("hint", "--csv", stdin=text).stdout == run("analyse", "-", "--csv", "-", stdin=text).stdout


def test_a_report_that_cannot_be_kept_on_disk_does_not_stop_the_analysis(tmp_path, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("barpoint.protocol.spool.pickle.dump", fill_the_disk)
    monkeypatch.setattr("barpoint.protocol.ids.rows.ROWS_AT_ONCE", 1)
    result = run("analyse", "-", "--json", "--csv", tmp_path / "out.csv", "--plies", 0, stdin=f"{START} 31\n{RACE}\n")
    assert "out.csv: No space left" in result.stderr and not list(tmp_path.iterdir())
    assert result.exit_code == 1 and len(json.loads(result.stdout)["positions"]) == 2


def test_only_one_output_can_be_printed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("analyse", "-", "--csv", "-", "--json", stdin=START).exit_code == 2
    page = run("analyse", "-", "--html", "-", "--plies", 0, stdin=START)
    assert page.stdout.lstrip().startswith("<!doctype") and "1 position" in page.stderr and not list(tmp_path.iterdir())


def test_python_takes_a_frame_and_gives_records(tmp_path):
    frame = pd.DataFrame({"id": [START, RACE, None], "dice": [31, None, 31], "equity": [1, 2, 3], 7: list("abc")})
    engine = Engine()
    records = pd.DataFrame(engine.table(frame, plies=0))
    pd.testing.assert_frame_equal(records[list(frame)], frame)
    assert records.best[:2].tolist() == ["8/5 6/5", "Double, take"] and "no Position ID" in records.error[2]
    frame.to_csv(path := tmp_path / "frame.csv", index=False)
    assert pd.DataFrame(engine.table(path, plies=0)).barpoint_equity.equals(records.barpoint_equity)
    assert engine.table([{"position": Position(), "dice": (3, 1)}], 0)[0]["id"] == gnubg_id(Position(dice=(3, 1)))
    assert engine.table([]) == []
    with pytest.raises(InputError, match="holds a match"):
        engine.table(FIXTURES / "short.mat")
