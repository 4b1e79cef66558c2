"""Replays a transcript through the rules. A fault costs as little of the match as it can."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from barpoint.engine.cube.stakes import check_score_is_in_table
from barpoint.engine.errors import InputError
from barpoint.engine.rules.game import Act, Game, Match
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.turn import legal_results, move_checkers, turned
from barpoint.protocol.notation import find_play, read_steps

from .transcript import Entry, Event, GameTranscript, Transcript


class Problem(NamedTuple):
    line: int
    message: str


@dataclass
class Replayed:
    match: Match
    problems: list[Problem] = field(default_factory=list)


def replay(transcript: Transcript) -> Replayed:
    replayed = Replayed(Match(transcript.names, transcript.length))
    games, length = replayed.match.games, transcript.length
    beavers = transcript.beavers or any(e.kind == Act.BEAVER for game in transcript.games for e in game.entries)
    rules = Position(match_length=length, jacoby=transcript.jacoby and not length, beavers=beavers).check()
    check_score_is_in_table(rules)
    for recorded in transcript.games:
        score = recorded.score or (games[-1].final_score() if games else (0, 0))
        first_at_match_point = score.count(length - 1) == 1 and not (games and length - 1 in games[-1].start.score)
        # A file that begins in mid-match may begin after the Crawford game; a double gives that away.
        doubled = any(entry.kind == Act.DOUBLE for entry in recorded.entries)
        crawford = transcript.crawford_rule and first_at_match_point and not doubled
        try:
            game = Game(replace(rules, score=score, crawford=crawford).check())
        except InputError as error:
            replayed.problems.append(Problem(recorded.line, f"{error}, so this game is left out"))
            continue
        replayed.problems += _GameReplay(game, transcript.names).run(recorded)
        games.append(game)
    if not any(game.actions for game in games):
        reason = "line {}: {}".format(*replayed.problems[0]) if replayed.problems else "it has no games"
        raise InputError(f"no play of the match could be read ({reason})")
    if games[-1].over and length and games[-1].next_game():
        last = transcript.games[-1]
        line = max(entry.line for entry in last.entries) if last.entries else last.line
        replayed.problems.append(Problem(line, "the file ends before the match does; it may be truncated"))
    return replayed


class _GameReplay:
    def __init__(self, game: Game, names: tuple[str, str]) -> None:
        self._game = game
        self._names = names
        self._problems: list[Problem] = []
        self._whose_turn_is_open = True
        self._beavered = False

    def run(self, recorded: GameTranscript) -> list[Problem]:
        entries = [entry for entry in recorded.entries if entry.kind != Event.WIN]
        win = next((entry for entry in recorded.entries if entry.kind == Event.WIN), None)
        followed = True
        for entry in entries:
            try:
                self._follow(entry, last=entry is entries[-1], resigned=entry is entries[-1] and win is not None)
            except InputError as error:
                self._problems.append(Problem(entry.line, f"{error}; this game is left out from here on"))
                followed = False
                break
        if win and not self._game.over:
            cube = self._game.position.cube
            # A game that was not followed to its end may have seen more doubles.
            most = 3 * cube if followed else win.points
            self._game.end(win.seat, min(win.points, most) or cube)
        elif win and not self._game.start.match_length and win.points == self._game.position.cube:
            # A gammon that the file scores as a single game was played under the Jacoby rule.
            self._game.points = win.points
        elif not self._game.over:
            line = entries[-1].line if entries else recorded.line
            self._problems.append(Problem(line, "this game has no result; the file may be truncated"))
        return self._problems

    def _follow(self, entry: Entry, last: bool, resigned: bool) -> None:
        game, position = self._game, self._game.position
        answers_beaver, self._beavered = self._beavered, False
        match entry.kind:
            case Event.UNREADABLE:
                raise InputError(f"cannot read {(entry.text or '')[:60]!r}")
            case Event.SET_UP if entry.board:
                game.position = replace(position, board=entry.board, player=0, dice=None).check()
                self._whose_turn_is_open = True
            case Event.CUBE_VALUE:
                game.position = replace(position, cube=entry.points).check()
            case Event.CUBE_OWNER:
                game.position = replace(position, cube_owner=None if entry.seat < 0 else entry.seat)
            case Event.RACCOON | Act.DOUBLE | Act.BEAVER if answers_beaver:
                game.position = replace(position, cube=2 * position.cube, cube_owner=entry.seat).check()
                self._beavered = True
            case Act.TAKE if answers_beaver:
                pass
            case Act.PASS if answers_beaver:
                game.end(1 - entry.seat, position.cube // 2)
            case Act.DOUBLE | Act.BEAVER if position.doubled:
                game.position = replace(position, beavers=True)
                game.act_on_cube(Act.BEAVER)
                self._beavered = True
            case Act.TAKE | Act.PASS:
                game.act_on_cube(entry.kind)
            case Act.DOUBLE:
                self._give_turn_to(entry.seat)
                game.act_on_cube(Act.DOUBLE)
            case Act.PLAY:
                self._give_turn_to(entry.seat)
                self._play(entry, last, resigned)
            case _:
                raise InputError("no double has been offered")

    def _give_turn_to(self, seat: int) -> None:
        position = self._game.position
        if seat != position.player and not self._game.over:
            if not self._whose_turn_is_open and not self._is_closed_out(position):
                raise InputError(f"{self._names[seat]} acts out of turn")
            self._game.position = replace(position, board=turned(position.board), player=seat)
        self._whose_turn_is_open = False

    @staticmethod
    def _is_closed_out(position: Position) -> bool:
        """Transcribers leave out the rolls of a player who cannot move."""
        return not position.doubled and all(
            0 in legal_results(position.board, (die, die)).values() for die in range(1, 7)
        )

    def _play(self, entry: Entry, last: bool, resigned: bool) -> None:
        game, dice = self._game, entry.dice
        assert dice
        game.roll(dice)
        board = game.position.board
        legal = legal_results(board, dice)
        name = f"{self._names[entry.seat]}'s {dice[0]}{dice[1]}"
        if entry.text is None or (last and not entry.text and 0 not in legal.values()):
            if len(legal) == 1 and not last:
                game.play(*next(iter(legal.items())))
            elif not last:
                raise InputError(f"the play of {name} was not recorded")
            else:
                game.play(turned(board), rated=False)
                if entry.text is None or not resigned:
                    self._report(entry, f"the play of {name} was not recorded, and is not rated")
            return
        try:
            game.play(*find_play(board, dice, entry.text))
        except InputError as fault:
            try:
                if entry.board:
                    result = entry.board if entry.seat == 1 else turned(entry.board)
                else:
                    result = turned(move_checkers(board, read_steps(entry.text)))
            except InputError as error:
                raise InputError(f"{name} cannot be played as written: {error}") from error
            game.play(result, rated=False)
            self._report(entry, f"{name} is illegal and is not rated: {entry.text if entry.board else fault}")

    def _report(self, entry: Entry, message: str) -> None:
        self._problems.append(Problem(entry.line, message))
