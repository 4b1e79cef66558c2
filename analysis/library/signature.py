"""A copy in brief: what it takes to know another copy of its match, and to tell which of the two is the better."""

import re
from itertools import zip_longest
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct, structs

from barpoint.engine.rules.action import Action
from barpoint.engine.rules.board import COLUMNS, flip, own_checkers
from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.game import GameRecord, Unfollowed
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.rules.variation import Variation, variation_starting_at
from barpoint.protocol.output.words import folded

from .damage import FEW_ACTIONS, faults_of, numbered_faults
from .records import digest_of

# A game is looked up by runs of actions: its first ones, and a few from anywhere, so that no one fault hides it.
_RUN, _FIRST_RUNS, _OTHER_RUNS = 4, 9, 3
# A game with a fault must have so many more actions than one without, to be the better record.
_COST_OF_A_FAULT = 10


class GameSignature(NamedTuple):
    actions: list[str]  # each is its seat, and then the cube action, or the dice and a digest of the move
    start: str  # a digest of the board, if it was set up
    result: tuple[int, int] | None  # the winner and the points, unless there is a fault to put them in doubt

    @property
    def rolls(self) -> list[str]:
        return [code[:3] for code in self.actions if code[1].isdigit()]

    def mirrored(self) -> Self:
        actions = [f"{1 - int(code[0])}{code[1:]}" for code in self.actions]
        return self._replace(actions=actions, result=self.result and (1 - self.result[0], self.result[1]))


class Merit(NamedTuple):
    """The better copy's is the greater. All but the first figure only settle ties."""

    actions: int = 0  # that can be judged, less the cost of the faults
    minus_faults: int = 0
    unfollowed: int = 0
    minus_first_score: int = 0
    is_nackgammon: bool = False  # a short game of it passes for backgammon in a file without the tag
    facts: int = 0  # stated rules, real names, and days of single games


class Signature(Struct):
    games: list[GameSignature]
    names: tuple[str, str]  # folded; empty for a placeholder
    date: str | None
    merit: Merit
    runs: list[int]  # the keys of some runs of actions

    @classmethod
    def of(cls, match: Match) -> Self:
        games = list(map(_game_signature, match.games))
        first, second = ("" if is_placeholder(name) else folded(name) for name in match.names)
        runs = sorted({key for game in games for key in _runs(game)})
        return cls(games, (first, second), match.details.date, _merit(match, games), runs)

    @property
    def own_keys(self) -> set[int]:
        """Two copies are compared if one seeks a key of the other's."""
        return self._keys([self._is_short])

    @property
    def sought_keys(self) -> set[int]:
        """A short record has little but its first action. By that it seeks all others, and all others seek it."""
        return self._keys([True, False] if self._is_short else [True])

    @property
    def _is_short(self) -> bool:
        return sum(len(game.actions) for game in self.games) < FEW_ACTIONS

    def _keys(self, shortness: list[bool]) -> set[int]:
        first = next((game.start + game.actions[0][1:] for game in self.games if game.actions), "")
        return {*self.runs, *(_key(f"{each} {first}") for each in shortness)}

    def mirrored(self) -> "Signature":
        return structs.replace(self, games=[game.mirrored() for game in self.games], names=self.names[::-1])


def is_placeholder(name: str) -> bool:
    """Whether it is what a program calls a player whose name it does not know."""
    return bool(re.fullmatch(r"player ?[012]|white|black|", folded(name)))


def _merit(match: Match, games: list[GameSignature]) -> Merit:
    counted = set[tuple[str, ...]]()
    for game, signature, following in zip_longest(match.games, games, match.games[1:]):
        # After a false start the score has not moved on.
        if not following or (game.over and sum(following.start.score) >= sum(game.final_score())):
            # Counted with its neighbours, an action that is recorded twice counts once.
            in_context = zip(["", "", *signature.actions], ["", *signature.actions], signature.actions, strict=False)
            is_rated = [bool(action.board or not action.position.dice) for action in game.actions]
            counted.update(run for run, rated in zip(in_context, is_rated, strict=False) if rated)
    faults = numbered_faults(match)
    faulty = {number for number, _ in faults} | (set() if match.games[-1].over else {len(games)})
    unknown = len(match.guessed) + sum(map(is_placeholder, match.names))
    return Merit(
        actions=len(counted) - _COST_OF_A_FAULT * len(faulty),
        unfollowed=sum(len(game.unfollowed) for game in match.games),
        minus_faults=-len(faults) - sum(game.is_forfeit for game in match.games),
        minus_first_score=-sum(match.games[0].start.score),
        is_nackgammon=match.variation == Variation.NACKGAMMON,
        facts=sum(bool(game.date) for game in match.games) - unknown,
    )


def _game_signature(game: GameRecord) -> GameSignature:
    """The board is left out of an action's code, so that the plays after a slip still agree with a good copy's."""
    actions = game.actions
    codes = [*map(_action_code, actions, [*actions[1:], None]), *map(_unfollowed_code, game.unfollowed)]
    board = actions[0].position.board if actions else game.start.board
    start = "" if variation_starting_at(board) else digest_of(board, 6)
    # Not every record keeps its faults, and a game that a fault has cut short looks like a forfeit.
    result = None if game.winner is None or faults_of(game) or game.is_forfeit else (game.winner, game.points)
    return GameSignature(codes, start, result)


def _runs(game: GameSignature) -> list[int]:
    codes = [code[1:] for code in game.actions]
    runs = [_key(game.start + " ".join(codes[at : at + _RUN])) for at in range(len(codes) - _RUN + 1)]
    return runs[:_FIRST_RUNS] + sorted(runs)[:_OTHER_RUNS]


def _action_code(action: Action, following: Action | None) -> str:
    position = action.position
    if action.board:
        after = flip(Position(action.board).points)
    else:
        after = (following or action).position.seen_by(position.player)
    return _code(position.decider, action.act, position.dice, own_checkers(after) - own_checkers(position.points))


def _unfollowed_code(action: Unfollowed) -> str:
    moved = np.zeros(COLUMNS, np.int16)
    for source, target in action.steps:
        moved[source] -= 1
        moved[target] += 1
    return _code(action.seat, action.act, action.dice, moved)


def _code(seat: int, act: Act, dice: Dice | None, moved: np.ndarray) -> str:
    if not dice:
        return f"{seat}{act}"
    return f"{seat}{dice[0]}{dice[1]}{digest_of(moved[1:COLUMNS].astype(np.int8).tobytes(), 2)}"


def _key(text: str) -> int:
    return int(digest_of(text.encode(), 6), 16)
