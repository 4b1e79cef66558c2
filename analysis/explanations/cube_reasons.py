"""The one reason that decides a cube action, as a clause that follows "because"."""

from collections.abc import Iterator

from barpoint.engine.cube.action import CubeAction
from barpoint.engine.cube.stakes import stake_of
from barpoint.protocol.output.hint_text import cube_answer
from barpoint.protocol.output.words import plural

from .board_counts import race_lead
from .cube_case import NOTABLE_GAMMONS, NOTABLE_SHIFT, CubeCase
from .loss_parts import MONEY_GAMMON_PRICE, prices_at
from .names import count_rolls, joined, name_sequences

# As shares of the doubler's pips.
_SMALL_LEAD, _CLEAR_LEAD = 0.04, 0.08
_FEW_MARKET_LOSERS = 0.1
_MANY_ROLLS = 7
_ABOUT_EVEN = 0.54
# The score is the reason only if it moves the equity of the action so far. Else the board matters more.
_SCORE_EFFECT = 0.2


def cube_reason(case: CubeCase) -> str:
    if stake_of(case.hint.position).doubles_freely and case.cube.double and not case.is_answer:
        return "it risks nothing: losing this game loses the match anyway"
    if reason := _for_the_score(case):
        return reason
    if case.is_answer:
        return _for_taking(case) if case.cube.take else _for_passing(case)
    if case.cube.too_good:
        return _for_playing_on(case)
    return _for_doubling(case) if case.cube.double else _for_waiting(case)


def _for_the_score(case: CubeCase) -> str:
    if not case.for_money:
        return ""
    position, cube, money = case.hint.position, case.cube, case.for_money[0]

    def margin(action: CubeAction) -> float:
        return action.double_take - action.double_pass if case.is_answer else action.doubled - action.no_double

    is_underdogs_double = cube.double and not case.is_answer and case.hint.probabilities.win < 0.5
    is_slight = abs(margin(cube) - margin(money)) < _SCORE_EFFECT and not is_underdogs_double
    if margin(cube) * margin(money) >= 0 or is_slight:
        return ""
    if case.is_answer:
        for_money = cube_answer(money)
    else:
        for_money = "double" if money.double else "play on" if money.too_good else "wait"
    facts = list(_score_facts(case, favours_doubler=margin(cube) > 0))
    here = f"at {position.away(position.decider)}-away against {position.away(1 - position.decider)}-away"
    return f"of the score. For money you would {for_money}, but {here} {joined(facts[:2])}" if facts else ""


def _score_facts(case: CubeCase, favours_doubler: bool) -> Iterator[str]:
    stake, doubler, taker = stake_of(case.hint.position), case.doubler, case.taker
    taken = stake.taken().flipped()
    win, gammon, *_ = prices_at(stake, stake.taken())
    price = gammon / win / MONEY_GAMMON_PRICE if case.hint.probabilities.win_gammon >= NOTABLE_GAMMONS else 1
    if favours_doubler:
        if price > 1.3:
            yield f"a doubled gammon gains {doubler.name} {price:.1f} times what it does for money"
        if stake.opponent_away == stake.cube == 1 and stake.away % 2 == 0:
            yield f"{taker.does('have')} a free drop, since one point saves {doubler.name} no game"
        elif not taken.can_double:
            yield f"{taker.name} could never use the cube"
    else:
        if price < 0.5:
            yield f"a doubled gammon is more than {doubler.does('need')}"
        if taken.doubles_freely:
            yield f"{taker.name} can redouble at once, at no risk"
    if abs(case.shift) >= NOTABLE_SHIFT and (case.shift > 0) == favours_doubler:
        needed = case.points.take_point
        yield f"{taker.does('need')} {needed:.0%} to take, not {needed - case.shift:.0%}"
    elif not case.is_answer and (stake.away - stake.opponent_away) * (1 if favours_doubler else -1) > 0:
        yield f"a double risks {'less for the trailer' if favours_doubler else 'more for the leader'}"


def _for_taking(case: CubeCase) -> str:
    if case.cube.beaver:
        return "with the cube on your side you gain more than you lose, so a higher stake suits you"
    chances = case.assets(case.taker)
    if case.is_race:
        return "the race is still close enough" if case.doubler_is_favourite else "you are the favourite"
    if case.lead < _CLEAR_LEAD:
        chances = [*chances, "the race is close" if case.lead > 0 else "you are not behind in the race"]
    return f"you still have ways to win: {joined(chances)}" if chances else "you still win often enough"


def _for_passing(case: CubeCase) -> str:
    chances, points = case.hint.probabilities, case.points
    for_gammons = points.dead_take_point - points.gammonless_take_point
    if chances.win_gammon >= 2 * NOTABLE_GAMMONS and 1 - chances.win >= points.take_point - for_gammons:
        return f"you lose too many gammons ({chances.win_gammon:.0%}): {_advantages(case, with_race=False)}"
    return f"you win too seldom: {_advantages(case)}"


def _for_playing_on(case: CubeCase) -> str:
    gammons, market = case.hint.probabilities.win_gammon, case.market
    if gammons < NOTABLE_GAMMONS / 2:
        return f"playing on risks little: {name_sequences(market.taken + market.lost, 'cost')} you the cash"
    later = ", and can mostly still cash next turn" if market.passed > 0.5 else ""
    return f"you win a gammon in {gammons:.0%} of games if you play on{later}"


def _for_doubling(case: CubeCase) -> str:
    market, threat = case.market, case.threat
    if not case.cube.take:
        if not case.hint.position.gammons_count and case.hint.probabilities.win_gammon >= NOTABLE_GAMMONS:
            return "the opponent must pass, and under the Jacoby rule there is no gammon to play on for"
        return f"the opponent must already pass: {_advantages(case)}"
    if market.lost and not market.taken:
        return f"this is your last chance{', and you are the favourite' if case.doubler_is_favourite else ''}"
    late = "next turn may be too late to get a take"
    if threat and count_rolls(threat.rolls) >= _MANY_ROLLS and not threat.is_quiet:
        if case.assets(case.doubler) or case.lead >= _CLEAR_LEAD:
            return f"{_advantages(case)}, and you threaten to {threat.effect.phrase()}: {late}"
        return f"you threaten to {threat.effect.phrase()}: {late}"
    return f"{_advantages(case)}: {late}"


def _for_waiting(case: CubeCase) -> str:
    wins, resources = case.hint.probabilities.win, case.assets(case.taker)
    if wins < _ABOUT_EVEN:
        return f"you are {'not' if wins < 0.5 else 'barely'} the favourite"
    if case.market.passed < _FEW_MARKET_LOSERS and wins >= 0.6:
        return "there is no hurry: after almost any exchange you can still double next turn, and be taken"
    if case.is_race:
        return "your lead in the race is too small"
    if case.lead < _SMALL_LEAD:
        resources = ["you trail in the race" if case.lead < 0 else "the race is close", *resources]
    return f"your advantage is too small: {joined(resources)}" if resources else "your advantage is too small"


def _advantages(case: CubeCase, with_race: bool = True) -> str:
    doubler, clauses = case.doubler, case.assets(case.doubler)
    if case.rolls_left:
        rolls, other_rolls = (round(each, 1) for each in case.rolls_left)
        first = f"{doubler.does('roll')} first"
        if rolls >= other_rolls:
            return f"{first}, which counts for much in so short a race"
        return joined([f"{doubler.does('need')} {rolls} rolls on average against {other_rolls}", first])
    if with_race and case.lead >= (_CLEAR_LEAD if clauses else _SMALL_LEAD):
        clauses = [f"{doubler.does('lead')} by {plural(race_lead(doubler.board), 'pip')}", *clauses[:1]]
    if case.threat and (case.is_answer or not case.cube.take) and not case.threat.is_quiet:
        clauses = [*clauses, f"{doubler.does('threaten')} to {case.threat.effect.phrase()}"]
    return joined(clauses) or f"{doubler.does('win')} {case.hint.probabilities.win:.0%} of games"
