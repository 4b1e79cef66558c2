"""An explanation as JSON."""

from barpoint.protocol.notation import write_play
from barpoint.protocol.output.match_context import DECIMALS
from barpoint.protocol.output.replies import ExplainedRollReply, ExplanationReply

from .explanation import ExplainedRoll, Explanation
from .names import roll_name


def explanation_object(explanation: Explanation) -> ExplanationReply:
    fields: ExplanationReply = {
        "play": explanation.play,
        "against": explanation.against,
        "loss": round(explanation.loss, DECIMALS),
        "text": explanation.text,
        "rolls": [_roll_object(roll, is_for_cube=explanation.points is not None) for roll in explanation.rolls],
    }
    if explanation.parts and explanation.boards:
        fields["parts"] = {name: round(part, DECIMALS) for name, part in explanation.parts._asdict().items()}
        fields["boards"] = [counts._asdict() for counts in explanation.boards]
        fields["doubled"] = list(explanation.answers)
    if points := explanation.points:
        fields["take_point"] = round(points.take_point, DECIMALS)
        fields["dead_take_point"] = round(points.dead_take_point, DECIMALS)
        fields["gammonless_take_point"] = round(points.gammonless_take_point, DECIMALS)
        fields["window"] = [round(chance, DECIMALS) for chance in points.window]
    return fields


def _roll_object(roll: ExplainedRoll, is_for_cube: bool) -> ExplainedRollReply:
    fields: ExplainedRollReply = {
        "dice": roll_name(roll.dice),
        "difference": round(roll.difference, DECIMALS),
        "plays": [write_play(play.path) if play else None for play in roll.plays],
    }
    if is_for_cube:
        fields["market_losers"] = list(map(roll_name, roll.market_losers))
    return fields
