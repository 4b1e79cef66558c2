from dataclasses import replace

import pytest
from support import START, position_with

from barpoint.analysis import second_look
from barpoint.analysis.review import judge_action
from barpoint.analysis.review_plan import USUAL_PLAN, ReviewPlan
from barpoint.engine.effort import at_plies
from barpoint.engine.marks import GNUBG_MARKS
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.position import Act
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.notation import results_of


def played(text, move):
    position = read_position(text)
    return Action(position, Act.PLAY, *results_of(position, [move]))


def test_a_plain_blunder_needs_no_second_look_and_says_so(engine):
    verdict = judge_action(engine, played(f"{START} 31", "6/2"), USUAL_PLAN)
    assert (verdict.mark, verdict.hint.effort) == ("very bad", "2-ply")


def test_only_a_no_double_that_is_plainly_right_stays_at_0_ply(engine):
    behind, home = position_with({6: 8}, {1: 2, 2: 3}), {6: 4, 5: 4, 4: 4}
    close, cash = position_with(home, home), position_with({5: 4, 4: 4}, home)
    actions = [Action(each, Act.ROLL) for each in (behind, close, cash)] + [Action(behind, Act.DOUBLE)]
    labels = [judge_action(engine, action, USUAL_PLAN).hint.effort.split("+")[0] for action in actions]
    assert labels == ["0-ply", "2-ply", "2-ply", "2-ply"]
    assert judge_action(engine, actions[0], ReviewPlan(at_plies(2))).hint.plies == 2


@pytest.mark.parametrize("convicts", [True, False])
def test_the_second_look_can_convict_and_acquit(engine, monkeypatch, convicts):
    """The least loss for a mark is put between what the two looks find."""
    actions = [
        played(f"{START} {dice}", move) for dice, move in (("43", "24/20 24/21"), ("54", "24/15"), ("32", "13/8"))
    ]
    actions += [played(f"{START} {dice}", move) for dice, move in (("62", "13/5"), ("51", "24/18"), ("21", "13/10"))]
    looks = [
        [judge_action(engine, each, ReviewPlan(effort)).loss for effort in (at_plies(2), second_look._WITH_3_PLY)]
        for each in actions
    ]
    action, (first, second) = next(
        (action, losses) for action, losses in zip(actions, looks, strict=True) if (losses[1] > losses[0]) == convicts
    )
    marks = GNUBG_MARKS._replace(doubtful=(first + second) / 2, bad=1, very_bad=1)
    monkeypatch.setattr("barpoint.analysis.review.GNUBG_MARKS", marks)
    verdict = judge_action(engine, action, replace(USUAL_PLAN, marks=marks))
    assert (bool(verdict.mark), verdict.hint.effort) == (convicts, "2-ply+3-ply")


def test_a_second_look_ends_where_a_fresh_search_at_its_effort_does(engine, positions):
    rolled = [position for position in positions if position.dice]
    asked = [*rolled[:4], read_position(START)]
    first = engine.hints(asked, effort=second_look.FIRST_LOOK)
    judged = engine.judged(first, second_look._WITH_3_PLY, [()] * len(asked))
    assert judged == engine.hints(asked, effort=second_look._WITH_3_PLY)
    assert any(hint.plies == 3 for hint in judged)


def test_a_rollout_joins_in_where_the_network_is_unsure(engine):
    verdict = judge_action(engine, played("XGID=-ABBBBA-A------A----c-cAB-:1:1:1:61:0:0:3:0:10", "15/8"), USUAL_PLAN)
    assert verdict.mark and verdict.hint.effort == "2-ply+3-ply+rollout" and verdict.hint.confidence


def test_not_doubling_in_a_lost_game_is_no_decision_for_the_pr(engine):
    # At 2-away with the opponent 1-away, a loss is the same whatever the cube says.
    lost = position_with({6: 15}, {1: 2, 2: 3}, match_length=5, score=(4, 3), jacoby=False)
    close = replace(lost, board=read_position(START).board)
    verdicts = [judge_action(engine, Action(position, Act.ROLL), ReviewPlan(at_plies(1))) for position in (lost, close)]
    assert [verdict.counts_for_pr for verdict in verdicts] == [False, True]
