"""The comments, analysis and rollouts in eXtreme Gammon's files."""

import math
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace
from striprtf.striprtf import rtf_to_text

from barpoint.engine.marks import GNUBG_MARKS
from barpoint.engine.opinions import Estimate, Opinion, RatedPlay
from barpoint.engine.rules.board import BAR
from barpoint.engine.rules.position import Position
from barpoint.engine.verdict import luck_mark_of
from barpoint.protocol.output.words import plural

from .xg_archive import read_members
from .xg_records import Record, records_of

XG = "eXtreme Gammon"

# In place of an error, where nothing was analysed or nothing was played.
_NO_ERROR = -1000
# In place of the right cube action.
_NOT_ANALYSED = (-100, -1000)
_MOST_PLAYS = 32
_ROLLOUT, _ROLLOUT_SIZE = 100, 2184
# Names, and the nearest of gnubg's depths. XG's 1-ply is gnubg's 0-ply.
_LEVELS = {code: (f"XG {code + 1}-ply", code) for code in range(7)} | {
    11: ("XG 2-ply", 1),
    12: ("XG 3-ply reduced", 2),
    _ROLLOUT: ("XG rollout", 4),
    998: ("XG opening book", 4),
    999: ("XG opening book", 4),
    1000: ("XG Roller", 3),
    1001: ("XG Roller+", 4),
    1002: ("XG Roller++", 5),
}
_STANDARD_ERRORS_IN_INTERVAL = 1.96


class XgNotes:
    """The archive's other members, into which the match's records point."""

    def __init__(self, content: bytes) -> None:
        self._members = read_members(content, (b"temp.xgc", b"temp.xgr"))

    @cached_property
    def _comments(self) -> list[str]:
        """A line of RTF for each, in which two control codes stand for a line break."""
        lines = self._members.get(b"temp.xgc", b"").removesuffix(b"\r\n").split(b"\r\n")
        return [line.replace(b"\1\2", b"\r\n").decode("cp1252", "replace") for line in lines]

    @cached_property
    def _rollouts(self) -> list[Record]:
        return records_of(self._members.get(b"temp.xgr", b""), _ROLLOUT_SIZE)

    def comment(self, *numbers: int) -> str:
        found = [self._comments[at] for at in numbers if 0 <= at < len(self._comments)]
        text = "\n".join(rtf_to_text(rtf, errors="replace").strip("\0 \n") for rtf in found).strip()
        # RTF spells an emoji as the two halves that UTF-16 gives it.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def comment_on_position(self, numbers: Sequence[int]) -> str:
        """A position saved from a match may have only its own comments, but under the numbers that they had there."""
        count = len(self._comments)
        return self.comment(*(range(count) if count <= min(max(numbers), len(numbers)) else numbers))

    def of_turn(self, cube: Record | None, play: Record | None, position: Position) -> tuple[Opinion, ...]:
        """XG's opinion on not doubling, and on the play."""
        opinion = Opinion(XG)
        if cube and (estimates := self._cube(cube)):
            opinion = replace(opinion, cube=estimates, no_double_mark=_mark(cube, 200))
        if play and position.dice:
            [luck] = play.values("d", 2320)
            opinion = replace(opinion, plays=self._plays(play), mark=_mark(play, 2312))
            if opinion.plays and _NO_ERROR < luck < math.inf:
                opinion = replace(opinion, luck=round(luck, 5), luck_mark=luck_mark_of(luck))
        return (opinion,) if opinion.plays or opinion.cube else ()

    def of_cube_action(self, record: Record, position: Position) -> tuple[Opinion, ...]:
        """XG's opinion on a double, or on the answer to it."""
        cube = self._cube(record)
        return (Opinion(XG, cube=cube, mark=_mark(record, 216 if position.doubled else 200)),) if cube else ()

    def _plays(self, record: Record) -> tuple[RatedPlay, ...]:
        plays = []
        for rank in range(min(record.integer(188), _MOST_PLAYS)):
            [level], steps = record.values("h", 1280 + 4 * rank), record.steps("8b", 1024 + 8 * rank)
            estimate = self._estimate(record.values("7f", 1408 + 28 * rank), level, record.integer(2344 + 4 * rank))
            if estimate and all(max(step) <= BAR for step in steps):
                plays.append(RatedPlay(steps, estimate))
        return tuple(plays)

    def _cube(self, record: Record) -> tuple[Estimate, Estimate] | None:
        level, rollout = record.integer(92), record.integer(224)
        if record.values("h", 120)[0] in _NOT_ANALYSED and not 0 <= rollout < len(self._rollouts):
            return None
        chances, (no_double, take) = record.values("6f", 124), record.values("2f", 152)
        # Only a deep look has chances of its own for double/take.
        take_chances = record.values("6f", 168) if any(record.values("6f", 168)) else chances
        first = self._estimate((*chances, no_double), level, rollout)
        second = self._estimate((*take_chances, take), level, rollout, is_take=True)
        return (first, second) if first and second else None

    def _estimate(self, figures: Sequence[float], level: int, rollout: int, is_take: bool = False) -> Estimate | None:
        """A decision that has the level of a rollout has its results as well."""
        rolled = self._rollouts[rollout] if 0 <= rollout < len(self._rollouts) else None
        if rolled and level != _ROLLOUT:
            figures, level = rolled.values("7f", 2056 if is_take else 2028), _ROLLOUT
        if not any(figures) or not all(map(math.isfinite, figures)):
            return None
        lose_backgammon, lose_gammon, _, win, gammon, backgammon, equity = (round(each, 6) for each in figures)
        chances = win, gammon, backgammon, lose_gammon, lose_backgammon
        estimate = Estimate(equity, chances, *_level(level))
        return _with_rollout(estimate, rolled, is_take) if rolled else estimate


def _with_rollout(estimate: Estimate, rollout: Record, is_take: bool) -> Estimate:
    [is_truncated], (is_variance_reduced, is_cubeless) = rollout.values("?", 0), rollout.values("2?", 40)
    first_plays, plays, first_moves = rollout.values("3i", 28)
    first_cubes, cubes = rollout.values("2i", 44)
    truncate, seed = max(rollout.integer(4), 0) * is_truncated, rollout.integer(64)
    settings = [_levels_in_words(plays, cubes)]
    if first_moves > 0 and (first_plays, first_cubes) != (plays, cubes):
        settings.append(f"first {plural(first_moves, 'move')} with {_levels_in_words(first_plays, first_cubes)}")
    settings += [f"truncated at {truncate}"] if truncate else []
    [interval] = rollout.values("f", 2024 if is_take else 2020)
    # Double/take has a count of its own where it was rolled out apart.
    trials = (is_take and rollout.integer(2140)) or rollout.integer(84)
    return replace(
        estimate,
        plies=_level(plays)[1],
        cubeful=not is_cubeless,
        trials=max(trials, 0),
        standard_error=round(interval / _STANDARD_ERRORS_IN_INTERVAL, 6) if math.isfinite(interval) else None,
        settings=", ".join([*settings, f"seed {seed}"]),
        truncate=truncate,
        seed=abs(seed),
        variance_reduction=is_variance_reduced,
    )


def _level(code: int) -> tuple[str, int]:
    return _LEVELS.get(code, (f"XG level {code}", 0))


def _levels_in_words(plays: int, cubes: int) -> str:
    return f"{_level(plays)[0]} plays, {_level(cubes)[0]} cube"


def _mark(record: Record, offset: int) -> str | None:
    [error] = record.values("d", offset)
    return None if error == _NO_ERROR else GNUBG_MARKS.of(abs(error))
