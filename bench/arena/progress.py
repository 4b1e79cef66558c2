"""The file in which a run keeps each contest as it ends: a line of JSON for the settings, then one for each."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from barpoint.bench.players.failures import Failure, Fault
from barpoint.engine.errors import BarpointError, InputError
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.plays import steps_of
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.rules.turn import move_checkers, turned
from barpoint.protocol.checked_lines import checked_line, has_checksum, verified
from barpoint.protocol.saving import Output, begins_with

from .runner import Conditions, Contest, Forfeit
from .settings import MatchSettings

# Format 2 has one player and no checksums, and format 1 no starting positions either.
FORMAT_VERSION = 3

is_progress_file = begins_with(rb'(?:\xef\xbb\xbf)?\{"format":"barpoint match",')

_FIRST_WITH_CHECKSUMS = 3

_Seat = Annotated[int, msgspec.Meta(ge=0, le=1)]
_Die = Annotated[int, msgspec.Meta(ge=1, le=6)]


class Place(NamedTuple):
    """Whose contests these are, by the numbers in the settings' lists."""

    player: int
    opponent: int


class _ProgressVersion(msgspec.Struct):
    format_version: int


class ProgressHeader(msgspec.Struct, tag_field="format", tag="barpoint match"):
    format_version: int
    settings: MatchSettings
    weights_digest: str
    beside_saved: bool
    saved: list[str] = []  # the checksums of the .mat files that this run has written


class _PlayedGame(msgspec.Struct, array_like=True):
    score: tuple[int, int]
    crawford: bool
    first: _Seat
    # A play is its dice and its path.
    actions: list[tuple[_Die, _Die, Annotated[int, msgspec.Meta(ge=0)]] | Act]
    winner: _Seat
    points: int
    margin: int


class _PlayedContest(msgspec.Struct, omit_defaults=True):
    opponent: int
    number: Annotated[int, msgspec.Meta(ge=0)]
    luck: float
    games: list[_PlayedGame] = []
    forfeit: tuple[_Seat, Fault, str, int] | None = None
    player: int = 0


@dataclass(frozen=True)
class ProgressFile:
    path: Path
    beside_saved: bool = False  # it is named after the saved games, and goes once they are complete

    def header(self) -> ProgressHeader:
        if not self.path.is_file() or not is_progress_file(self.path):
            raise InputError(f"{self.path} is not the progress of a run of `barpoint match`")
        with self.path.open("rb") as file:
            line = file.readline().removeprefix(b"\xef\xbb\xbf")
        try:
            if msgspec.json.decode(line, type=_ProgressVersion).format_version not in range(1, FORMAT_VERSION + 1):
                raise InputError(f"{self.path} is from another release; this one reads formats 1 to {FORMAT_VERSION}")
            header = msgspec.json.decode(line, type=ProgressHeader)
            _verified(line, header.format_version)
            return header
        except InputError:
            raise
        except (msgspec.DecodeError, ValueError) as error:
            raise InputError(f"{self.path} is damaged: {error}") from error

    def begin(self, settings: MatchSettings, keep_contests: bool) -> None:
        saved = self.header().saved if keep_contests else []
        header = ProgressHeader(FORMAT_VERSION, settings, settings.weights_digest(), self.beside_saved, saved)
        self._rewrite(header, keep_contests)

    def note_saved(self, checksums: list[str]) -> None:
        self._rewrite(msgspec.structs.replace(self.header(), saved=checksums), keep_contests=True)

    def contests(self, place: Place, conditions: Conditions, with_actions: bool) -> list[Contest]:
        found = {}
        for number, stored in self._stored_contests():
            if (stored.player, stored.opponent) == place and stored.number < conditions.contests:
                with self._damage_explained(number):
                    found[stored.number] = _restored(stored, conditions, with_actions)
        return list(found.values())

    def games_needed(self) -> int:
        """The least size of the run that leaves out none of the contests that have ended."""
        return max((stored.number + 1 for _, stored in self._stored_contests()), default=0)

    def damaged_lines(self) -> list[int]:
        """Their contests count as not yet played."""
        return sorted({number for number, _ in self._whole_lines()} - {number for number, _ in self._stored_contests()})

    def has_contests(self) -> bool:
        return self.path.is_file() and any(self._whole_lines())

    def add(self, place: Place, contest: Contest) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(checked_line(_stored(place, contest)))
        except OSError as error:
            raise BarpointError(f"cannot write {self.path}: {error.strerror}") from error

    def _rewrite(self, header: ProgressHeader, keep_contests: bool) -> None:
        contests = (stored for _, stored in self._stored_contests()) if keep_contests else ()
        lines = map(checked_line, chain([header], contests))
        Output(self.path, is_progress_file, continues=True).write(lines, is_final=False)

    def _stored_contests(self) -> Iterator[tuple[int, _PlayedContest]]:
        version = self.header().format_version
        for number, line in self._whole_lines():
            with suppress(msgspec.DecodeError, ValueError, RecursionError):
                yield number, msgspec.json.decode(_verified(line, version), type=_PlayedContest)

    @contextmanager
    def _damage_explained(self, line: int) -> Iterator[None]:
        try:
            yield
        except (ValueError, IndexError, msgspec.DecodeError) as error:
            raise InputError(f"line {line} of {self.path} is damaged ({error}); delete it to go on") from error

    def _whole_lines(self) -> Iterator[tuple[int, bytes]]:
        """The lines after the first. A run that was killed may have left half a line."""
        with self.path.open("rb") as file:
            file.readline()
            yield from ((number, line) for number, line in enumerate(file, 2) if line.strip() and line.endswith(b"\n"))


def _verified(line: bytes, version: int) -> bytes:
    return verified(line) if version >= _FIRST_WITH_CHECKSUMS or has_checksum(line) else line


def _stored(place: Place, contest: Contest) -> _PlayedContest:
    stored = _PlayedContest(place.opponent, contest.number, contest.luck, player=place.player)
    if forfeit := contest.forfeit:
        stored.forfeit = forfeit.side, forfeit.failure.fault, str(forfeit.failure), forfeit.cube
    else:
        stored.games = list(map(_stored_game, contest.games))
    return stored


def _stored_game(game: GameRecord) -> _PlayedGame:
    actions = [(*each.position.dice, each.path) if each.position.dice else each.act for each in game.actions]
    start, first = game.start, game.actions[0].position.player
    return _PlayedGame(start.score, start.crawford, first, actions, game.winner or 0, game.points, game.margin)


def _restored(stored: _PlayedContest, conditions: Conditions, with_actions: bool) -> Contest:
    contest = Contest(stored.number, luck=stored.luck)
    variation = conditions.variation_of(contest.pair)
    for game in stored.games:
        start = replace(conditions.rules, board=variation.board) if contest.games else conditions.start_of(contest.pair)
        contest.games.append(replace(_restored_game(game, start, with_actions), variation=variation))
    if stored.forfeit:
        side, fault, message, cube = stored.forfeit
        contest.forfeit = Forfeit(side, Failure(fault, message), cube)
    elif not stored.games:
        raise ValueError("it has no games")
    return contest


def _restored_game(stored: _PlayedGame, start: Position, with_actions: bool) -> GameRecord:
    game = GameRecord(replace(start, dice=None, score=stored.score, crawford=stored.crawford, player=stored.first))
    for action in stored.actions if with_actions else ():
        if isinstance(action, Act):
            game.act_on_cube(action)
            continue
        high, low, path = action
        game.roll((high, low))
        game.play(turned(move_checkers(game.position.board, steps_of(path))), path)
    game.end(stored.winner, stored.points, stored.margin)
    return game
