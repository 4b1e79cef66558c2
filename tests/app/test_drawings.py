import re

import pytest
from match_files import mat, only_match
from support import position_with, run

from barpoint.analysis.review import review_match
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.app.reports.board_svg import Arrows, board_svg
from barpoint.app.reports.graph import Graph
from barpoint.engine.effort import at_plies
from barpoint.protocol.notation import find_play

PASSED = ["31: 8/5 6/5|Doubles => 2", "Drops|Wins 1 point"]


@pytest.mark.parametrize(
    ("mover", "opponent", "dice", "play", "count"),
    [
        ({3: 7, 4: 8}, {6: 15}, (6, 6), "4/off(4)", 4),
        ({25: 4, 20: 6}, {6: 15}, (5, 5), "bar/20(4)", 4),
        ({6: 2}, {6: 15}, (3, 1), "6/3/2", 1),
        ({6: 2}, {22: 1}, (3, 1), "6/3*/2", 2),
    ],
)
def test_each_checker_gets_an_arrow_that_stops_only_to_hit(mover, opponent, dice, play, count):
    position = position_with(mover, opponent, dice=dice)
    drawn = board_svg(position, 1, [Arrows(find_play(position.board, dice, play)[1])])
    assert len(set(re.findall("<polygon.*", drawn))) == count and "count" not in drawn[: drawn.rindex("<polygon")]


def test_the_graph_runs_on_to_the_result(engine):
    match = only_match(mat(["31: 8/5 6/5|42: 8/4 6/4", "Wins 1 point|"], length=1)).match
    verdicts = review_match(engine, match, ReviewPlan(at_plies(0)))
    assert ' 100.0,0 "' in Graph(match, verdicts).svg()


def test_a_report_has_contents_and_gives_a_pass_from_the_player_s_side(tmp_path):
    (tmp_path / "a.mat").write_text(mat([(0, 3), *PASSED], length=7) + mat(PASSED))
    run("analyse", tmp_path / "a.mat", "--plies", 0, "--html", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "7-away against 4-away" in re.search(r'(?s)id="m1-1-\d-pass".*?</article>', page)[0]
    assert {"m1", "m2"} < set(re.findall('href="#(.*?)"', page)) <= set(re.findall('id="(.*?)"', page))
