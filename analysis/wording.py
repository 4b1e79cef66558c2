"""The words that every report uses for a decision."""

from barpoint.engine.hints import Hint
from barpoint.engine.opinions import Estimate
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.position import Act, Decision, Position
from barpoint.engine.verdict import Verdict
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.hint_text import cube_answer, cube_verdict, resignation_answer
from barpoint.protocol.output.words import GAME_SIZES

from .rollouts.report import RolloutReport
from .stored_analysis import StoredHint

SIGNS = {"doubtful": "?!", "bad": "?", "very bad": "??"}
# A smaller loss would read as 0.000.
LEAST_SHOWN = 0.0005


def choice_made(verdict: Verdict) -> str:
    return action_text(verdict.action)


def action_text(action: Action) -> str:
    if action.act in (Act.RESIGN, Act.ACCEPT) and (offer := action.position.resignation):
        return f"{action.act} a {GAME_SIZES[offer.size]}"
    if action.act != Act.PLAY:
        return "no double" if action.act == Act.ROLL else action.act.value
    return "not rated" if action.board is None else write_play(action.path) or "no play"


def decision_name(verdict: Verdict) -> str:
    position = verdict.action.position
    if verdict.is_resignation:
        return verdict.action.act.value
    return "play" if position.dice else "take" if position.doubled else "double"


def type_of(verdict: Verdict) -> str:
    return "resignation" if verdict.is_resignation else "cube" if verdict.hint.cube else "checker"


def best_choice(verdict: Verdict) -> str:
    if verdict.is_resignation:
        return "play on" if verdict.loss else choice_made(verdict)
    return action_text(verdict.hint.best_action())


def advice(hint: Hint) -> str:
    if hint.resignation:
        return f"{resignation_answer(hint.resignation)} the resignation"
    if hint.cube:
        return (
            cube_answer(hint.cube)
            if hint.position.doubled
            else cube_verdict(hint.cube, hint.position.cube_owner is not None)
        )
    return write_play(hint.plays[0].path) if hint.plays else "no play" if hint.position.dice else "roll"


def question_in(position: Position) -> str:
    if position.dice:
        return "{}{} to play".format(*position.dice)
    if position.decision == Decision.DOUBLE:
        return "Double?" if position.cube_owner is None else "Redouble?"
    return "Take or pass?" if position.doubled else "On roll"


def dice_text(position: Position) -> str:
    return "".join(map(str, position.dice or ()))


def stored_summary(stored: StoredHint) -> str:
    verdict, loss = stored.verdict, stored.verdict.loss if stored.verdict else None
    if verdict is None or loss is None:
        found = f"best is {advice(stored.hint)}"
    else:
        found = f"it loses {loss:.3f}; best is {best_choice(verdict)}" if loss >= LEAST_SHOWN else "nothing is better"
    return f"{stored.engine} ({basis_of(stored.estimates[0])}): {found}"


def basis_of(estimate: Estimate) -> str:
    return f"{estimate.level}, {estimate.trials:,} trials" if estimate.trials else estimate.level


def basis_text(hint: Hint) -> str:
    if first := hint.rollout_of(0):
        return f"rolled out {first.trials:,} times, \u00b1{first.standard_error or 0:.3f}"
    return "by the search; others were rolled out" if hint.rollout else f"at {hint.effort}"


def candidate_names(report: RolloutReport) -> list[str]:
    if report.hint.position.dice:
        return [write_play(each.play.path) or "No legal play" for each in report.results if each.play]
    return ["No double", "Double, take"] if report.hint.cube else ["Roll"]
