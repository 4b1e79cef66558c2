"""The words for a cube action: its reason, then the race, the position and the threats, and last the take point.

"You" are the player who decides.
"""

from barpoint.analysis.race_counts import keith_count
from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.rules.board import pips
from barpoint.protocol.output.hint_text import cube_answer

from .comparison import sentences
from .cube_case import NOTABLE_GAMMONS, NOTABLE_SHIFT, CubeCase
from .cube_reasons import cube_reason
from .explanation import LEAST_EXPLAINED
from .names import joined, name_sequences


def cube_paragraphs(case: CubeCase, loss: float) -> tuple[str, ...]:
    action, other = _names(case)
    if loss < LEAST_EXPLAINED and not stake_of(case.hint.position).doubles_freely:
        verdict = f"{action}, though it makes little difference: {other} loses only {loss:.3f}."
    else:
        verdict = f"{action}, because {cube_reason(case)}. {other.capitalize()} loses {loss:.3f}."
    return verdict, sentences(_race(case), _position(case, verdict), _threats(case)), _take_point(case)


def _names(case: CubeCase) -> tuple[str, str]:
    """Of the right action, and of the wrong one."""
    cube, double = case.cube, "double" if case.hint.position.cube_owner is None else "redouble"
    if case.is_answer:
        return cube_answer(cube).capitalize(), "passing" if cube_answer(cube) == "take" else "taking"
    if cube.double:
        return double.capitalize(), "waiting"
    if cube.too_good:
        return f"Too good to {double}", "doubling" if cube.take else "cashing"
    return f"No {double}", "doubling"


def _race(case: CubeCase) -> str:
    reader = case.taker if case.is_answer else case.doubler
    own, other = int(pips(reader.board)), int(pips(reader.other.board))
    count = f"you {'lead' if own < other else 'trail'} {own} to {other}" if own != other else f"level, at {own} each"
    if case.rolls_left:
        rolls, other_rolls = case.rolls_left[:: -1 if case.is_answer else 1]
        needs = f"you need {rolls:.1f} rolls to the opponent's {other_rolls:.1f}"
        return f"Race: {count}. With wasted pips counted, {needs}."
    if not case.is_race:
        return f"Race: {count}."
    lead = f", a lead of {case.lead:.0%} for the side on roll" if case.lead > 0 else ""
    return sentences(f"Race: {count}{lead}.", _keith_sentence(case))


def _keith_sentence(case: CubeCase) -> str:
    """Only where it gives the right action, since it is there to be used at the board."""
    keith = keith_count(case.doubler.board)
    if case.is_answer:
        agrees = keith.action.take == case.cube.take and not case.cube.beaver
    else:
        doubles = keith.action.double if case.hint.position.cube_owner is None else keith.action.redouble
        agrees = doubles == case.cube.double
    if not agrees:
        return ""
    return f"The Keith count agrees, at {keith.increased} for the side on roll against {keith.counts[1]}."


def _position(case: CubeCase, verdict: str) -> str:
    """What the verdict has not said. It may have left out a clause's first words."""
    for_doubler, for_taker = (
        joined([clause for clause in case.assets(side) if " ".join(clause.split()[-2:]) not in verdict])
        for side in (case.doubler, case.taker)
    )
    text = "; but ".join(filter(None, [for_doubler, for_taker]))
    return f"Position: {text}." if text else ""


def _threats(case: CubeCase) -> str:
    threat, market = case.threat.clause(case.doubler.possessive) if case.threat else "", case.market
    if case.is_answer:
        return f"Threats: {threat or 'none at once'}." if threat or not case.is_race else ""
    if case.cube.take:
        waiting = f"if you wait, {name_sequences(market.passed, 'lose')} your market"
    else:
        waiting = f"if you wait, {name_sequences(market.taken, 'give')} the opponent a take"
    if market.lost:
        waiting += f", and {market.lost:.0%} lose the game"
    return f"Threats: {'; '.join(filter(None, [threat, waiting]))}."


def _take_point(case: CubeCase) -> str:
    chances, points = case.hint.probabilities, case.points
    wins, needs = ("You win", "need") if case.is_answer else ("The opponent wins", "needs")
    text = f"{wins} {1 - chances.win:.1%}, and {needs} {points.take_point:.1%} to take"
    if abs(case.shift) >= NOTABLE_SHIFT:
        text += f" ({points.take_point - case.shift:.0%} for money)"
    if case.cube.double and not case.is_answer:
        text += f", so it should {cube_answer(case.cube)}"
    if chances.win_gammon >= NOTABLE_GAMMONS and points.dead_take_point - points.gammonless_take_point > 0.01:
        return f"{text}. That allows for {case.doubler.possessive} {chances.win_gammon:.0%} of gammons."
    return f"{text}."
