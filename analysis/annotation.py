"""A reviewed match as SGF, with the analysis in the properties where gnubg keeps its own."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from msgspec import structs

from barpoint.engine.opinions import OWN_ENGINE
from barpoint.engine.rules.events import Event
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import Act
from barpoint.engine.verdict import Verdict
from barpoint.protocol.matchfiles.sgf_analysis import figures
from barpoint.protocol.matchfiles.sgf_writer import REMARK, Annotations, text_property, write_sgf

from .opinion_hints import joined, opinion_of
from .statistics import Statistics, Total, lost
from .wording import choice_made

# In the order of gnubg's statistics.
_MARK_ORDER = ("very bad", "bad", "doubtful", None)
_LUCK_ORDER = ("very unlucky", "unlucky", None, "lucky", "very lucky")


def analysed_sgf(match: Match, verdicts: Sequence[Verdict], source: str = "") -> str:
    """Other engines' analysis stays, behind barpoint's. `source` names the file that the match came from."""
    games = [game.copy() for game in match.games]
    by_game: list[list[Verdict]] = [[] for _ in games]
    for verdict in verdicts:
        by_game[verdict.game - 1].append(verdict)
    for game, judged in zip(games, by_game, strict=True):
        game.store_analysis(judged)
        game.events = list(map(_with_own_opinion, game.events))
    annotations = list(map(_annotations, games))
    annotations[0].root = text_property("SO", source) + annotations[0].root
    return write_sgf(replace(match, games=games), annotations)


def _annotations(game: GameRecord) -> Annotations:
    # The format has no node for a resignation.
    remarks = [
        REMARK.format(choice_made(each), each.loss) for each in game.verdicts if each.is_resignation and each.mark
    ]
    return Annotations(_statistics(game) if game.verdicts else "", " ".join(remarks))


def _with_own_opinion(event: Event) -> Event:
    if not event.action or not event.analysis or event.analysis[0].stored_by:
        return event
    by_act = {verdict.action.act: verdict for verdict in event.analysis}
    no_double, play, last = by_act.get(Act.ROLL), by_act.get(Act.PLAY), event.analysis[-1]
    plays = opinion_of(play.hint_with_played) if play and play.played else None
    own = structs.replace(
        joined(plays, opinion_of(event.analysis[0].hint)),
        luck=last.luck,
        mark=None if last is no_double else last.mark,
        no_double_mark=no_double.mark if no_double else None,
        luck_mark=last.luck_mark,
    )
    return replace(event, opinions=(own, *(each for each in event.opinions if each.engine != OWN_ENGINE)))


def _statistics(game: GameRecord) -> str:
    """Counts come in pairs, one for each seat, and are followed by each seat's totals."""
    seats = Statistics([game], 0), Statistics([game], 1)

    def section(counts: Callable[[Statistics], list[int]], totals: Callable[[Statistics], list[Total]]) -> str:
        pairs = zip(*map(counts, seats), strict=True)
        sums = (figures(*total) for seat in seats for total in totals(seat))
        return " ".join([*(f"{first} {second}" for first, second in pairs), *sums])

    plays = section(lambda s: [s.unforced, len(s.plays), *map(s.marked, _MARK_ORDER)], lambda s: [lost(s.plays)])
    cubes = section(
        lambda s: [len(s.cubes), *map(s.cube_acts, (Act.DOUBLE, Act.TAKE, Act.PASS)), *map(len, s.cube_errors)],
        lambda s: list(map(lost, s.cube_errors)),
    )
    dice = section(lambda s: list(map(s.rolls, _LUCK_ORDER)), lambda s: [s.luck])
    return f"GS[M:{plays}][C:{cubes}][D:{dice}]"
