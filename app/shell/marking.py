"""`cmark`, which marks plays and cube actions for `analyse rollout`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from barpoint.engine.hints import RankedPlay
from barpoint.engine.rules.events import Event
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.rules.turn import legal_results
from barpoint.protocol.notation import write_play

from .commands import INTEGER, Call, Commands
from .refusals import Complaint
from .session import Session
from .state import Phase

commands = Commands()

_MOVES = (Act.PLAY, Act.DOUBLE, Act.BEAVER, Act.TAKE, Act.PASS)


def rolled_position(session: Session) -> Position:
    """That of the current move, whose plays must have been listed."""
    if not (position := _current_position(session, "move")) or not position.dice:
        raise Complaint("This is not a normal chequer move. Cannot mark.")
    if not _listed_plays(session, session.cursor.next_event):
        raise Complaint("No moves to analyse")
    return position


def cube_position(session: Session) -> Position:
    """That of the current move, before any roll or double."""
    if not (position := _current_position(session, "cube")):
        raise Complaint("This move doesn't imply a cube action. Cannot mark.")
    return before_the_roll(position)


def before_the_roll(position: Position) -> Position:
    return replace(position, dice=None, doubled=False)


def moves_of(session: Session, game: GameRecord) -> Iterator[tuple[int, Event | None, Position]]:
    """Each with its number. An unfinished game's last is yet to be made, and has no event."""
    moves = [event for event in game.events if event.kind in _MOVES]
    yield from ((number, event, event.before) for number, event in enumerate(moves, 1))
    if game is session.cursor.game and session.cursor.is_at_end and session.state.phase == Phase.PLAYING:
        yield len(moves) + 1, None, session.asked_for_hint()


def mark_plays(session: Session, words: list[str], is_marked: bool = True) -> None:
    position, numbers = rolled_position(session), list(takewhile(bool, map(int, takewhile(INTEGER.fullmatch, words))))
    boards = [play.board for play in _listed_plays(session, session.cursor.next_event)]
    count = len(legal_results(position.board, position.dice))
    if not numbers or min(numbers) < 0:
        raise Complaint("Not a valid list of moves\n")
    if beyond := next((number for number in numbers if number > count), None):
        raise Complaint(f"Only {count} legal moves, cannot mark move {beyond}\n")
    if max(numbers) > len(boards):
        [whole] = session.settings.hints.chequerplay.hints(session.engine, [position], 0)
        boards += [play.board for play in whole.plays if play.board not in boards]
    chosen, marked = {boards[number - 1]: number for number in numbers}, session.marked_plays.get(position, {})
    session.marked_plays[position] = (
        marked | chosen if is_marked else {b: n for b, n in marked.items() if b not in chosen}
    )


@commands.add("Mark the plays with these numbers, or unmark them", "cmark move set rollout", "cmark move set none")
def _set_plays(session: Session, call: Call) -> None:
    rolled_position(session)
    if not call.words:
        raise Complaint(f"`{call.command}' requires a list of moves to set")
    mark_plays(session, call.words, call.keyword == "rollout")


@commands.add("Mark the cube action, or unmark it", "cmark cube set rollout", "cmark cube set none", "cmark cube clear")
def _set_cube(session: Session, call: Call) -> None:
    change = session.marked_cubes.add if call.keyword == "rollout" else session.marked_cubes.discard
    change(cube_position(session))


@commands.add("Remove the marks", "cmark move clear", "cmark game clear", "cmark match clear")
def _clear(session: Session, call: Call) -> None:
    if call.command == "cmark move clear":
        session.marked_plays.pop(rolled_position(session), None)
        return
    for game in session.recorded_games(call.command == "cmark game clear"):
        for _, _, position in moves_of(session, game):
            session.marked_plays.pop(position, None)
            session.marked_cubes.discard(before_the_roll(position))


@commands.add("List the marks of this move", "cmark move show", "cmark cube show")
def _show_move(session: Session, call: Call) -> str:
    position = rolled_position(session) if call.command == "cmark move show" else cube_position(session)
    return "\n".join(_marks(session, session.cursor.steps_taken + 1, position))


@commands.add("List the marks", "cmark game show", "cmark match show")
def _show_games(session: Session, call: Call) -> str:
    lines, is_one = [], call.command == "cmark game show"
    # gnubg counts from 0 here, and from 1 for the match.
    for game_number, game in enumerate(session.recorded_games(is_one), session.cursor.game_number if is_one else 1):
        lines.append(f"Game {game_number}")
        for number, _, position in moves_of(session, game):
            lines += [] if position.doubled else _marks(session, number, before_the_roll(position))
            lines += _marks(session, number, position) if position.dice else []
    return "\n".join(lines)


def _marks(session: Session, number: int, position: Position) -> list[str]:
    if not position.dice:
        return [f"Move {number}", "Cube marked"] * (position in session.marked_cubes)
    paths, marked = legal_results(position.board, position.dice), session.marked_plays.get(position, {})
    lines = [f"{marked[board]} ({write_play(paths[board])}) marked" for board in sorted(marked, key=marked.__getitem__)]
    return [f"Move {number}", *lines] if lines else []


def _current_position(session: Session, subject: str) -> Position | None:
    """None if what comes next in the record is no move."""
    if event := session.cursor.next_event:
        return event.before if event.kind in _MOVES else None
    if session.state.phase != Phase.PLAYING:
        raise Complaint(f"No moverecord stored for this {subject}.")
    return session.asked_for_hint()


def _listed_plays(session: Session, event: Event | None) -> tuple[RankedPlay, ...]:
    """As the user last saw them: in a hint, or else in the move's analysis."""
    if (given := session.last_hint) and given.state is session.state and given.hint.plays:
        return given.hint.plays
    return event.analysis[-1].hint.plays if event and event.analysis else ()
