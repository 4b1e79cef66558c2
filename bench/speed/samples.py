"""The positions that are timed."""

import numpy as np

from barpoint.bench.arena.runner import Conditions, Runner
from barpoint.bench.players.players import EnginePlayer
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.rules.position import Act, Position


def sample_positions(engine: Engine, count: int, seed: int = 1) -> list[Position]:
    """Different rolls from cubeful self-play, shuffled so that no answer is left in a cache by the one before."""
    player = EnginePlayer(engine, at_plies(0), cubeless=False)
    # Games come in pairs with the same dice, and one of each will do.
    contests = Runner((player, player), Conditions(count // 16 + 20, seed, cubeful=True), None).play()
    games = [contest.game for contest in contests if contest.seat == 0]
    rolls = (action.position for game in games for action in game.actions[2:] if action.act == Act.PLAY)
    positions = list(dict.fromkeys(rolls))
    return [positions[row] for row in np.random.default_rng(seed).permutation(len(positions))[:count]]
