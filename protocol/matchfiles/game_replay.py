"""Follows one game of a transcript through the rules. A fault costs as little of the game as it can."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from barpoint.engine.errors import InputError
from barpoint.engine.rules import events
from barpoint.engine.rules.board import is_race
from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.events import SetUp
from barpoint.engine.rules.game import GameRecord, Unfollowed
from barpoint.engine.rules.partial_play import PartialPlay
from barpoint.engine.rules.position import Act, Position, stack_boards
from barpoint.engine.rules.turn import legal_results, move_checkers, turned
from barpoint.protocol.lines import Problem
from barpoint.protocol.notation import find_play, read_steps
from barpoint.protocol.output.words import plural

from .transcript import CENTRE, Entry, EntryKind, GameTranscript, OpinionReader, StatedResult

CANNOT_MOVE = "cannot move"

_ANSWERS_TO_A_BEAVER = (Act.TAKE, Act.PASS, Act.BEAVER, Act.DOUBLE, EntryKind.STRAY)


class GameReplay:
    def __init__(self, start: Position, recorded: GameTranscript, names: tuple[str, str]) -> None:
        self.game = GameRecord(start, date=recorded.date)
        self.problems: list[Problem] = []
        self.followed = True  # to its last entry
        self.points_by_rules = 0
        self._result = recorded.result
        self._names = names
        self._whose_turn_is_open = True
        self._comments: dict[int, list[str]] = defaultdict(list)  # by the number of events before them
        self._follow_all(recorded)
        for place, comments in self._comments.items():
            self.game.set_comment(place, "\n".join(comments))
        if self._result and self.game.position.beavers_made:
            self._settle_beaver(self._result)
        if self._result and self.game.over:
            self._check(self._result)
        elif self._result:
            self._end_early(self._result)
        self.game.faults = (*recorded.faults, *(problem.message for problem in self.problems))

    def _follow_all(self, recorded: GameTranscript) -> None:
        entries = recorded.entries
        # Turns without a roll may close a game, as when a player resigns.
        end = len(entries) - len(list(takewhile(_has_no_roll, reversed(entries))))
        self._keep(recorded.comments.get(0))
        for at, entry in enumerate(entries):
            try:
                self._follow(entry, entries[at + 1] if at + 1 < end else None)
            except InputError as error:
                self.followed = False
                has_reply = self._follow_reply(entry, entries[at + 1 : at + 2])
                self.game.unfollowed = tuple(_unfollowed(entries[at + 2 * has_reply :]))
                lost_from = "the next move" if has_reply else "here"
                self._report(entry.line, f"{error}; this game is left out from {lost_from} on")
                self._keep([text for place, texts in recorded.comments.items() if place > at for text in texts])
                return
            self._keep(recorded.comments.get(at + 1))
            if read_opinions := recorded.opinions.get(at + 1):
                self._keep_opinions(read_opinions)

    def _keep_opinions(self, read: OpinionReader) -> None:
        game = self.game
        if not game.events:
            game.opinions = read(game.start)
        elif action := game.events[-1].action:
            game.set_opinions(len(game.events), read(action.position))

    def _keep(self, comments: list[str] | None) -> None:
        if comments:
            self._comments[len(self.game.events)] += comments

    def _follow_reply(self, lost: Entry, following: list[Entry]) -> bool:
        """In a race, a play that is lost has no bearing on which replies are legal, so the next one still counts."""
        position = self.game.position
        boards = stack_boards([position.board])
        if lost.kind != Act.PLAY or not position.dice or not is_race(boards)[0]:
            return False
        for reply in following:
            if reply.kind == Act.PLAY and reply.seat != lost.seat and reply.dice and reply.text:
                try:
                    play = find_play(turned(position.board), reply.dice, reply.text)
                except InputError:
                    return False
                self.game.play(turned(position.board), rated=False)
                self.game.set_up(SetUp.TURN, replace(self.game.position, dice=reply.dice))
                self.game.play(*play)
                return True
        return False

    def _follow(self, entry: Entry, following: Entry | None) -> None:
        game = self.game
        if game.position.beavers_made and entry.kind not in _ANSWERS_TO_A_BEAVER:
            # Most programs do not record that a beaver was taken.
            game.act_on_cube(Act.TAKE)
        position = game.position
        match entry.kind:
            case EntryKind.STRAY:
                self._report(entry.line, f"{(entry.text or '')[:60]!r} is not a move, and is passed over")
            case EntryKind.GAP:
                self._report(entry.line, "moves seem to be missing before this one; the game goes on from its position")
            case EntryKind.UNREADABLE:
                raise InputError(f"cannot read {(entry.text or '')[:60]!r}")
            case EntryKind.SET_UP | EntryKind.TURN | EntryKind.CUBE_VALUE | EntryKind.CUBE_OWNER if game.over:
                pass
            case EntryKind.SET_UP:
                before = position.with_on_roll(0)
                board = entry.edit(before.board) if entry.edit else entry.board or before.board
                game.set_up(SetUp.BOARD, before.with_board(board).with_on_roll(entry.seat).check())
                self._whose_turn_is_open = True
            case EntryKind.TURN if entry.dice and game.has_actions and _leaves_unplayed(entry, following):
                self._give_turn_to(entry.seat)
                self._leave_unplayed(entry.dice)
            case EntryKind.TURN if position.doubled and entry.seat != position.player:
                # It is that player's turn only to answer.
                pass
            case EntryKind.TURN:
                turn = replace(position.with_on_roll(entry.seat), dice=entry.dice, doubled=position.doubled)
                game.set_up(SetUp.TURN, turn.check())
                self._whose_turn_is_open = True
            case EntryKind.CUBE_VALUE:
                game.set_up(SetUp.CUBE_VALUE, replace(position, cube=entry.points).check())
            case EntryKind.CUBE_OWNER:
                owner = None if entry.seat == CENTRE else entry.seat
                game.set_up(SetUp.CUBE_OWNER, replace(position, cube_owner=owner))
            case Act.DOUBLE | Act.BEAVER if position.doubled:
                game.add(events.act_on_cube(replace(position, beavers=True), Act.BEAVER))
            case Act.PASS if position.beavers_made and entry.seat != position.decider:
                raise InputError(f"{self._names[entry.seat]} acts out of turn")
            case Act.TAKE | Act.PASS:
                game.act_on_cube(entry.kind)
            case Act.DOUBLE:
                self._give_turn_to(entry.seat)
                game.act_on_cube(Act.DOUBLE)
                if entry.points not in (0, 2 * position.cube):
                    self._report(entry.line, f"this is a double to {entry.points}, but the cube is at {position.cube}")
            case Act.PLAY if entry.dice:
                self._give_turn_to(entry.seat)
                self._play(entry, entry.dice, following)
            case Act.PLAY if following:
                raise InputError(f"{self._names[entry.seat]}'s roll was not recorded")
            case Act.PLAY:
                pass
            case _:
                raise InputError("no double has been offered")

    def _give_turn_to(self, seat: int) -> None:
        position = self.game.position
        if seat != position.player and not self.game.over:
            if not self._whose_turn_is_open and not _is_closed_out(position):
                raise InputError(f"{self._names[seat]} acts out of turn")
            self.game.set_up(SetUp.TURN, position.with_on_roll(seat))
        self._whose_turn_is_open = False

    def _roll(self, dice: Dice) -> None:
        if self.game.position.dice and not self.game.over:
            self.game.set_up(SetUp.TURN, replace(self.game.position, dice=dice))
        else:
            self.game.roll(dice)

    def _leave_unplayed(self, dice: Dice) -> None:
        self._roll(dice)
        self.game.add(events.unplayed_roll(self.game.position))

    def _play(self, entry: Entry, dice: Dice, following: Entry | None) -> None:
        board, last = self.game.position.board, following is None
        legal = legal_results(board, dice)
        name = f"{self._names[entry.seat]}'s {dice[0]}{dice[1]}"
        if last and self._result and _is_cut_short(entry, board, dice):
            self._leave_unplayed(dice)
            return
        if entry.text or entry.board:
            self._roll(dice)
            self._play_as_written(entry, dice, name)
            return
        # Programs leave out the play of someone who rolls and then resigns, and often one that is forced.
        resigns = last and self._result is not None and self._result.winner != entry.seat
        if len(legal) == 1 and (not resigns or 0 in legal.values()):
            self._roll(dice)
            self.game.play(*next(iter(legal.items())))
        elif last or (following and following.kind in (EntryKind.SET_UP, EntryKind.GAP)):
            self._leave_unplayed(dice)
        else:
            self._roll(dice)
            raise InputError(f"the play of {name} was not recorded")

    def _play_as_written(self, entry: Entry, dice: Dice, name: str) -> None:
        board = self.game.position.board
        if entry.board:
            result = _result_as_written(entry, board)
            if (path := legal_results(board, dice).get(result)) is not None:
                self.game.play(result, path)
                return
            reason = "no legal play leads to the board that follows it"
        else:
            try:
                self.game.play(*find_play(board, dice, _steps_text(entry)))
                return
            except InputError as fault:
                reason = str(fault)
            try:
                result = _result_as_written(entry, board)
            except InputError as error:
                raise InputError(f"{name} cannot be played as written: {error}") from error
        self.game.play(result, rated=False)
        self._report(entry.line, f"{name} is illegal and is not rated: {reason}")

    def _settle_beaver(self, result: StatedResult) -> None:
        """Where the file gives no answer to it, only the points show whether it was passed."""
        position = self.game.position
        was_passed = (result.winner, result.points) == (1 - position.decider, position.cube)
        self.game.act_on_cube(Act.PASS if was_passed else Act.TAKE)

    def _check(self, result: StatedResult) -> None:
        """Files may cap the last game's points at those that the match needed."""
        game = self.game
        self.points_by_rules, needed = game.points, self._needed(game.winner or 0)
        if result.points and min(result.points, needed) != min(game.points, needed):
            if not (result.is_unrated or (result.ends_match and result.points > game.points)):
                worth = plural(game.points, "point")
                self._report(result.line, f"the game is worth {worth}, but its result says {result.points}")
            game.end(game.winner or 0, result.points)

    def _end_early(self, result: StatedResult) -> None:
        """Ends the game by a resignation, which is to be judged, or by a forfeit or a settlement, which are not."""
        game, position = self.game, self.game.position
        cube, needed = position.cube, self._needed(result.winner)
        points = result.points or cube
        ends_match = result.ends_match or points >= needed
        is_a_games_worth = points in (cube, 2 * cube, 3 * cube) or needed <= points < cube
        if result.ends_match and points < needed < math.inf:
            game.end(result.winner, int(needed))
        elif result.is_unrated or not self.followed or (ends_match and not is_a_games_worth):
            game.end(result.winner, int(min(points, max(needed, 3 * cube))))
        elif not is_a_games_worth:
            self._report(result.line, f"a game cannot be worth {plural(points, 'point')} with the cube at {cube}")
            game.end(result.winner, points)
        elif position.doubled and (result.winner, points) == (position.player, cube):
            game.act_on_cube(Act.PASS)
        elif game.has_actions:
            game.resign(1 - result.winner, max(points // cube, 1))
            game.end(result.winner, points)
        else:
            game.end(result.winner, points)

    def _needed(self, seat: int) -> float:
        start = self.game.start
        return start.away(seat) if start.match_length else math.inf

    def _report(self, line: int, message: str) -> None:
        self.problems.append(Problem(line, message))


def _unfollowed(entries: list[Entry]) -> Iterator[Unfollowed]:
    for entry in entries:
        if isinstance(entry.kind, Act):
            with suppress(InputError):
                yield Unfollowed(entry.seat, entry.kind, entry.dice, tuple(read_steps(entry.text or "")))


def _has_no_roll(entry: Entry) -> bool:
    return entry.kind == Act.PLAY and not entry.dice


def _steps_text(play: Entry) -> str:
    return "" if play.text == CANNOT_MOVE else play.text or ""


def _result_as_written(play: Entry, board: bytes) -> bytes:
    """With the opponent on roll, and with no regard to the dice."""
    if play.board:
        return play.board if play.seat == 1 else turned(play.board)
    return turned(move_checkers(board, read_steps(_steps_text(play))))


def _is_cut_short(play: Entry, board: bytes, dice: Dice) -> bool:
    """Whether a legal play was begun and not finished. Sites record that when somebody resigns in mid-move."""
    try:
        result = _result_as_written(play, board)
    except InputError:
        return False
    if turned(result) == board or result in legal_results(board, dice):
        return False
    return any(turned(begun.board) == result for begun in PartialPlay.begin(board, dice).continuations())


def _leaves_unplayed(roll: Entry, following: Entry | None) -> bool:
    """SGF has an illegal play as a roll, after which the checkers or the turn are set."""
    if following is None or following.kind == EntryKind.SET_UP:
        return True
    return following.kind == EntryKind.TURN and following.seat != roll.seat


def _is_closed_out(position: Position) -> bool:
    """Transcribers leave out the rolls of a player who cannot move."""
    return not position.doubled and all(0 in legal_results(position.board, (die, die)).values() for die in range(1, 7))
