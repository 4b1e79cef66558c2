"""What the shell remembers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from barpoint.engine.batches import positions_in
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint
from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.events import Event
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Details, Match
from barpoint.engine.rules.position import LARGEST_CUBE, Act, Position
from barpoint.engine.rules.variation import Variation
from barpoint.protocol.evalcontext import EvalContext
from barpoint.protocol.gnubg_dice import SeededDice
from barpoint.protocol.output.words import plural

from .contents import Contents
from .cursor import Cursor
from .dice import FileDice, ManualDice
from .layout import Layout
from .refusals import Refusal
from .state import MatchState, Phase
from .terminal import Terminal

if TYPE_CHECKING:
    from barpoint.analysis.rollouts.rollout import Rollout
    from barpoint.engine.opinions import Opinion

NO_GAME = "No game in progress (type `new game' to start one)."
NO_POSITION = "No position specified and no game in progress."
BOTH = 2  # in place of a seat
_SECONDS_AHEAD = 0.3


@dataclass
class Searches:
    chequerplay: EvalContext = field(default_factory=EvalContext)
    cubedecision: EvalContext = field(default_factory=EvalContext)


@dataclass
class GnubgRolloutSettings:
    trials: int | None = None  # for barpoint's usual number
    seed: int = 0
    cubeful: bool = True
    variance_reduction: bool = True
    play_plies: int = 0
    cube_plies: int = 0
    truncates: bool = False
    truncation: int = 10
    stops_when_exact: bool = False
    least_trials: int = 324
    largest_error: float = 0.01
    # These two are only reported back: see docs/shell.md.
    ends_in_exact_tables: bool = True
    ends_in_one_sided_tables: bool = True


@dataclass
class Settings:
    """The defaults are gnubg's."""

    default_names: tuple[str, str]
    default_length: int = 7
    variation: Variation = Variation.BACKGAMMON  # of new matches
    jacoby: bool = True
    beavers: int = 3
    cube_limit: int = LARGEST_CUBE  # 1 if the cube is not in use
    computer_seats: set[int] = field(default_factory=lambda: {0})
    automatic_game: bool = True
    automatic_roll: bool = True
    automatic_move: bool = False
    automatic_bearoff: bool = False
    display: bool = True
    confirm_new: bool = True
    confirm_save: bool = True
    default_answer: bool | None = None
    go_to_first_game: bool = False
    prompt: str = r"(\p) "
    layout: Layout = field(default_factory=Layout)
    evaluation: Searches = field(default_factory=Searches)
    analysis: Searches = field(default_factory=Searches)
    players: tuple[Searches, Searches] = field(default_factory=lambda: (Searches(), Searches()))
    same_as_analysis: bool = False
    analyses_luck: bool = True
    rollout: GnubgRolloutSettings = field(default_factory=GnubgRolloutSettings)
    exported_plays: int = 5
    exports_analysis: bool = True
    exports_statistics: bool = True
    exports_match_info: bool = True

    @property
    def hints(self) -> Searches:
        return self.analysis if self.same_as_analysis else self.evaluation


class GivenHint(NamedTuple):
    state: MatchState
    context: EvalContext
    top: int | None
    hint: Hint


class LastRoll(NamedTuple):
    board: bytes
    seat: int | None  # None for an opening roll
    dice: Dice


class Session:
    def __init__(self, terminal: Terminal, load_engine: Callable[[int], Engine], threads: int, user: str) -> None:
        self.terminal = terminal
        self.say = terminal.say
        self.settings = Settings(("gnubg", user))
        self.names = self.settings.default_names
        self.dice: SeededDice | ManualDice | FileDice = SeededDice()
        self.last_roll: LastRoll | None = None
        self.state = MatchState()
        self.clear_match()
        # As in gnubg, what follows the end of a turn happens between commands, and never within a file of them.
        self.turn_has_ended = False
        self.open_files: list[Path] = []  # of commands
        self.threads = threads
        self._load_engine = load_engine
        self._engine: Engine | None = None
        # The last that were searched. Some wrappers ask twice, since gnubg keeps its answer.
        self._hints: dict[Position, tuple[EvalContext, int | None, Hint]] = {}

    def clear_match(self) -> None:
        self.cursor = Cursor()
        self.details = Details()
        self.has_crawford_rule = True
        self.variation = self.settings.variation
        # The checksums of the files that it was loaded from or saved to, each with what it holds.
        self.files_of_match: dict[bytes, Contents] = {}
        self.last_hint: GivenHint | None = None
        self.next_is_crawford: bool | None = None  # settled when a game ends
        self.marked_plays: dict[Position, dict[bytes, int]] = {}  # for a rollout, each with its number in the list
        self.marked_cubes: set[Position] = set()
        self.rollouts: dict[Position, Rollout] = {}  # with their trials, to go on from
        self.unplayed: tuple[MatchState | None, dict[Position, Opinion]] = None, {}

    @property
    def unplayed_rollouts(self) -> "dict[Position, Opinion]":
        """The results for the move that is yet to be made. As in gnubg, setting the position again forgets them."""
        state, rollouts = self.unplayed
        return rollouts if state is self.state else {}

    @property
    def engine(self) -> Engine:
        if self._engine is None or self._engine.threads != self.threads:
            self._engine = self._load_engine(self.threads)
        return self._engine

    def playing(self, otherwise: str = NO_GAME) -> MatchState:
        if self.state.phase != Phase.PLAYING:
            raise Refusal(otherwise)
        return self.state

    @property
    def position(self) -> Position:
        """The position as it has been set up, whether or not a game could reach it."""
        return replace(self.state.position, beavers=self.settings.beavers > 0)

    def question(self) -> Position:
        return self.state.asked(self.settings.beavers > 0)

    def asked_for_hint(self) -> Position:
        return self.state.asked_for_hint(self.settings.beavers > 0)

    def hint(self, context: EvalContext, top: int | None, upcoming: Iterable[Position] = ()) -> Hint:
        """A hint on the current position. Those that are `upcoming` with the same settings are searched with it."""
        position = self.asked_for_hint()

        def is_known(each: Position) -> bool:
            return each in self._hints and self._hints[each][:2] == (context, top)

        if not is_known(position):
            ahead = list(islice(upcoming, positions_in(_SECONDS_AHEAD, context.effort.cost) - 1))
            # Plays and cube actions have settings of their own.
            alike = [each for each in ahead if bool(each.dice) == bool(position.dice) and not is_known(each)]
            hints = context.hints(self.engine, [position, *alike], top)
            self._hints = {each: self._hints[each] for each in ahead if each in self._hints}
            self._hints |= {each: (context, top, hint) for each, hint in zip([position, *alike], hints, strict=True)}
        hint = self._with_rollout(self._hints[position][-1], top)
        self.last_hint = GivenHint(self.state, context, top, hint)
        return hint

    def _with_rollout(self, hint: Hint, top: int | None) -> Hint:
        event = self.cursor.next_event
        if not self.unplayed_rollouts and not (event and event.opinions):
            return hint
        from barpoint.analysis.opinion_hints import rolled_out, rollouts_among
        from barpoint.analysis.sameness import rollout_form

        known = rollouts_among(event.opinions, event.before, even_cubeless=True) if event else self.unplayed_rollouts
        hint = rolled_out(hint, known.get(rollout_form(hint.position)))
        return replace(hint, plays=hint.plays[: top or None])

    def roll_dice(self, board: bytes, seat: int | None) -> Dice:
        """As in gnubg, going back to the position of the last roll brings the same dice again."""
        if not self.last_roll or (self.last_roll.board, self.last_roll.seat) != (board, seat):
            self.last_roll = LastRoll(board, seat, self.dice.roll())
        return self.last_roll.dice

    def record(self, event: Event) -> None:
        rollouts = self.unplayed_rollouts
        self.cursor.add(event)
        self.state = self.state.after(event)
        if rollouts and event.action:
            from .reviews import add_rollouts

            add_rollouts(self, self.cursor.game, event.before, rollouts)
        if event.kind in (Act.ROLL, Act.DOUBLE):
            self.unplayed = self.state, rollouts

    def recorded_games(self, only_current: bool = False) -> list[GameRecord]:
        if not self.cursor.games:
            raise Refusal(NO_GAME)
        return [self.cursor.game] if only_current else self.cursor.games

    def match_of(self, games: list[GameRecord]) -> Match:
        return Match(self.names, games[0].start.match_length, games, self.details, self.has_crawford_rule)

    def use_stored_analysis(self) -> None:
        """Takes the verdicts of each game from the analysis that came with its file."""
        # Slow to import, and of no use to a script that wants only hints.
        from barpoint.analysis.stored_analysis import stored_verdicts

        for game in self.cursor.games:
            game.store_analysis(list(stored_verdicts(self.match_of([game]))))

    def seat_named(self, word: str) -> int | None:
        if word in ("0", "1"):
            return int(word)
        spellings = [name.casefold().replace("_", " ") for name in (*self.names, word)]
        seat = spellings.index(spellings[-1])
        return seat if seat < BOTH or (word and "both".startswith(word.lower())) else None

    def confirms(self, question: str) -> bool:
        """Off a terminal the answer is yes, unless another has been set."""
        if (answer := self.settings.default_answer) is not None:
            self.say(f"{question}  {'yes' if answer else 'no'}")
            return answer
        while self.terminal.interactive:
            if (initial := self.terminal.read(f"{question} ")[:1].lower()) in ("y", "n"):
                return initial == "y"
            self.say("Please answer `y' or `n'.")
        return True

    def may_discard_match(self) -> bool:
        asks = self.state.phase == Phase.PLAYING and self.settings.confirm_new
        return not asks or self.confirms("Are you sure you want to discard the current match?")

    def announce(self, news: str) -> None:
        if self.settings.display:
            self.say(news)

    def show_board(self) -> None:
        if self.state.phase == Phase.NO_GAME:
            self.say("No game in progress.")
        elif self.settings.layout.rawboard:
            self.say(self.state.raw_board(self.names))
        else:
            self.say(f"{self.state.diagram(self.names)}\n")

    def describe_score(self) -> str:
        position, score = self.state.position, self.state.describe_score(self.names)
        if length := position.match_length:
            return f"{score} (match to {plural(length, 'point')}{self.state.describe_crawford()})"
        return f"{score} (money session, {'with' if position.jacoby else 'without'} Jacoby rule)."
