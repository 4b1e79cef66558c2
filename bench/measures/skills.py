"""The PR that a skill really plays at, by barpoint's own analysis."""

from barpoint.analysis.review import review_match
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.bench.arena.runner import Conditions, Runner
from barpoint.bench.players.players import EnginePlayer
from barpoint.bench.statistics import Estimate, mean_estimate
from barpoint.engine.effort import Effort, at_skill
from barpoint.engine.engine import Engine
from barpoint.engine.rules.match import Match
from barpoint.engine.workers.pool import Pool

from .decisions import PR_PER_LOSS


def rating_of_skill(engine: Engine, skill: float, games: int, judged_at: Effort, seed: int, pool: Pool) -> Estimate:
    """The skill's PR in money games with the cube against itself, with both sides' decisions counted."""
    player = EnginePlayer(engine, at_skill(skill), cubeless=False)
    # Games come in pairs with the same dice, and one of each will do.
    contests = Runner((player, player), Conditions(2 * games, seed, cubeful=True), None).play()
    session = Match(("", ""), 0, [contest.game for contest in contests if contest.seat == 0])
    verdicts = review_match(engine, session, ReviewPlan(judged_at), pool)
    counted = [verdict for verdict in verdicts if verdict.counts_for_pr]
    losses = [verdict.loss or 0 for verdict in counted]
    return mean_estimate(losses, [verdict.game for verdict in counted]).scaled(PR_PER_LOSS)
