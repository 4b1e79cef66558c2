"""The words for a play: the one reason that carries the loss, why it counts here, and what it gains."""

from collections.abc import Callable, Iterable, Iterator

from barpoint.engine.hints import Probabilities
from barpoint.engine.rules.board import BAR
from barpoint.engine.rules.dice import ROLL_DICE, WAYS_TO_ROLL
from barpoint.protocol.notation import write_play

from . import racing, structure, tactics
from .board_counts import FAR_BAR_POINT, checkers_to_escape
from .comparison import Comparison, Reason, sentences
from .loss_parts import MONEY_GAMMON_PRICE, LossParts
from .names import joined, roll_name
from .outcome import Outcome
from .risk import grounds_for_boldness, grounds_for_caution

# A reason must be worth this share of the loss, or else what any loss is explained by.
_LEAST_SHARE, _ENOUGH = 0.25, 0.035
# What leads a player to the worse play is mentioned from this weight up.
_TEMPTING = 0.05
_TEMPTATIONS = (tactics.hitting, tactics.safety, structure.better_points, structure.anchoring, structure.running)
_CAUTIOUS = (tactics.safety, tactics.risking_less, tactics.avoiding_an_attack, tactics.fewer_blots, structure.anchoring)
_NOTABLE_CHANCE = 0.01
_MOST = 0.6
_OUTCOMES = ("games", "gammons", "backgammons", "gammons", "backgammons")


def reason_paragraphs(verdict: str, plays: Comparison) -> list[str]:
    """`verdict` is a sentence without its full stop, whose subject is the better play."""
    has_contact = plays.own.counts.contact or plays.other.counts.contact
    finders = (*tactics.REASONS, *structure.REASONS, *racing.REASONS) if has_contact else racing.REASONS
    reason = _weightiest(finders, plays, min(_LEAST_SHARE * sum(plays.parts), _ENOUGH))
    gain = _gain(plays.parts, plays.own.chances, plays.other.chances)
    score, cube = _score_reason(plays), _cube_sentence(plays.own, plays.other)
    if score:
        how = sentences(f"It {reason.claim}.", reason.evidence) if reason else ""
        return [f"{verdict}, because at this score {score}. It {gain}.", *filter(None, [sentences(how, cube)])]
    if not reason:
        unknown = "No one feature of the board accounts for that."
        return [sentences(f"{verdict}: it {gain}.", unknown, _largest_swing(plays), cube)]
    first = sentences(f"{verdict}, because it {reason.claim}.", reason.evidence, *_weighing(plays, reason))
    return [first, sentences(f"In all it {gain}.", cube)]


def _weightiest(
    finders: Iterable[Callable[[Comparison], Reason | None]], plays: Comparison, least: float
) -> Reason | None:
    if plays.parts.gammons_won == max(plays.parts[:5]):
        # Caution is not why a play wins more gammons.
        finders = [find for find in finders if find not in _CAUTIOUS]
    reasons = [reason for find in finders if (reason := find(plays)) and reason.weight > least]
    return max(reasons, key=lambda reason: reason.weight, default=None)


def _weighing(plays: Comparison, reason: Reason) -> Iterator[str]:
    """Why the reason prevails in this position, over whatever tempts a player into the other play."""
    board, other = plays.own.board, plays.other.name
    temptation = _weightiest(_TEMPTATIONS, plays.reversed(), _TEMPTING) if plays.other.counts.contact else None
    if reason.is_bold is False and (grounds := list(grounds_for_caution(board))):
        yield f"Being hit is costly here: {joined(grounds)}."
    if temptation and temptation.is_bold is False and (grounds := list(grounds_for_boldness(board))):
        yield f"{other} {temptation.claim}, but you can afford the risk: {joined(grounds)}."
    elif temptation and temptation.claim.partition(" ")[2] not in f"{reason.claim} {reason.evidence}":
        yield f"{other} {temptation.claim}, but that matters less here."


def _gain(parts: LossParts, best: Probabilities, other: Probabilities) -> str:
    """The outcome that carries the loss, and the one that pulls the other way."""

    def change(at: int) -> str:
        verb = "loses" if Probabilities._fields[at].startswith("lose") else "wins"
        how = "more" if best[at] > other[at] else "fewer"
        return f"{verb} {how} {_OUTCOMES[at]} ({best[at]:.1%} against {other[at]:.1%})"

    most, least = (choose(range(len(best)), key=parts.__getitem__) for choose in (max, min))
    if parts[least] < -_LEAST_SHARE * sum(parts) and abs(best[least] - other[least]) >= _NOTABLE_CHANCE:
        return f"{change(most)}, though it {change(least)}"
    return change(most)


def _score_reason(plays: Comparison) -> str:
    """The price of a gammon, if most of the loss would go at the price that it has for money."""
    best, other = plays.own.chances, plays.other.chances
    win, gammon, _, gammon_lost, _ = plays.prices
    gammons = (
        ("winning a gammon gains", best.win_gammon - other.win_gammon, gammon / win),
        ("losing a gammon costs", other.lose_gammon - best.lose_gammon, -gammon_lost / win),
    )
    for deed, gained, price in gammons:
        by_the_score = (price - MONEY_GAMMON_PRICE) * gained * win
        if abs(gained) < _NOTABLE_CHANCE or not by_the_score > _MOST * sum(plays.parts[:5]) > 0:
            continue
        if price > MONEY_GAMMON_PRICE:
            return f"{deed} {price / MONEY_GAMMON_PRICE:.1f} times what it does for money"
        return f"{deed} {'less than for money' if price > 0.2 else 'little' if price > 0.01 else 'nothing'}"
    return ""


def _largest_swing(plays: Comparison) -> str:
    roll = int((WAYS_TO_ROLL * (plays.own.equities - plays.other.equities)).argmax())
    reply, other_reply = plays.own.reply_to(roll), plays.other.reply_to(roll)
    if not (reply and other_reply and reply.path and other_reply.path):
        return ""
    played = f"which it plays {write_play(other_reply.path)} after {plays.other.name}"
    instead = "" if reply.path == other_reply.path else f", and {write_play(reply.path)} after {plays.own.name}"
    return f"It shows most in the opponent's {roll_name(ROLL_DICE[roll])}, {played}{instead}."


def _cube_sentence(best: Outcome, other: Outcome) -> str:
    if other.answer and not best.answer and not best.is_too_good:
        return f"After {other.name} the opponent has a double, which you {other.answer}."
    if other.answer == "pass" and best.answer not in (None, "pass"):
        return f"The opponent doubles next: you can take after {best.name}, and must pass after {other.name}."
    return ""


def plan_of(plays: Comparison) -> str:
    """What `own` does that the other play does not, in a word or two, or else nothing."""
    own, other, before = plays.own, plays.other, plays.before
    if own.counts.hits > other.counts.hits:
        return "hits"
    if checkers_to_escape(own.board) < checkers_to_escape(other.board):
        return "runs"
    held_before, held, other_held = ((board[FAR_BAR_POINT:BAR] > 0).sum() for board in (before, own.board, other.board))
    if held > max(held_before, other_held) and not before[BAR]:
        return "splits"
    slots = [point for point in (7, 5, 4) if own.board[point] == 1 and before[point] == other.board[point] == 0]
    return "slots" if slots and own.counts.contact else ""
