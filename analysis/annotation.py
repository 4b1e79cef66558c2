"""A reviewed match as SGF, with the analysis in the properties where gnubg keeps its own."""

from collections import Counter
from collections.abc import Sequence

from barpoint.engine.cube.stakes import equity_of, match_winning_chance, payoffs, stake_of
from barpoint.engine.hints import Hint
from barpoint.engine.rules.game import Act, Game, Match
from barpoint.engine.rules.position import Position
from barpoint.protocol.matchfiles.sgf_writer import Annotations, play_letters, text_property, write_sgf

from .review import Verdict
from .wording import choice_made

# The marks of a play or a cube action, and of not doubling before a play.
_MARKS = {"doubtful": "DO[]", "bad": "BM[1]", "very bad": "BM[2]"}
_NO_DOUBLE_MARKS = {"doubtful": "DC[]", "bad": "BC[1]", "very bad": "BC[2]"}
# In the order of gnubg's statistics.
_MARK_ORDER = ("very bad", "bad", "doubtful", None)
_LUCK_ORDER = ("very unlucky", "unlucky", None, "lucky", "very lucky")
CUBE_ERRORS = ("missed take", "missed pass", "early double", "too good", Act.TAKE, Act.PASS)


def analysed_sgf(match: Match, verdicts: Sequence[Verdict], source: str = "") -> str:
    """`source` names the file that the match came from."""
    by_game: list[list[Verdict]] = [[] for _ in match.games]
    for verdict in verdicts:
        by_game[verdict.game - 1].append(verdict)
    annotations = [_annotations(game, judged) for game, judged in zip(match.games, by_game, strict=True)]
    annotations[0].root = text_property("SO", source) + annotations[0].root
    return write_sgf(match, annotations)


def _annotations(game: Game, verdicts: list[Verdict]) -> Annotations:
    """The verdicts follow the game's actions, with those on not doubling in between."""
    properties: list[str] = []
    before_roll = ""
    for verdict in verdicts:
        if verdict.action.act == Act.ROLL:
            before_roll = _cube_analysis(verdict.hint) + _NO_DOUBLE_MARKS.get(verdict.mark or "", "")
        elif not verdict.is_resignation:
            analysis = _play_analysis(verdict) if verdict.action.act == Act.PLAY else _cube_analysis(verdict.hint)
            properties.append(before_roll + analysis + _MARKS.get(verdict.mark or "", ""))
            before_roll = ""
    # The format has no node for a resignation.
    remarks = [
        f"To {choice_made(verdict)} here loses {verdict.loss:.3f}."
        for verdict in verdicts
        if verdict.is_resignation and verdict.mark
    ]
    if properties:
        properties[-1] += text_property("C", " ".join(remarks))
    played = [verdict for verdict in verdicts if not verdict.is_resignation]
    return Annotations(_statistics(played) if game.actions else "", dict(enumerate(properties)))


def _numbers(*numbers: float) -> str:
    return " ".join(f"{number:.6f}" for number in numbers)


def _play_analysis(verdict: Verdict) -> str:
    hint, played, seat = verdict.hint, verdict.played, verdict.seat
    luck = f"LU[{verdict.luck or 0:.5f}]"
    if mark := verdict.luck_mark:
        luck += f"G{'WB'[seat ^ ('unlucky' in mark)]}[{1 + ('very' in mark)}]"
    if played is None:
        return luck
    plays = list(dict.fromkeys([*hint.plays, played]))
    listed = "".join(
        f"[{play_letters(play.path, seat)} E ver 3 {_numbers(*play.probabilities, play.equity)} "
        f"{play.plies}{'C' * hint.cubeful} 0 1 0.000000 1]"
        for play in plays
    )
    return f"A[{plays.index(played)}]{listed}{luck}"


def _cube_analysis(hint: Hint) -> str:
    """No double and double/take. Each has the chances, the cubeless equity, and the equity or match winning chance."""
    assert hint.cube
    stake, chances = stake_of(hint.position), hint.probabilities
    outputs = [
        _numbers(*chances, _cubeless_equity(hint), match_winning_chance(stake, equity) if stake.away else equity)
        for equity in (hint.cube.no_double, hint.cube.double_take)
    ]
    return f"DA[E ver 3 {hint.plies}C 1 0.000000 1 {' '.join(outputs)}]"


def _cubeless_equity(hint: Hint) -> float:
    win, gammon, backgammon, lose_gammon, lose_backgammon = hint.probabilities
    chances = [win - gammon, gammon - backgammon, backgammon]
    chances += [1 - win - lose_gammon, lose_gammon - lose_backgammon, lose_backgammon]
    stake = stake_of(hint.position)
    return equity_of(stake, sum(chance * payoff for chance, payoff in zip(chances, payoffs(stake), strict=True)))


def _statistics(verdicts: list[Verdict]) -> str:
    """Counts come in pairs, one for each seat, and are followed by each seat's totals."""
    plays = [verdict for verdict in verdicts if verdict.action.act == Act.PLAY]
    cubes = [verdict for verdict in verdicts if verdict.hint.cube]
    cube_errors = [[each for each in cubes if cube_error(each) == kind] for kind in CUBE_ERRORS]

    def counts(*groups: list[Verdict]) -> str:
        return " ".join(str(Counter(each.seat for each in group)[seat]) for group in groups for seat in (0, 1))

    def totals(figure: str, *groups: list[Verdict]) -> str:
        own = [[each for each in group if each.seat == seat] for seat in (0, 1) for group in groups]
        return " ".join(_total([(getattr(v, figure) or 0, v.action.position) for v in group]) for group in own)

    unforced = [verdict for verdict in plays if verdict.counts_for_error_rate]
    by_mark = [[verdict for verdict in plays if verdict.mark == mark] for mark in _MARK_ORDER]
    by_luck = [[verdict for verdict in plays if verdict.luck_mark == mark] for mark in _LUCK_ORDER]
    by_act = [[verdict for verdict in cubes if verdict.action.act == act] for act in (Act.DOUBLE, Act.TAKE, Act.PASS)]
    return (
        f"GS[M:{counts(unforced, plays, *by_mark)} {totals('loss', plays)}]"
        f"[C:{counts(cubes, *by_act, *cube_errors)} {totals('loss', *cube_errors)}]"
        f"[D:{counts(*by_luck)} {totals('luck', plays)}]"
    )


def _total(equities: list[tuple[float, Position]]) -> str:
    return _numbers(sum(equity for equity, _ in equities), sum(cost_of(*each) for each in equities))


def cost_of(equity: float, position: Position) -> float:
    """What an error or a stroke of luck is worth: points for money, or match winning chances."""
    stake = stake_of(position)
    return match_winning_chance(stake, equity) - match_winning_chance(stake, 0) if stake.away else equity * stake.cube


def cube_error(verdict: Verdict) -> str | None:
    cube = verdict.hint.cube
    if not cube or not verdict.loss:
        return None
    if verdict.action.act == Act.ROLL:
        return "missed take" if cube.take else "missed pass"
    if verdict.action.act == Act.DOUBLE:
        return "too good" if cube.too_good else "early double"
    return Act.PASS if verdict.action.act == Act.PASS else Act.TAKE
