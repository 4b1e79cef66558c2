"""Matches go in, are analysed and come out as they do in gnubg."""

import re
import shutil

import pytest
from support import FIXTURES, START, gnubg_script, run, shell_script

from barpoint.protocol.importing import import_file

SHORT = FIXTURES / "short.mat"
QUICKLY = [f"set analysis {kind} evaluation plies 0" for kind in ("chequerplay", "cubedecision")]
PLAYED = [
    "set player 0 human",
    "set player 1 name me",
    "set automatic game off",
    "set rng manual",
    *["new session", "31", "8/5 6/5", "double", "beaver", "take", "42", "8/4 6/4", "resign gammon", "agree"],
    *["new game", "16", "13/7 8/7", "double", "drop"],
]
MATCHES = {"imported": [f"import mat {SHORT}"], "played": PLAYED}
FACTS = re.compile(
    r"The score.*|Move number.*|Position ID: \S+|Pip counts.*|^\* \S.*|^\*(?=[ \d]{5}\. )"
    r"|.* wins .*|Rolled \d\d|.* statistics.*",
    re.M,
)


def table_of(output):
    return {
        (section, line[:40].strip()): line[40:].split()
        for section, rows in re.findall(r"(\w+) statistics\n\n(.*?)\n\n", output, re.S)
        for line in rows.splitlines()
    }


@pytest.mark.parametrize("name", MATCHES)
def test_the_text_export_tells_the_same_story(tmp_path, name):
    stories = []
    for play, folder in ((shell_script, tmp_path / "ours"), (gnubg_script, tmp_path / "theirs")):
        folder.mkdir()
        play([*QUICKLY, *MATCHES[name], "analyse match", f"export match text {folder}/game.txt"])
        stories.append({path.name: FACTS.findall(path.read_text()) for path in folder.iterdir()})
    assert stories[0] == stories[1] and stories[0].keys() == {"game.txt", "game_002.txt"}


def test_statistics_have_gnubgs_rows_and_counts():
    script = [*QUICKLY, f"import mat {SHORT}", "analyse match", "show statistics match"]
    ours, theirs = table_of(shell_script(script)), table_of(gnubg_script(script))
    assert list(ours) == list(theirs)
    for row in ours:
        if re.match("Total|Unforced|Doubles|Takes|Passes|Actual", row[1]):
            assert ours[row] == theirs[row], row


@pytest.mark.parametrize("scope", ["game", "match"])
def test_gnubg_draws_our_statistics_from_the_match_that_we_save(tmp_path, scope):
    saved, asked = tmp_path / "analysed.sgf", f"show statistics {scope}"
    ours = table_of(shell_script([*QUICKLY, f"import mat {SHORT}", "analyse match", f"save match {saved}", asked]))
    theirs = table_of(gnubg_script([f"load match {saved}", asked]))

    def numbers(table):
        return [float(number) for cells in table.values() for number in re.findall(r"-?\d+\.?\d*", " ".join(cells))]

    assert list(ours) == list(theirs) and numbers(ours) == pytest.approx(numbers(theirs), abs=0.011, rel=0.01)


@pytest.mark.parametrize("name", MATCHES)
@pytest.mark.parametrize(("writing", "reading"), [("save match", "load match"), ("export match mat", "import mat")])
def test_each_program_reads_what_the_other_writes(tmp_path, name, writing, reading):
    shell_script([*MATCHES[name], f"{writing} {tmp_path}/ours"])
    gnubg_script([*MATCHES[name], f"{writing} {tmp_path}/theirs"])
    ends = [
        re.findall(
            r"Position ID: \S+|The score.*\)", play([f"{reading} {tmp_path}/{file}", "show board", "show score"])
        )[-2:]
        for play in (shell_script, gnubg_script)
        for file in ("ours", "theirs")
    ]
    assert len(ends[0]) == 2 and ends == [ends[0]] * 4


def test_plays_and_cube_actions_are_analysed_at_their_own_depths():
    script = [*QUICKLY, "set analysis cubedecision evaluation plies 1", f"import auto {SHORT}", "analyse game"]
    output = shell_script([*script, "export game text -"])
    assert set(re.findall(r"Cubeful (\d)-ply|(\d)-ply cubeless", output)) == {("0", ""), ("", "1")}


def test_playing_on_from_an_earlier_move_drops_what_followed_and_its_analysis(tmp_path):
    script = [*QUICKLY, "set player 0 human", f"import mat {SHORT}", "analyse match", "first game", "next", "next roll"]
    output = shell_script([*script, "13/2", "show statistics match", f"save match {tmp_path}/cut.sgf"])
    assert table_of(output)["Chequerplay", "Total moves"] == ["0", "1"]
    [replayed] = import_file(tmp_path / "cut.sgf")
    assert [len(game.actions) for game in replayed.match.games] == [2]


def test_a_file_that_cannot_be_read_leaves_the_match_as_it_was(tmp_path):
    (tmp_path / "notes.txt").write_text("nothing here")
    script = [f"import mat {tmp_path}/notes.txt", f"load match {tmp_path}/missing", "load match"]
    script += [f"save match {tmp_path}/{'long' * 99}", "show score"]
    result = run("shell", SHORT, stdin="\n".join(script))
    assert "notes.txt: found no match" in result.stderr and "missing" in result.stderr
    assert "You must specify a file" in result.stdout and "Zoë 1 4, Max Power 1" in result.stdout


@pytest.mark.parametrize(
    ("before", "export", "is_replaced"),
    [
        ("", "export match text", False),
        ("", "save match", False),
        ("", "export match mat", True),
        ("set confirm default no", "export match mat", False),
        ("set confirm default yes", "save match", True),
        ("set confirm save off", "export match text", True),
    ],
)
def test_only_a_file_of_the_same_kind_is_replaced_unasked(tmp_path, before, export, is_replaced):
    target = shutil.copy(SHORT, tmp_path / "my match.mat")
    shell_script([f"set gnubgid {START}:cIkFAAAAAAAA", "8/5 6/5", before, f"{export} {target}"])
    assert (target.read_bytes() != SHORT.read_bytes()) == is_replaced
    assert list(tmp_path.iterdir()) == [target]


def test_html_is_barpoints_report(tmp_path):
    export = f"export match html {tmp_path}/page.html"
    output = shell_script([*QUICKLY, f"import mat {SHORT}", export, "analyse match", export, export])
    assert output.count("`analyse match' first") == 1 and "another kind" not in output
    assert "Max Power" in (tmp_path / "page.html").read_text()
