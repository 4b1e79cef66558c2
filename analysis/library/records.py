"""Matches and verdicts as the library keeps them: compressed JSON, with positions as XGIDs and Position IDs.

These structures are a stored format. They change only with the schema's version.
"""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace

from msgspec import Struct, json

from barpoint.engine.cube.action import CubeAction
from barpoint.engine.hints import Hint, Probabilities, RankedPlay, ResignationAnswer
from barpoint.engine.rules import events
from barpoint.engine.rules.events import Action
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Details, Match
from barpoint.engine.rules.position import Act, Decision, Position, Resignation
from barpoint.engine.rules.turn import legal_results_of_each
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.gnubg_ids import position_id, read_position_id
from barpoint.protocol.ids.xgid import read_xgid, xgid

_DECIMALS = 6


class StoredAction(Struct, omit_defaults=True):
    xgid: str
    act: str
    result: str | None = None
    set_up: bool = False
    resignation: tuple[int, int] | None = None  # the seat and the size


class StoredGame(Struct):
    start: str
    actions: list[StoredAction]
    end: str
    resignation: StoredAction | None
    winner: int | None
    points: int
    margin: int


class StoredMatch(Struct):
    names: tuple[str, str]
    length: int
    crawford_rule: bool
    date: str | None
    event: str | None
    round: str | None
    site: str | None
    ratings: tuple[float | None, float | None]
    games: list[StoredGame]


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
    games = list(map(_stored_game, match.games))
    return zlib.compress(json.encode(StoredMatch(match.names, match.length, match.crawford_rule, *facts, games)))


def unpack_match(packed: bytes) -> Match:
    stored = json.decode(zlib.decompress(packed), type=StoredMatch)
    details = Details(stored.date, stored.event, stored.round, stored.site, stored.ratings)
    return Match(stored.names, stored.length, list(map(_game, stored.games)), details, stored.crawford_rule)


def pack_verdicts(verdicts: Iterable[Verdict]) -> bytes:
    return zlib.compress(json.encode(list(map(_stored_verdict, verdicts))))


def unpack_verdicts(packed: bytes, part: slice = slice(None)) -> list[Verdict]:
    stored = json.decode(zlib.decompress(packed), type=list[StoredVerdict])[part]
    actions = _actions([each.action for each in stored])
    return [_verdict(each, action, paths) for each, (action, paths) in zip(stored, actions, strict=True)]


def _stored_action(action: Action) -> StoredAction:
    result = position_id(action.board) if action.board else None
    return StoredAction(xgid(action.position), action.act.value, result, action.set_up, action.position.resignation)


def _stored_game(game: GameRecord) -> StoredGame:
    resignation = _stored_action(Action(game.resigned_at, Act.RESIGN)) if game.resigned_at else None
    actions = list(map(_stored_action, game.actions))
    ending = xgid(game.position), resignation, game.winner, game.points, game.margin
    return StoredGame(xgid(game.start), actions, *ending)


def _rounded(numbers: Iterable[float]) -> list[float]:
    return [round(float(number), _DECIMALS) for number in numbers]


def _stored_play(play: RankedPlay) -> StoredPlay:
    return StoredPlay(position_id(play.board), float(play.equity), play.plies, _rounded(play.probabilities))


def _stored_verdict(verdict: Verdict) -> StoredVerdict:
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
        plays=list(map(_stored_play, hint.plays)),
        played=_stored_play(verdict.played) if verdict.played else None,
        cube=astuple(hint.cube) if hint.cube else None,
        resignation=astuple(hint.resignation) if hint.resignation else None,
    )


def _position(text: str, resignation: tuple[int, int] | None = None) -> Position:
    position = read_xgid(text.removeprefix("XGID="))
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
    """The format keeps only what the engine can judge, so set-ups are implied, and a beaver counts as taken."""
    game = GameRecord(_position(stored.start))
    for action, _ in _actions(stored.actions):
        position = action.position
        if action.act != Act.PLAY:
            allowed = replace(position, beavers=True) if action.act == Act.BEAVER else position
            event = events.act_on_cube(allowed, action.act)
        else:
            event = events.play(position, action.board) if action.board else events.unplayed_roll(position)
        game.events.append(replace(event, action=action))
        if action.act == Act.BEAVER:
            game.act_on_cube(Act.TAKE)
    if stored.resignation and stored.resignation.resignation:
        game.add(events.resign(_position(stored.resignation.xgid), *stored.resignation.resignation))
    if stored.winner is not None:
        game.end(stored.winner, stored.points, stored.margin)
    if game.events:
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
