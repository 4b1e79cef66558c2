"""Commands that step through the recorded games."""

from barpoint.engine.rules.position import Act

from .commands import INTEGER, Call, Commands
from .refusals import Refusal, Unsupported
from .session import NO_GAME, Session

commands = Commands()


@commands.add("Go to the start of the match, or of this game", "first game", "first move")
def _first(session: Session, call: Call) -> None:
    go_to(session, session.cursor.game_number if call.keyword == "move" else 0)
    session.show_board()


@commands.add("Step through the match, by a number of steps, `roll', `rolled' or `game'", "next", "previous")
def _step(session: Session, call: Call) -> None:
    cursor, direction = session.cursor, 1 if call.command == "next" else -1
    unit, *rest = call.words if call.word.isalpha() else ["", *call.words]
    unit, count = unit.lower(), "".join(rest) or "1"
    if unit not in ("", "game", "roll", "rolled"):
        raise Unsupported(call.command, unit)
    if not INTEGER.fullmatch(count) or int(count) < 1:
        raise Refusal(f"If you specify a parameter to the `{call.command}' command, it must be a positive number.")
    if unit == "game":
        go_to(session, cursor.game_number + direction * int(count))
        session.show_board()
        return
    # `roll` stops both before the dice of a play are shown and after.
    before_a_play = cursor.next_event is not None and cursor.next_event.kind == Act.PLAY
    if unit == "roll" and before_a_play and bool(session.state.position.dice) == (direction < 0):
        go_to(session, cursor.game_number, cursor.steps_taken, with_dice=direction > 0)
    else:
        with_dice = unit == "rolled" or (unit == "roll" and direction < 0)
        go_to(session, cursor.game_number, cursor.steps_taken + direction * int(count), with_dice)


def go_to(session: Session, game_number: int, steps_taken: int = 0, with_dice: bool = False) -> None:
    cursor = session.cursor
    if not cursor.games:
        raise Refusal(NO_GAME)
    state = cursor.go_to(game_number, steps_taken)
    # Dice that a step of their own has set stay on the table.
    was_unrolled = cursor.steps_taken == 0 or cursor.game.events[cursor.steps_taken - 1].after.dice is None
    hides_dice = was_unrolled and cursor.next_event is not None and not with_dice
    session.state, session.turn_has_ended = state.changed(dice=None) if hides_dice else state, False
