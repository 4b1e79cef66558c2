"""The shell's record as the engine's matches, which readers, writers and reviews use, and back."""

from collections.abc import Iterator
from dataclasses import replace

from barpoint.engine.rules.game import Act, Action, Game, Match
from barpoint.engine.rules.position import Position, Resignation

from .record import GameRecord, Kind, Record, Step
from .refusals import Refusal
from .session import NO_GAME, Session
from .table import Phase, Table

_KINDS = {
    Act.PLAY: Kind.MOVE,
    Act.DOUBLE: Kind.DOUBLE,
    Act.BEAVER: Kind.DOUBLE,
    Act.TAKE: Kind.TAKE,
    Act.PASS: Kind.DROP,
}


def recorded_games(session: Session, only_current: bool = False) -> list[GameRecord]:
    if not session.record.games:
        raise Refusal(NO_GAME)
    return [session.record.game] if only_current else session.record.games


def as_match(session: Session, records: list[GameRecord]) -> Match:
    games = [record.imported or _as_game(record, session.settings.beavers > 0) for record in records]
    return Match(session.names, games[0].start.match_length, games, session.details, session.has_crawford_rule)


def _as_game(record: GameRecord, beavers: bool) -> Game:
    actions = [step.action for step in record.steps if step.action]
    last = record.steps[-1] if record.result else None
    position = replace((last.before if last else record.end).position, beavers=beavers)
    game = Game(actions[0].position if actions else position)
    game.position = position
    if last and last.kind == Kind.RESIGN:
        game.resign(last.seat, last.before.resignation)
    elif last and last.action and last.action.board:
        game.play(last.action.board)
    game.actions = actions
    if record.result:
        game.end(*record.result)
    return game


def as_record(match: Match) -> Record:
    games = [
        GameRecord(Table.of(game.start, number), list(_steps(game, number)), imported=game)
        for number, game in enumerate(match.games)
    ]
    return Record(games)


def _steps(game: Game, number: int) -> Iterator[Step]:
    followers = [replace(action.position, dice=None) for action in game.actions[1:]] + [game.position]
    steps = [
        step
        for action, follower in zip(game.actions, followers, strict=False)
        for step in _steps_of(action, Table.of(action.position, number), Table.of(follower, number))
    ]
    if game.winner is None:
        yield from steps
    elif steps and (game.margin or steps[-1].kind == Kind.DROP):
        last = steps.pop()
        after, phase = (last.after, Phase.OVER) if game.margin else (replace(last.after, turn=last.seat), Phase.DROPPED)
        yield from [*steps, replace(last, after=after.won(game.winner, game.points, phase))]
    else:
        yield from [*steps, _resignation(game.resigned_at or game.position, number, game.winner, game.points)]


def _steps_of(action: Action, before: Table, after: Table) -> Iterator[Step]:
    if action.act != Act.BEAVER:
        yield Step(_KINDS[action.act], before.turn, before, after, action)
        return
    beavered = before.beavered()
    yield Step(Kind.DOUBLE, before.turn, before, beavered, action)
    yield Step(Kind.TAKE, beavered.turn, beavered, after)


def _resignation(position: Position, number: int, winner: int, points: int) -> Step:
    """gnubg has no other way for a game to end early, so a forfeit is one too."""
    size = min(max(points // position.cube, 1), 3)
    before = Table.of(replace(position, resignation=Resignation(1 - winner, size)), number)
    return Step(Kind.RESIGN, 1 - winner, before, before.won(winner, points, Phase.RESIGNED))
