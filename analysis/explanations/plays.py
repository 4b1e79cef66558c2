"""Explains why one play is better than another."""

from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint, RankedPlay
from barpoint.engine.queries import Listing, Query
from barpoint.engine.rules.board import OPPONENT_OFF
from barpoint.engine.rules.dice import ROLL_DICE
from barpoint.protocol.notation import write_play

from .comparison import Comparison
from .explanation import LEAST_EXPLAINED, PLIES, ExplainedRoll, Explanation
from .loss_parts import likely_prices, loss_parts
from .outcome import outcome_of
from .play_text import plan_of, reason_paragraphs

# Races are valued almost exactly, and a small loss in one has a plain reason.
_LEAST_IN_A_RACE = 0.005


def explain_play(engine: Engine, hint: Hint, against: RankedPlay | None) -> Explanation:
    """Compares the hint's first play with `against`, or else with the second best."""
    best, other = _comparable_plays(engine, hint, against)
    if other is None:
        return Explanation((f"{write_play(best.path)} is the only legal play.",), write_play(best.path))
    loss, stake = best.equity - other.equity, stake_of(hint.position, cubeless=not hint.cubeful)
    move, other_move = write_play(best.path), write_play(other.path)
    name, other_name = _short_names(move, other_move)
    first, second = outcome_of(engine, hint, best, name), outcome_of(engine, hint, other, other_name)
    differences = first.equities - second.equities
    is_doubled = {first.answer, second.answer} <= {"take", "beaver"}
    prices = likely_prices(stake, first.chances, second.chances, loss, is_doubled)
    parts = loss_parts(prices, first.chances, second.chances, loss)

    plays = Comparison(hint.position.points, first, second, parts, prices)
    is_running_from_gammon = plays.before[OPPONENT_OFF] and parts.gammons_lost > parts.wins
    is_race = is_running_from_gammon or not (first.counts.contact or second.counts.contact)
    if abs(loss) < (_LEAST_IN_A_RACE if is_race else LEAST_EXPLAINED):
        both = f"{_with_plan(move, plays)} and {_with_plan(other_move, plays.reversed())}"
        paragraphs = [f"It is close: {both} are {abs(loss):.3f} apart."]
    elif loss < 0:
        verdict = f"{move} is listed first, but at {PLIES}-ply {other_move} is better by {-loss:.3f}"
        paragraphs = reason_paragraphs(verdict, plays.reversed())
    else:
        verdict = f"{move} is better than {other_move} by {loss:.3f}"
        paragraphs = reason_paragraphs(verdict, plays)
    rolls = tuple(
        ExplainedRoll(dice, float(differences[roll]), (first.reply_to(roll), second.reply_to(roll)))
        for roll, dice in enumerate(ROLL_DICE)
    )
    boards, answers = (first.counts, second.counts), (first.answer, second.answer)
    return Explanation(tuple(paragraphs), move, other_move, loss, rolls, parts, boards, answers, _caveat(hint, other))


def _caveat(hint: Hint, other: RankedPlay) -> str:
    listed = next((play for play in hint.plays if play.board == other.board), other)
    if listed.plies == other.plies:
        return ""
    return (
        f"The list has {write_play(other.path)} only at {listed.plies}-ply. "
        f"These figures differ from it, because both plays were searched again at {PLIES}-ply."
    )


def _comparable_plays(engine: Engine, hint: Hint, against: RankedPlay | None) -> tuple[RankedPlay, RankedPlay | None]:
    """The hint's own figures hold where it has searched both plays alike. Otherwise they are searched now."""
    best, other = hint.plays[0], against or next(iter(hint.plays[1:]), None)
    # Judges blend their opinions, which makes all that they looked at comparable.
    if other and other.plies >= min(best.plies, PLIES):
        best, other = (each._replace(equity=hint.comparable_equity(each)) for each in (best, other))
        return best, other
    named = [play.board for play in (best, against) if play]
    listing = Listing.of(at_plies(PLIES), 1 if against else 2, cubeless=not hint.cubeful)
    [searched] = Query([hint.position], listing, named).answer(engine)
    plays = {play.board: play for play in searched.plays}
    best = plays.pop(best.board)
    return best, plays[against.board] if against else next(iter(plays.values()), None)


def _short_names(move: str, other_move: str) -> tuple[str, str]:
    """Players leave out the part that two plays have in common."""
    words, other_words = move.split(), other_move.split()
    own = [word for word in words if word not in other_words]
    other = [word for word in other_words if word not in words]
    return (" ".join(own), " ".join(other)) if own and other else (move, other_move)


def _with_plan(move: str, plays: Comparison) -> str:
    return f"{move} (which {plan})" if (plan := plan_of(plays)) else move
