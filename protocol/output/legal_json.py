"""The legal plays of a position as JSON."""

from barpoint.engine.rules import events
from barpoint.engine.rules.board import COLUMNS
from barpoint.engine.rules.plays import hops_of
from barpoint.engine.rules.position import Position, stack_boards
from barpoint.engine.rules.turn import legal_results
from barpoint.protocol.ids.gnubg_ids import position_ids
from barpoint.protocol.notation import write_play

from .match_context import MatchContext
from .replies import LegalPlayReply


def legal_objects(position: Position) -> list[LegalPlayReply]:
    """The list is empty for a roll that cannot be played."""
    assert position.dice
    legal, context = legal_results(position.board, position.dice), MatchContext.of(position)
    replies: list[LegalPlayReply] = []
    for (board, path), result in zip(legal.items(), position_ids(stack_boards(legal)), strict=True):
        if path:
            played = events.play(position, board, path)
            replies.append(
                {
                    "move": write_play(path),
                    "hops": [{"source": hop.source, "target": hop.target, "hits": hop.hits} for hop in hops_of(path)],
                    **context.play_ids(result),
                    "board": played.after.points[:COLUMNS].tolist(),
                    "points": played.result.points if played.result else 0,
                }
            )
    return replies
