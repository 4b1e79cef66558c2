"""The record of a game: where it began, and the events since."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from barpoint.engine.errors import InputError

from . import events
from .action import Action
from .dice import Dice
from .events import Event, GameResult, SetUp
from .position import Act, Position, begins_crawford_game
from .turn import legal_results
from .variation import Variation

if TYPE_CHECKING:
    from barpoint.engine.opinions import Opinion
    from barpoint.engine.verdict import Verdict


class Unfollowed(NamedTuple):
    """An action as a file has it, after a fault that the rules could not get past. Libraries store these."""

    seat: int
    act: Act
    dice: Dice | None
    steps: tuple[tuple[int, int], ...]


@dataclass
class GameRecord:
    """Methods refuse an action that is out of turn. Only `apply` checks that a play is legal."""

    start: Position
    events: list[Event] = field(default_factory=list)
    comment: str = ""
    opinions: tuple["Opinion", ...] = ()  # on a saved position, in which nothing has been played
    faults: tuple[str, ...] = ()  # that were found in its file
    variation: Variation = Variation.BACKGAMMON  # it holds for the next game too, even if this one was set up
    date: str | None = None  # as 2024-03-01, if it was played on another day than its match began
    unfollowed: tuple[Unfollowed, ...] = ()

    @property
    def position(self) -> Position:
        return self.events[-1].after if self.events else self.start

    @property
    def actions(self) -> list[Action]:
        return [event.action for event in self.events if event.action]

    @property
    def has_actions(self) -> bool:
        return any(event.action for event in self.events)

    @property
    def verdicts(self) -> list["Verdict"]:
        return [verdict for event in self.events for verdict in event.analysis]

    @property
    def result(self) -> GameResult | None:
        return self.events[-1].result if self.events else None

    @property
    def over(self) -> bool:
        return self.result is not None

    @property
    def winner(self) -> int | None:
        return self.result.winner if self.result else None

    @property
    def points(self) -> int:
        return self.result.points if self.result else 0

    @property
    def margin(self) -> int:
        return self.result.margin if self.result else 0

    @property
    def resigned_at(self) -> Position | None:
        """The position with the resignation that ended the game on offer."""
        return self.events[-1].before if self.events and self.events[-1].kind == Act.RESIGN else None

    @property
    def is_forfeit(self) -> bool:
        """Whether it has a result that its events do not lead to."""
        return bool(self.events) and self.events[-1].kind == SetUp.RESULT

    def final_score(self) -> tuple[int, int]:
        return self.result.added_to(self.start.score) if self.result else self.start.score

    def next_game(self) -> "GameRecord | None":
        """The game that follows, or None once the match is won."""
        start, length, score = self.start, self.start.match_length, self.final_score()
        if length and max(score) >= length:
            return None
        crawford = begins_crawford_game(length, score, had_match_point=length - 1 in start.score)
        rules = Position(match_length=length, jacoby=start.jacoby, beavers=start.beavers, cube_limit=start.cube_limit)
        following = replace(rules, board=self.variation.board, score=score, crawford=crawford)
        return GameRecord(following, variation=self.variation)

    def add(self, event: Event) -> None:
        """A play replaces its roll, since it holds the dice too. A set-up replaces one of its kind just before it."""
        if self.over:
            raise InputError("the game is over")
        last = self.events[-1] if self.events else None
        dice_were_set = last.kind == SetUp.TURN if last else self.start.dice is not None
        if event.action and event.kind == Act.PLAY and dice_were_set:
            event = replace(event, action=replace(event.action, set_up=True))
        if last and _is_superseded(last, event):
            self.events.pop()
            event = replace(event, comment=last.comment) if last.comment else event
        self.events.append(event)

    def apply(self, action: Action, legal: Mapping[bytes, int] | None = None) -> None:
        """Carries out a player's choice. `ROLL` only declines to double: the dice are then for `roll` to give.

        `legal` saves time where `legal_results` is known already.
        """
        position = self._open_position
        events.require_legal(position, action.act)
        if action.act == Act.PLAY:
            legal = legal or legal_results(position.board, position.dice)
            if action.board is None or action.board not in legal:
                raise InputError("that play is not legal")
            self.play(action.board, legal[action.board])
        elif action.act != Act.ROLL:
            self.act_on_cube(action.act)

    def open_with(self, player: int, dice: Dice) -> None:
        self.add(events.roll(replace(self.position, player=player), dice))

    def roll(self, dice: Dice) -> None:
        self.add(events.roll(self._open_position, dice))

    def play(self, board: bytes, path: int = 0, rated: bool = True) -> None:
        self.add(events.play(self._open_position, board, path, rated))

    def act_on_cube(self, act: Act) -> None:
        self.add(events.act_on_cube(self._open_position, act))

    def resign(self, seat: int, size: int) -> None:
        self.add(events.resign(self._open_position, seat, size))

    def set_up(self, kind: SetUp, position: Position) -> None:
        """Puts the game in a position; before the first event, that is where it starts."""
        if self.events:
            self.add(events.set_up(kind, self.position, position))
        else:
            self.start = position

    def end(self, winner: int, points: int, margin: int | None = None) -> None:
        """Ends the game with a result that the rules did not give: a forfeit, or one that a file states."""
        result = GameResult(winner, points, self.margin if margin is None else margin)
        if self.over:
            self.events[-1] = replace(self.events[-1], result=result)
        else:
            self.add(Event(SetUp.RESULT, 1 - winner, self.position, self.position, result=result))

    def set_comment(self, place: int, text: str) -> None:
        """Comments on the event with that number, counted from 1; place 0 is the game itself."""
        if place:
            self.events[place - 1] = replace(self.events[place - 1], comment=text)
        else:
            self.comment = text

    def set_opinions(self, place: int, opinions: tuple["Opinion", ...]) -> None:
        """Places are counted as for `set_comment`."""
        if place:
            self.events[place - 1] = replace(self.events[place - 1], opinions=opinions)
        else:
            self.opinions = opinions

    def store_analysis(self, verdicts: Sequence["Verdict"]) -> None:
        """Replaces the analysis with a review's verdicts, which follow the order of the events."""
        waiting = deque(verdicts)
        for at, event in enumerate(self.events):
            own = []
            while waiting and _is_about(waiting[0].action, event):
                own.append(waiting.popleft())
                if own[-1].action.act == event.kind != Act.RESIGN:
                    break
            self.events[at] = replace(event, analysis=tuple(own))

    def copy(self) -> "GameRecord":
        return replace(self, events=self.events.copy())

    def with_positions(self, change: Callable[[Position], Position]) -> "GameRecord":
        """A copy with this change to every position, and without the verdicts, which would no longer hold."""

        def changed(event: Event) -> Event:
            action = event.action and replace(event.action, position=change(event.action.position))
            return replace(event, before=change(event.before), after=change(event.after), action=action, analysis=())

        return replace(self, start=change(self.start), events=list(map(changed, self.events)))

    def mirrored(self) -> "GameRecord":
        """A copy with the seats exchanged."""
        game = self.with_positions(Position.mirrored)
        for at, event in enumerate(game.events):
            result = event.result and event.result._replace(winner=1 - event.result.winner)
            game.events[at] = replace(event, seat=1 - event.seat, result=result)
        game.unfollowed = tuple(each._replace(seat=1 - each.seat) for each in self.unfollowed)
        return game

    @property
    def _open_position(self) -> Position:
        if self.over:
            raise InputError("the game is over")
        return self.position


def with_running_score(games: Sequence[GameRecord], score: tuple[int, int]) -> list[GameRecord]:
    """The games of a money session, counted on from this score."""
    counted = []
    for game in games:
        counted.append(game.with_positions(partial(replace, score=score)))
        score = counted[-1].final_score()
    return counted


def _is_about(action: Action, event: Event) -> bool:
    """A play's event also stands for not doubling before it, and a resignation's for its acceptance."""
    kind = {Act.ROLL: Act.PLAY, Act.ACCEPT: Act.RESIGN}.get(action.act, action.act)
    is_judged = event.action is not None or kind == Act.RESIGN
    return kind == event.kind and is_judged and action.position.board == event.before.board


def _is_superseded(last: Event, event: Event) -> bool:
    if last.seat != event.seat:
        return False
    if event.kind in (Act.PLAY, Act.ROLL, SetUp.TURN):
        is_unplayed = last.kind == Act.PLAY and last.after.dice is not None
        return is_unplayed or last.kind in (Act.ROLL, SetUp.TURN)
    return isinstance(event.kind, SetUp) and event.kind == last.kind
