"""Says what differs on the board after two plays."""

from collections.abc import Iterator

from barpoint.engine.evaluation import bearoff
from barpoint.engine.rules.board import BAR, OFF, Boards
from barpoint.protocol.output.words import listed, plural

from .board_counts import FAR_HOME, BoardCounts, back_checkers, blotting_rolls, crossovers, points_held
from .outcome import Outcome

_HOME = set(range(1, 7))
_LEAST_PRIME = 4
_NOTABLE_ROLLS, _NOTABLE_BLOTS, _NOTABLE_PIPS, _NOTABLE_MEAN_ROLLS = 2, 2, 7, 0.005
_POINT_NAMES = {7: "your bar point", 13: "your midpoint", 18: "the opponent's bar point"}
_POINTS_WORTH_A_SLOT, _DEEP_POINTS = (7, 5, 4), (3, 2, 1)


def board_sentences(before: Boards, first: Outcome, second: Outcome) -> list[str]:
    """`before` is the board on which the two plays were made, and the first is the better one."""
    if not (first.counts.contact or second.counts.contact):
        return list(_race_sentences(first, second))
    deeds = [(own.name, list(_deeds(before, own, other))) for own, other in ((first, second), (second, first))]
    sentences = [f"{name} {listed(phrases)}." for name, phrases in deeds if phrases]
    return [*sentences, *_risk_sentences(first, second), *_pip_sentences(first, second)]


def _deeds(before: Boards, own: Outcome, other: Outcome) -> Iterator[str]:
    """What one play does and the other does not."""
    counts, rival = own.counts, other.counts
    if more_hits := max(counts.hits - rival.hits, 0):
        checkers = plural(more_hits, "more checker" if rival.hits else "checker")
        yield "hits" if counts.hits == 1 else f"hits {checkers}"
    yield from _deeds_on_points(before, own, other)
    if not counts.contact:
        yield "breaks contact"
    elif (gone := min(back_checkers(before), rival.back_checkers) - counts.back_checkers) > 0:
        which = f"{gone} back checkers" if gone > 1 else "a back checker"
        yield f"runs {which}" if counts.back_checkers else f"runs your last back checker{'s' if gone > 1 else ''}"
    if more_off := max(counts.off - rival.off, 0):
        yield f"bears off {plural(more_off, 'more checker' if rival.off > before[OFF] else 'checker')}"


def _deeds_on_points(before: Boards, own: Outcome, other: Outcome) -> Iterator[str]:
    counts, rival, held = own.counts, other.counts, points_held(before)
    if made := [point for point in counts.points if point not in (*held, *rival.points)]:
        yield f"makes {_point_names(made)}"
    if set(counts.points) >= _HOME and not set(rival.points) >= _HOME:
        yield "has a closed board"
    elif counts.prime > rival.prime and counts.prime >= _LEAST_PRIME:
        yield f"has a {counts.prime}-point prime"
    given_up = [point for point in held if point in rival.points and point not in counts.points]
    # Nobody calls the starting point an anchor.
    if anchors_and_points := [point for point in given_up if point != BAR - 1]:
        yield f"gives up {_point_names(anchors_and_points)}"
    if BAR - 1 in given_up and own.board[BAR - 1] == 1 and counts.back_checkers >= rival.back_checkers:
        yield "splits your back checkers"
    slotted = [
        point for point in _POINTS_WORTH_A_SLOT if own.board[point] == 1 and before[point] == other.board[point] == 0
    ]
    if slotted and counts.outside_shots:
        yield f"slots {_point_names(slotted)}"
    buried = [
        point
        for point in _DEEP_POINTS
        if own.board[point] > max(before[point], other.board[point]) and before[point] >= 0
    ]
    if (deep := [point for point in buried if point not in made]) and not counts.off:
        yield f"plays deep, to {_point_names(deep)}"


def _point_names(points: list[int]) -> str:
    def name(point: int) -> str:
        if point >= FAR_HOME:
            return f"the anchor on the {point}-point"
        return _POINT_NAMES.get(point, f"{'your' if point < 13 else 'the'} {point}-point")

    return listed([name(point) for point in points])


def _risk_sentences(first: Outcome, second: Outcome) -> Iterator[str]:
    own, other = first.counts, second.counts
    more_shots = own.outside_shots - other.outside_shots
    if abs(more_shots) >= _NOTABLE_ROLLS or (more_shots and 0 in (own.outside_shots, other.outside_shots)):
        yield from _shot_sentences(first, second)
    elif other.blots - own.blots >= _NOTABLE_BLOTS:
        yield f"{first.name} leaves {_count(own.blots, 'blot')}, against {other.blots}."
    elif not any(each.shots or each.back_checkers for each in (own, other)):
        now, otherwise = blotting_rolls(first.board), blotting_rolls(second.board)
        if otherwise - now >= _NOTABLE_ROLLS:
            yield (
                f"If the opponent stays put, {_count(now, 'roll')} would expose a blot next turn after {first.name}, "
                f"against {otherwise}."
            )


def _shot_sentences(first: Outcome, second: Outcome) -> Iterator[str]:
    own, other = first.counts, second.counts
    outside = f"{_count(own.outside_shots, 'shot')} against {other.outside_shots or 'none'}"
    are_all_outside = (own.shots, other.shots) == (own.outside_shots, other.outside_shots)
    if not are_all_outside and abs(own.shots - other.shots) <= _NOTABLE_ROLLS:
        yield f"Outside the opponent's home board, {first.name} leaves {outside}."
        return
    is_bolder = own.shots > other.shots and own.outside_shots > other.outside_shots
    subject = f"{first.name} is better even though it" if is_bolder else first.name
    yield f"{subject} leaves {_shots_and_blots(own)}, while {second.name} leaves {_shots_and_blots(other)}."
    if not are_all_outside:
        yield f"Outside the opponent's home board, that is {outside}."


def _shots_and_blots(counts: BoardCounts) -> str:
    return f"{plural(counts.shots, 'shot')} ({plural(counts.blots, 'blot')} in all)" if counts.shots else "no shot"


def _count(count: int, noun: str) -> str:
    return plural(count, noun) if count else f"no {noun}"


def _pip_sentences(first: Outcome, second: Outcome) -> Iterator[str]:
    """The race matters if a hit changes it, or if one play runs and the other stays."""
    own, other = first.counts, second.counts
    only_one_runs = own.contact != other.contact or bool(own.back_checkers) != bool(other.back_checkers)
    if abs(own.pips[1] - other.pips[1]) >= _NOTABLE_PIPS:
        yield f"You {_standing(own.pips)} after {first.name}, and {_standing(other.pips)} after {second.name}."
    elif own.pips == other.pips and only_one_runs:
        yield f"After the roll you {_standing(own.pips)}."


def _standing(pips: tuple[int, int]) -> str:
    lead = pips[1] - pips[0]
    return f"{'lead' if lead > 0 else 'trail'} by {plural(abs(lead), 'pip')}" if lead else "are level in the race"


def _race_sentences(first: Outcome, second: Outcome) -> Iterator[str]:
    fewer, more = sorted((first, second), key=lambda outcome: outcome.counts.off)
    if lead := more.counts.off - fewer.counts.off:
        yield f"{more.name} bears off {plural(lead, 'more checker')} than {fewer.name}."
    to_go, other_to_go = crossovers(first.board), crossovers(second.board)
    if to_go != other_to_go:
        yield f"{first.name} leaves {plural(to_go, 'crossover')} to bring all home, against {other_to_go}."
    elif not to_go and first.replies and second.replies:
        rolls, other_rolls = (float(bearoff.mean_rolls(each.board[None])[0]) for each in (first, second))
        if abs(rolls - other_rolls) >= _NOTABLE_MEAN_ROLLS:
            yield f"After {first.name} you need {rolls:.2f} rolls on average to bear off, against {other_rolls:.2f}."
