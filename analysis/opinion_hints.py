"""Turns opinions into hints and back, and lets a rollout's opinion overrule a search."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from msgspec import structs

from barpoint.engine.cube.action import CubeAction
from barpoint.engine.hints import ROLLOUT, Hint, Probabilities, RankedPlay, RolledOut
from barpoint.engine.opinions import OWN_ENGINE, Estimate, Opinion, RatedPlay
from barpoint.engine.rules.plays import steps_of
from barpoint.engine.rules.position import Decision, Position
from barpoint.engine.rules.turn import legal_results, result_of

from .sameness import rollout_form


def opinion_of(hint: Hint) -> Opinion:
    def estimate(rank: int, equity: float, chances: Probabilities, plies: int) -> Estimate:
        return hint.rollout_of(rank) or Estimate(equity, chances, f"{plies}-ply", plies, hint.cubeful)

    plays = tuple(
        RatedPlay(steps_of(play.path), estimate(rank, play.equity, play.probabilities, play.plies))
        for rank, play in enumerate(hint.plays)
    )
    cube = None
    if hint.cube:
        no_double, take = hint.cube.no_double, hint.cube.double_take
        cube = estimate(0, no_double, hint.probabilities, hint.plies), estimate(1, take, hint.probabilities, hint.plies)
    return Opinion(OWN_ENGINE, plays, cube)


def hint_of(opinion: Opinion, position: Position) -> tuple[Hint, Sequence[Estimate]] | None:
    """With the estimate behind each choice. None if the opinion says nothing about the decision in this position."""
    if position.dice:
        legal, by_board = legal_results(position.board, position.dice), dict[bytes, Estimate]()
        for play in opinion.plays:
            if (board := result_of(position.board, play.steps)) and legal.get(board):
                by_board.setdefault(board, play.estimate)
        if not (estimates := list(by_board.values())):
            return None
        plays = tuple(
            RankedPlay(legal[board], board, estimate.equity, estimate.plies, Probabilities(*estimate.chances))
            for board, estimate in by_board.items()
        )
        return replace(_hint(position, Decision.PLAY, estimates), plays=plays), estimates
    if not opinion.cube:
        return None
    cube = CubeAction(opinion.cube[0].equity, opinion.cube[1].equity, beavers=position.may_beaver)
    hint = _hint(position, Decision.TAKE if position.doubled else Decision.DOUBLE, opinion.cube)
    equity = cube.doubled if position.doubled else cube.equity
    rollout = hint.rollout if all(each.trials for each in opinion.cube) else None
    return replace(hint, cube=cube, equity=equity, rollout=rollout), opinion.cube


def _hint(position: Position, decision: Decision, estimates: Sequence[Estimate]) -> Hint:
    first, rolled = estimates[0], {rank: each for rank, each in enumerate(estimates) if each.trials}
    hint = Hint(position, decision, first.plies, first.cubeful, first.equity, Probabilities(*first.chances))
    return replace(hint, effort=first.level, rollout=RolledOut(rolled) if rolled else None)


def rollouts_among(
    opinions: Sequence[Opinion], position: Position, even_cubeless: bool = False
) -> dict[Position, Opinion]:
    """What barpoint has rolled out of a turn, by `rollout_form`."""

    def counts(estimate: Estimate) -> bool:
        return estimate.trials > 0 and (estimate.cubeful or even_cubeless)

    found = {}
    for opinion in (each for each in opinions if each.engine == OWN_ENGINE):
        if position.dice and (plays := tuple(play for play in opinion.plays if counts(play.estimate))):
            found[rollout_form(position)] = Opinion(OWN_ENGINE, plays)
        if opinion.cube and counts(opinion.cube[0]):
            found[rollout_form(replace(position, dice=None))] = Opinion(OWN_ENGINE, cube=opinion.cube)
    return found


def rolled_out(hint: Hint, rollout: Opinion | None) -> Hint:
    """The hint with the rollout's figures. A play that was not rolled out follows, unless it is still the best."""
    found = hint_of(rollout, hint.position) if rollout and (hint.plays or hint.cube) and not hint.resignation else None
    if not found:
        return hint
    trials, estimates = found
    if not hint.plays:
        return replace(trials, plies=hint.plies, effort=ROLLOUT)
    rolled = {play.board: play._replace(plies=hint.plies) for play in trials.plays}
    correction = next((rolled[play.board].equity - play.equity for play in hint.plays if play.board in rolled), 0.0)
    ahead = list(
        takewhile(lambda play: play.board not in rolled and play.equity + correction > trials.equity, hint.plays)
    )
    behind = [play for play in hint.plays[len(ahead) :] if play.board not in rolled]
    figures = RolledOut(dict(enumerate(estimates, len(ahead))), correction)
    return replace(hint, effort=ROLLOUT, confidence=None, rollout=figures).led_by((*ahead, *rolled.values(), *behind))


def joined(plays: Opinion | None, cube: Opinion | None) -> Opinion:
    """A file has one opinion on a turn, of its plays and of not doubling before them."""
    return structs.replace(plays or cube or Opinion(OWN_ENGINE), cube=cube.cube if cube else None)
