"""Matches and verdicts as the library keeps them: compressed JSON, with positions as XGIDs and Position IDs.

These structures are a stored format. They change only with the schema's version, and the defaults read version 1.
"""

import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, replace
from hashlib import blake2s
from typing import Annotated

from msgspec import DecodeError, Meta, Struct, json

from barpoint.engine.cube.action import CubeAction
from barpoint.engine.errors import InputError
from barpoint.engine.hints import Hint, Probabilities, RankedPlay, ResignationAnswer
from barpoint.engine.opinions import OWN_ENGINE, Opinion
from barpoint.engine.rules import events
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.events import Event
from barpoint.engine.rules.game import GameRecord, Unfollowed
from barpoint.engine.rules.match import Details, Match
from barpoint.engine.rules.position import Act, Decision, Position, Resignation, stack_boards
from barpoint.engine.rules.turn import legal_results_of_each
from barpoint.engine.rules.variation import Variation
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.gnubg_ids import position_id, position_ids, read_position_id
from barpoint.protocol.ids.xgid import read_written, xgid

_DECIMALS = 6


class DamagedRecord(InputError):
    """What the library holds cannot be read."""


class StoredAction(Struct, omit_defaults=True):
    xgid: str
    act: str
    result: str | None = None
    set_up: bool = False
    resignation: tuple[int, int] | None = None  # the seat and the size
    answers: tuple[str, ...] | None = None  # to a beaver; version 1 has none, and counts it as taken
    comment: str = ""
    opinions: tuple[Opinion, ...] = ()


class StoredGame(Struct):
    start: str
    actions: list[StoredAction]
    end: str
    resignation: StoredAction | None
    winner: int | None
    points: int
    margin: int
    comment: str = ""
    faults: tuple[str, ...] = ()
    variation: Variation = Variation.BACKGAMMON
    date: str | None = None
    unfollowed: tuple[Unfollowed, ...] = ()


class StoredMatch(Struct):
    names: tuple[str, str]
    length: int
    crawford_rule: bool
    date: str | None
    event: str | None
    round: str | None
    site: str | None
    ratings: tuple[float | None, float | None]
    games: Annotated[list[StoredGame], Meta(min_length=1)]
    annotator: str | None = None
    comment: str | None = None
    guessed: tuple[str, ...] = ("jacoby", "beavers")

    @property
    def details(self) -> Details:
        return Details(self.date, self.event, self.round, self.site, self.ratings, self.annotator, self.comment)

    @property
    def has_comments(self) -> bool:
        return any(game.comment or any(action.comment for action in game.actions) for game in self.games)

    @property
    def has_opinions(self) -> bool:
        return any(action.opinions for game in self.games for action in game.actions)

    def decision_ids(self) -> set[str]:
        """The XGIDs of its actions, and of the chances to double before them."""
        ids = {action.xgid for game in self.games for action in game.actions}
        return ids | {re.sub(r"^((?:[^:]*:){4})\d\d", r"\g<1>00", each) for each in ids}


class StoredPlay(Struct):
    result: str
    equity: float
    plies: int
    probabilities: list[float]


class StoredVerdict(Struct):
    game: int
    move: int
    action: StoredAction
    loss: float | None
    luck: float | None
    counts_for_pr: bool
    counts_for_error_rate: bool
    decision: str
    effort: str
    plies: int
    cubeful: bool
    equity: float
    probabilities: list[float]
    confidence: float | None
    plays: list[StoredPlay]
    played: StoredPlay | None
    cube: tuple[float, float, float, bool] | None  # no double, take, pass, and whether there are beavers
    resignation: tuple[float, float] | None  # accepted, rejected


def pack_match(match: Match) -> bytes:
    details = match.details
    facts = details.date, details.event, details.round, details.site, details.ratings
    games, notes = list(map(_stored_game, match.games)), (details.annotator, details.comment)
    stored = StoredMatch(
        match.names, match.length, match.crawford_rule, *facts, games, *notes, tuple(sorted(match.guessed))
    )
    return zlib.compress(json.encode(stored))


def unpack_match(packed: bytes) -> Match:
    stored = stored_match(packed)
    with reading_record("moves"):
        games = list(map(_game, stored.games))
    return Match(stored.names, stored.length, games, stored.details, stored.crawford_rule, frozenset(stored.guessed))


def stored_match(packed: bytes) -> StoredMatch:
    """This is many times quicker than unpacking it."""
    with reading_record("moves"):
        return json.decode(zlib.decompress(packed), type=StoredMatch)


def pack_verdicts(verdicts: Collection[Verdict]) -> bytes:
    # One at a time, the IDs would take half of this function's time.
    boards = [play.board for verdict in verdicts for play in (*verdict.hint.plays, verdict.played) if play]
    ids = dict(zip(boards, position_ids(stack_boards(boards)), strict=True))
    return zlib.compress(json.encode([_stored_verdict(verdict, ids) for verdict in verdicts]))


def unpack_verdicts(packed: bytes, part: slice = slice(None)) -> list[Verdict]:
    with reading_record("analysis"):
        stored = json.decode(zlib.decompress(packed), type=list[StoredVerdict])[part]
        actions = _actions([each.action for each in stored])
        return [_verdict(each, action, paths) for each, (action, paths) in zip(stored, actions, strict=True)]


def digest_of(content: bytes, size: int = 12) -> str:
    return blake2s(content, digest_size=size).hexdigest()


def is_damaged(packed: bytes | None) -> bool:
    """A quick test, by the checksum that compression adds."""
    try:
        if packed is not None:
            zlib.decompress(packed)
    except (zlib.error, TypeError):
        return True
    return False


@contextmanager
def reading_record(part: str) -> Iterator[None]:
    try:
        yield
    except (zlib.error, DecodeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise DamagedRecord(f"the record of its {part} is damaged") from error


def _stored_action(action: Action) -> StoredAction:
    result = position_id(action.board) if action.board else None
    return StoredAction(xgid(action.position), action.act.value, result, action.set_up, action.position.resignation)


def _stored_game(game: GameRecord) -> StoredGame:
    """Only actions are stored, so any other event's comment goes with the next action, or else with the last."""
    actions: list[StoredAction] = []
    waiting: list[str] = []
    for event in game.events:
        waiting.append(event.comment)
        if event.action:
            actions.append(_noted_action(event.action, event, _lines(*waiting)))
            waiting = []
        elif actions and actions[-1].answers is not None and event.kind in (Act.TAKE, Act.PASS, Act.BEAVER):
            actions[-1].answers += (event.kind.value,)
    if actions:
        actions[-1].comment, waiting = _lines(actions[-1].comment, *waiting), []
    resignation = _stored_action(Action(game.resigned_at, Act.RESIGN)) if game.resigned_at else None
    ending = xgid(game.position), resignation, game.winner, game.points, game.margin
    rest = _lines(game.comment, *waiting), game.faults, game.variation, game.date, game.unfollowed
    return StoredGame(xgid(game.start), actions, *ending, *rest)


def _noted_action(action: Action, event: Event, comment: str) -> StoredAction:
    stored = _stored_action(action)
    stored.answers, stored.comment = () if action.act == Act.BEAVER else None, comment
    # The library makes barpoint's analysis itself.
    stored.opinions = tuple(opinion for opinion in event.opinions if opinion.engine != OWN_ENGINE)
    return stored


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def _rounded(numbers: Iterable[float]) -> list[float]:
    return [round(float(number), _DECIMALS) for number in numbers]


def _stored_play(play: RankedPlay, ids: dict[bytes, str]) -> StoredPlay:
    return StoredPlay(ids[play.board], float(play.equity), play.plies, _rounded(play.probabilities))


def _stored_verdict(verdict: Verdict, ids: dict[bytes, str]) -> StoredVerdict:
    hint = verdict.hint
    return StoredVerdict(
        game=verdict.game,
        move=verdict.move,
        action=_stored_action(verdict.action),
        loss=verdict.loss,
        luck=verdict.luck,
        counts_for_pr=verdict.counts_for_pr,
        counts_for_error_rate=verdict.counts_for_error_rate,
        decision=hint.decision.value,
        effort=hint.effort,
        plies=hint.plies,
        cubeful=hint.cubeful,
        equity=hint.equity,
        probabilities=_rounded(hint.probabilities),
        confidence=hint.confidence,
        plays=[_stored_play(play, ids) for play in hint.plays],
        played=_stored_play(verdict.played, ids) if verdict.played else None,
        cube=astuple(hint.cube) if hint.cube else None,
        resignation=astuple(hint.resignation) if hint.resignation else None,
    )


def _position(text: str, resignation: tuple[int, int] | None = None) -> Position:
    position = read_written(text)
    return replace(position, resignation=Resignation(*resignation)) if resignation else position


def _actions(stored: Sequence[StoredAction]) -> list[tuple[Action, dict[bytes, int]]]:
    """The actions, each with the paths of its legal plays, which are found again instead of being stored."""
    positions = [_position(each.xgid, each.resignation) for each in stored]
    rolled = [position for position in positions if position.dice]
    legal = iter(legal_results_of_each([p.board for p in rolled], [p.dice for p in rolled]) if rolled else [])
    actions = []
    for each, position in zip(stored, positions, strict=True):
        paths, board = next(legal) if position.dice else {}, read_position_id(each.result) if each.result else None
        actions.append((Action(position, Act(each.act), board, paths[board] if board else 0, each.set_up), paths))
    return actions


def _game(stored: StoredGame) -> GameRecord:
    """The format keeps only what the engine can judge, so set-ups are implied."""
    game = GameRecord(_position(stored.start), comment=stored.comment, faults=stored.faults, variation=stored.variation)
    game.date, game.unfollowed = stored.date, stored.unfollowed
    for each, (action, _) in zip(stored.actions, _actions(stored.actions), strict=True):
        position = action.position
        if action.act != Act.PLAY:
            allowed = replace(position, beavers=True) if action.act == Act.BEAVER else position
            event = events.act_on_cube(allowed, action.act)
        else:
            event = events.play(position, action.board) if action.board else events.unplayed_roll(position)
        game.events.append(replace(event, action=action, comment=each.comment, opinions=each.opinions))
        if action.act == Act.BEAVER:
            for answer in (Act.TAKE,) if each.answers is None else each.answers:
                game.act_on_cube(Act(answer))
    if stored.resignation and stored.resignation.resignation:
        game.add(events.resign(_position(stored.resignation.xgid), *stored.resignation.resignation))
    if stored.winner is not None:
        game.end(stored.winner, stored.points, stored.margin)
    if game.events and not game.position.beavers_made:
        game.events[-1] = replace(game.events[-1], after=_position(stored.end))
    return game


def _verdict(stored: StoredVerdict, action: Action, paths: dict[bytes, int]) -> Verdict:
    def ranked(play: StoredPlay) -> RankedPlay:
        board = read_position_id(play.result)
        return RankedPlay(paths[board], board, play.equity, play.plies, Probabilities(*play.probabilities))

    hint = Hint(
        position=action.position,
        decision=Decision(stored.decision),
        plies=stored.plies,
        cubeful=stored.cubeful,
        equity=stored.equity,
        probabilities=Probabilities(*stored.probabilities),
        plays=tuple(map(ranked, stored.plays)),
        cube=CubeAction(*stored.cube) if stored.cube else None,
        resignation=ResignationAnswer(*stored.resignation) if stored.resignation else None,
        effort=stored.effort,
        confidence=stored.confidence,
    )
    counts = stored.counts_for_pr, stored.counts_for_error_rate
    played = ranked(stored.played) if stored.played else None
    return Verdict(stored.game, stored.move, action, hint, stored.loss, *counts, played, stored.luck)
