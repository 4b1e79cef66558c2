"""`analyse move`, `cmark` and `analyse rollout`, in one script that both programs run."""

import ast
import re

import pytest
from support import BARPOINT, START, cramped_positions, shell_script
from test_python import run_script, shape

from barpoint.bench.players.gnubg import find_gnubg
from barpoint.protocol.ids.gnubg_ids import position_id

SETTINGS = [
    "set player 0 human",
    "set player 1 name me",
    "set automatic roll off",
    *(f"set {owner} chequerplay evaluation plies 0" for owner in ("evaluation", "analysis")),
    "set analysis cubedecision evaluation plies 1",
    *(f"set rollout {each}" for each in ("trials 36", "seed 1", "truncation enable on", "truncation plies 2")),
    *(f"set rollout {each} plies 0" for each in ("chequerplay", "cubedecision")),
    f"set gnubgid {START}:cImlAAAAAAAE",
]
SAME_WORDS = [
    "set rollout truncate-equal-player0 on",
    "set rollout bearofftruncation exact on",
    "set rollout bearofftruncation onesided off",
    "analyse move",
    "cmark move set rollout 1 2",
    "# hint 3",
    "analyse rollout move",
    *("cmark move set rollout 99", "cmark move set rollout", "cmark move set rollout x"),
    *("cmark move set rollout 1 2", "cmark move set none 2", "cmark cube set rollout"),
    *("cmark move show", "cmark cube show", "cmark game show", "cmark match clear", "cmark match show"),
]
SCRIPT = """
def say(*lines):
    for line in lines:
        gnubg.command(line)

say(*{settings})
for line in {same_words}:
    print("<<" if line[0] != "#" else "", flush=True)
    say(line.lstrip("# "))
    print(">>", flush=True)
say("cmark move set rollout 1 2", "analyse rollout move")
print("[[", flush=True), say("hint 3"), print("]]", flush=True)
hint = gnubg.hint(1)["hint"][0]
say("24/20", "set dice 6 1", "13/7 8/7", "previous", "analyse move", "cmark cube set rollout", "analyse rollout cube")
say("analyse rollout move 1", "set rollout trials 72", "analyse rollout move 1", "next", "double", "take")
say("previous", "previous", "analyse move")
match = gnubg.match(1, 0, 0, 1)
steps = [step["analysis"] for step in match["games"][0]["game"] if step["action"] in ("move", "double")]
say("analyse rollout cube")
print("[[", flush=True), say("hint"), print("]]", flush=True)
classes = [gnubg.classifypos(gnubg.positionfromid(each)) for each in {boards}] + [gnubg.classifypos()]
print("RESULT", ascii((hint, steps, sorted(match["match-info"]["default-rollout-context"]), classes)))
"""


@pytest.fixture(scope="module")
def outputs(tmp_path_factory, positions):
    boards = [position_id(each.board) for each in [*positions[::3], *cramped_positions(300, 1)]]
    source = "import os\nos.dup2(1, 2)\n" + SCRIPT.format(settings=SETTINGS, same_words=SAME_WORDS, boards=boards)
    folder = tmp_path_factory.mktemp("script")
    return [run_script(program, folder, source).stdout for program in ([*BARPOINT, "shell"], [find_gnubg()])]


@pytest.fixture
def results(outputs):
    return [ast.literal_eval(output.partition("RESULT ")[2]) for output in outputs]


def test_marks_and_refusals_have_gnubgs_words(outputs):
    ours, theirs = ([each.strip() for each in re.findall(r"(?s)<<(.*?)>>", output)] for output in outputs)
    assert ours == theirs and len(ours) == len(SAME_WORDS) - 1


def test_hints_show_rollouts_in_gnubgs_layout(outputs):
    def layout(output):
        lines = "".join(re.findall(r"(?s)\[\[(.*?)\]\]", output)).splitlines()
        masked = (
            re.sub(r"[-+]?\d\.\d{3}|\d+\.\d%", "#", line) for line in lines if not re.search("Cube: |dice gen", line)
        )
        return [re.sub(r"(\d+/\d+ +)+", "play ", line) for line in masked]

    assert layout(outputs[0]) == layout(outputs[1]) and "Rollout details:" in layout(outputs[0])


def test_the_module_has_gnubgs_fields_and_about_its_figures(results):
    (our_hint, our_steps, our_context, _), (hint, steps, context, _) = results
    assert our_context == context and our_hint["type"] == hint["type"] == "rollout"
    assert shape(our_hint["details"]) == shape(hint["details"]) and our_hint["context"].keys() == hint["context"].keys()
    for ours, theirs in zip(our_steps, steps, strict=True):
        for own, other in [(ours, theirs), *zip(ours.get("moves", ())[:1], theirs.get("moves", ())[:1], strict=True)]:
            # Which contexts and luck are left out as unknown or usual differs.
            names = {name for name in other if not re.search("context|luck", name)}
            assert names <= own.keys()
            for name in names - {"moves", "imove", "move"}:
                expected = other[name] if name in ("type", "trials", "skill") else pytest.approx(other[name], abs=0.04)
                assert own[name] == expected, name
    assert our_steps[1]["moves"][0]["trials"] == 72 and our_steps[2]["eval-context"] == steps[2]["eval-context"]


def test_positions_have_gnubgs_classes(results):
    assert results[0][3] == results[1][3] and set(results[0][3]) == {4, 6, 8, 9, 10}


def test_a_rollout_outlasts_analysis_and_a_file_but_not_a_new_position(tmp_path):
    rolled = [*SETTINGS, "hint 2", "analyse rollout move 1 2"]
    assert "Rollout   " not in shell_script([*rolled, SETTINGS[-1], "hint 2"])
    shell_script([*rolled, "24/20", "analyse match", f"save match {tmp_path / 'a.sgf'}"])
    text = shell_script([f"load match {tmp_path / 'a.sgf'}", "analyse match", f"export game text {tmp_path / 'a.txt'}"])
    assert (tmp_path / "a.txt").read_text().count("Rollout   ") == 2, text


def test_all_that_is_marked_in_a_match_is_rolled_out_and_a_play_gains_its_context():
    moves = ["8/5 6/5", "set dice 6 1", "13/7 8/7", "set analysis chequerplay evaluation plies 1", "analyse game"]
    marks = ["previous", "cmark move set rollout 1 3", "cmark cube set rollout", "analyse rollout match"]
    assert shell_script([*SETTINGS, *moves, *marks]).count("Rollout done") == 2
