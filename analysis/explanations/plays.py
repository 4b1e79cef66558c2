"""Explains why one play is better than another."""

from barpoint.engine.arrays import Floats
from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint, RankedPlay
from barpoint.engine.queries import Listing, Query
from barpoint.engine.rules.dice import ROLL_DICE
from barpoint.engine.tables import mean_of_rolls
from barpoint.protocol.notation import write_play

from .board_text import board_sentences
from .explanation import LEAST_EXPLAINED, PLIES, ExplainedRoll, Explanation, paragraphs_of
from .loss_parts import loss_parts, part_sentences
from .outcome import Outcome, outcome_of
from .reply_text import reply_sentences

# The text gives the 2-ply difference too, if it is this far from the hint's, as a share of that.
_NOTABLE_REVISION = 0.25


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
    parts = loss_parts(stake, best.probabilities, other.probabilities, loss, is_doubled)

    if abs(loss) < LEAST_EXPLAINED:
        verdict = f"{move} and {other_move} are too close to explain: they are {abs(loss):.3f} apart."
        paragraphs = paragraphs_of([verdict, *_cube_sentences(first, second)])
    elif loss < 0:
        verdict = f"{move} is listed first, but at {PLIES}-ply {other_move} is better by {-loss:.3f}."
        paragraphs = paragraphs_of([verdict, *_cube_sentences(first, second)])
    else:
        verdict = f"{move} is better than {other_move} by {loss:.3f}."
        paragraphs = paragraphs_of(
            [verdict, *part_sentences(stake, best.probabilities, other.probabilities, parts)],
            board_sentences(hint.position.points, first, second),
            _cube_sentences(first, second) + _roll_sentences(first, second, differences, loss),
        )
    rolls = tuple(
        ExplainedRoll(dice, float(differences[roll]), (first.reply_to(roll), second.reply_to(roll)))
        for roll, dice in enumerate(ROLL_DICE)
    )
    boards, answers = (first.counts, second.counts), (first.answer, second.answer)
    return Explanation(paragraphs, move, other_move, loss, rolls, parts, boards, answers)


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


def _cube_sentences(first: Outcome, second: Outcome) -> list[str]:
    def action(outcome: Outcome) -> str:
        if outcome.answer:
            return f"doubles, and you {outcome.answer}"
        return "is too good to double" if outcome.is_too_good else "does not double"

    if first.answer == second.answer:
        return [f"After either play the opponent {action(first)}."] if first.answer else []
    doubled, other = (second, first) if second.answer else (first, second)
    if not other.replies and not other.answer:
        return [f"After {doubled.name} the opponent {action(doubled)}."]
    contrast = f"you can {other.answer}" if other.answer == "take" else f"the opponent {action(other)}"
    return [f"After {doubled.name} the opponent {action(doubled)}; after {other.name} {contrast}."]


def _roll_sentences(first: Outcome, second: Outcome, differences: Floats, loss: float) -> list[str]:
    """In a race the opponent plays its rolls alike after both plays, so they explain nothing."""
    if not (first.replies and second.replies) or not (first.counts.contact or second.counts.contact):
        return []
    mean = mean_of_rolls(differences.tolist())
    if mean < LEAST_EXPLAINED:
        found = "level" if mean > -LEAST_EXPLAINED else f"the other way round, by {-mean:.3f}"
        return [f"A {PLIES}-ply search has the plays {found}, so the opponent's next roll does not show the reason."]
    is_revised = abs(mean - loss) > max(_NOTABLE_REVISION * loss, LEAST_EXPLAINED)
    caveat = [f"The rolls are searched at {PLIES}-ply, which has the plays {mean:.3f} apart."] if is_revised else []
    return reply_sentences(first, second) + caveat
