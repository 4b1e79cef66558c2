"""A reviewed match as SGF, with the analysis in the properties where gnubg keeps its own."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from barpoint.engine.equities import cubeless_equity, match_chance
from barpoint.engine.hints import Hint
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import Act
from barpoint.engine.verdict import Verdict
from barpoint.protocol.matchfiles.sgf_writer import REMARK, Annotations, play_letters, text_property, write_sgf

from .statistics import Statistics, Total, lost
from .wording import choice_made

# The marks of a play or a cube action, and of not doubling before a play.
_MARKS = {"doubtful": "DO[]", "bad": "BM[1]", "very bad": "BM[2]"}
_NO_DOUBLE_MARKS = {"doubtful": "DC[]", "bad": "BC[1]", "very bad": "BC[2]"}
# In the order of gnubg's statistics.
_MARK_ORDER = ("very bad", "bad", "doubtful", None)
_LUCK_ORDER = ("very unlucky", "unlucky", None, "lucky", "very lucky")


def analysed_sgf(match: Match, verdicts: Sequence[Verdict], source: str = "") -> str:
    """`source` names the file that the match came from."""
    by_game: list[list[Verdict]] = [[] for _ in match.games]
    for verdict in verdicts:
        by_game[verdict.game - 1].append(verdict)
    annotations = []
    for game, judged in zip(match.games, by_game, strict=True):
        analysed = replace(game, events=game.events.copy())
        analysed.store_analysis(judged)
        annotations.append(_annotations(analysed))
    annotations[0].root = text_property("SO", source) + annotations[0].root
    return write_sgf(match, annotations)


def _annotations(game: GameRecord) -> Annotations:
    properties = ["".join(map(_properties, event.analysis)) for event in game.events if event.action]
    # The format has no node for a resignation.
    remarks = [
        REMARK.format(choice_made(each), each.loss) for each in game.verdicts if each.is_resignation and each.mark
    ]
    return Annotations(_statistics(game) if properties else "", dict(enumerate(properties)), " ".join(remarks))


def _properties(verdict: Verdict) -> str:
    analysis = _play_analysis(verdict) if verdict.action.act == Act.PLAY else _cube_analysis(verdict.hint)
    marks = _NO_DOUBLE_MARKS if verdict.action.act == Act.ROLL else _MARKS
    return analysis + marks.get(verdict.mark or "", "")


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
        f"{play.plies}{'C' if hint.cubeful else ''} 0 1 0.000000 1]"
        for play in plays
    )
    return f"A[{plays.index(played)}]{listed}{luck}"


def _cube_analysis(hint: Hint) -> str:
    """No double and double/take. Each has the chances, the cubeless equity, and the equity or match winning chance."""
    assert hint.cube
    position, chances = hint.position, hint.probabilities
    cubeless = cubeless_equity(position, chances, with_jacoby_rule=True)
    outputs = [
        _numbers(*chances, cubeless, match_chance(position, equity) if position.match_length else equity)
        for equity in (hint.cube.no_double, hint.cube.double_take)
    ]
    return f"DA[E ver 3 {hint.plies}C 1 0.000000 1 {' '.join(outputs)}]"


def _statistics(game: GameRecord) -> str:
    """Counts come in pairs, one for each seat, and are followed by each seat's totals."""
    seats = Statistics([game], 0), Statistics([game], 1)

    def section(counts: Callable[[Statistics], list[int]], totals: Callable[[Statistics], list[Total]]) -> str:
        pairs = zip(*map(counts, seats), strict=True)
        sums = (_numbers(*total) for seat in seats for total in totals(seat))
        return " ".join([*(f"{first} {second}" for first, second in pairs), *sums])

    plays = section(lambda s: [s.unforced, len(s.plays), *map(s.marked, _MARK_ORDER)], lambda s: [lost(s.plays)])
    cubes = section(
        lambda s: [len(s.cubes), *map(s.cube_acts, (Act.DOUBLE, Act.TAKE, Act.PASS)), *map(len, s.cube_errors)],
        lambda s: list(map(lost, s.cube_errors)),
    )
    dice = section(lambda s: list(map(s.rolls, _LUCK_ORDER)), lambda s: [s.luck])
    return f"GS[M:{plays}][C:{cubes}][D:{dice}]"
