"""A request: one JSON object that carries a position and all the settings for its answer."""

import json
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta

from barpoint.data import FARTHEST_AWAY
from barpoint.engine.effort import BEST_SKILL, EFFORTS, MAX_PLIES, WORST_SKILL, Effort, at_plies
from barpoint.engine.errors import InputError
from barpoint.engine.queries import Listing, Query
from barpoint.engine.rules.board import CHECKERS, COLUMNS, with_trays
from barpoint.engine.rules.dice import ROLL_COUNT
from barpoint.engine.rules.position import LARGEST_CUBE, LONGEST_MATCH, Position, check_score_is_in_table
from barpoint.engine.tables import USUAL_FARTHEST, at_every_score
from barpoint.protocol.efforts import DEFAULT_EFFORT, EXPLANATION_SECONDS, check_can_be_explained, effort_from
from barpoint.protocol.ids.overrides import Overrides, read_pair
from barpoint.protocol.ids.pasted import read_dice, read_position
from barpoint.protocol.notation import results_of
from barpoint.protocol.rollout_settings import (
    MOST_CANDIDATES,
    USUAL_CANDIDATES,
    RolloutSettings,
    check_can_be_rolled_out,
)

MOST_NAMED_PLAYS = 20

_LONGEST_ECHO = 4096
_STUDY_SECONDS, _LEGAL_SECONDS = 0.03, 0.001
_Plies = Annotated[int, Meta(ge=0, le=MAX_PLIES)]
_Pair = str | tuple[int, int]
_Move = Annotated[str, Meta(max_length=100)]
_Text = Annotated[str, Meta(description="A Position ID, a GNUBG ID, an XGID, an OGID, a FIBS board or Snowie's text.")]
_Board = Annotated[
    list[Annotated[int, Meta(ge=-CHECKERS, le=CHECKERS)]],
    Meta(description="The opponent's bar, points 1 to 24 and the bar. The side on roll is positive."),
]
# A request that gives one of a group overrules all that the command line says of that group.
_GROUPS = (
    ("dice", "no_dice"),
    ("cube", "owner"),
    ("length", "score", "away", "crawford"),
    ("jacoby",),
    ("beavers",),
    ("after",),
)


class Request(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A position, and any of the options of `barpoint hint`. Pairs, and `me`, are from the side on roll."""

    position: _Text | _Board
    request: Annotated[Any, Meta(description="Any JSON value. The reply echoes it.")] = None
    dice: Annotated[_Pair | int | None, Meta(description='As "42" or [4, 2].')] = None
    after: Annotated[str | None, Meta(description='Plays to make first, as "21: 13/11 6/5, 64: 24/14".')] = None
    plies: _Plies | None = None
    effort: Annotated[str | None, Meta(description=f"In place of plies: {', '.join(EFFORTS)}.")] = None
    skill: Annotated[float, Meta(ge=BEST_SKILL, le=WORST_SKILL, description="Err as a person of this PR.")] | None = (
        None
    )
    top: Annotated[int, Meta(ge=0, le=10**6, description="Plays to list and compare; 0 lists them all.")] | None = None
    play: Annotated[
        _Move | Annotated[list[_Move], Meta(max_length=MOST_NAMED_PLAYS)] | None, Meta(description="Plays to rate.")
    ] = None
    explain: Annotated[bool | None, Meta(description="Say why the best choice is better than the next.")] = None
    legal: Annotated[bool | None, Meta(description="Add every legal play, with its hops and its board.")] = None
    show: Annotated[bool | None, Meta(description="Add the figures of `barpoint show`.")] = None
    cubeless: bool | None = None
    scores: (
        Annotated[int, Meta(ge=2, le=FARTHEST_AWAY, description="Answer at every score up to this many away.")]
        | bool
        | None
    ) = None
    rollout: RolloutSettings | bool | None = None
    cube: Annotated[int, Meta(ge=1, le=LARGEST_CUBE)] | None = None
    owner: Literal["centre", "me", "opponent"] | None = None
    length: Annotated[int, Meta(ge=0, le=LONGEST_MATCH, description="0 is money play.")] | None = None
    score: Annotated[_Pair | None, Meta(description='As "2-4" or [2, 4].')] = None
    away: Annotated[_Pair | None, Meta(description="The points that each side needs.")] = None
    crawford: Annotated[bool | None, Meta(description="Needed with a player 1-away; false is post-Crawford.")] = None
    jacoby: bool | None = None
    beavers: bool | None = None
    no_dice: Annotated[bool | None, Meta(description="Drop the ID's dice, to ask about the cube.")] = None


@dataclass(frozen=True)
class Defaults:
    """The settings for what a request leaves out."""

    overrides: Overrides = Overrides()  # noqa: RUF009 (immutable)
    effort: Effort = DEFAULT_EFFORT
    top: int | None = None
    cubeless: bool = False
    explain: bool = False


@dataclass(frozen=True)
class Asked:
    """A request that has been found to make sense."""

    echo: dict[str, Any]  # the fields with which its reply begins
    query: Query  # of several positions for `scores`
    rollout: RolloutSettings | None = None  # the query's `top` is then the number of candidates
    explain: bool = False
    legal: bool = False
    show: Effort | None = None  # for its table of rolls

    @property
    def seconds(self) -> float:
        """The CPU time that it takes, roughly."""
        if not self.rollout:
            extras = _STUDY_SECONDS + ROLL_COUNT * self.show.cost if self.show else 0
            extras += EXPLANATION_SECONDS if self.explain else 0
            return self.query.seconds + extras + (_LEGAL_SECONDS if self.legal else 0)
        candidates = (len(self.query.named) or self.query.listing.top) if self.query.positions[0].dice else 2
        return candidates * self.rollout.seconds_a_candidate


@dataclass(frozen=True)
class Refused:
    echo: dict[str, Any]
    reason: str

    def reply(self) -> dict[str, Any]:
        return self.echo | {"error": self.reason}


def read_json(text: str | bytes) -> Any:
    try:
        # Bytes may be in any of JSON's encodings, with or without a byte-order mark.
        return msgspec.json.decode(text.decode(json.detect_encoding(text)) if isinstance(text, bytes) else text)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(str(error)) from error
    except RecursionError:
        raise InputError("JSON is nested too deeply") from None


def read_request_line(line: str, defaults: Defaults) -> Asked | Refused:
    try:
        return read_request(read_json(line), defaults)
    except InputError as error:
        return Refused({}, str(error))


def read_request(value: Any, defaults: Defaults) -> Asked | Refused:
    """`value` is JSON, already decoded."""
    if isinstance(value, int):
        return Refused({}, 'a request is an object; a board goes in it as {"position": [...]}')
    echo = {"request": value["request"]} if isinstance(value, dict) and "request" in value else {}
    if not _is_echoable(echo):
        return Refused({}, f"`request` is longer than {_LONGEST_ECHO:,} characters, or nested too deeply")
    try:
        return _asked(msgspec.convert(value, Request, strict=False), defaults, echo)
    except (msgspec.ValidationError, InputError) as error:
        return Refused(echo, str(error)[:500])


def _is_echoable(echo: dict[str, Any]) -> bool:
    try:
        text = json.dumps(echo, ensure_ascii=False)
    except RecursionError:
        return False
    return len(text) <= _LONGEST_ECHO and (
        isinstance(echo.get("request"), str) or text.count("[") + text.count("{") < 100
    )


def _asked(request: Request, defaults: Defaults, echo: dict[str, Any]) -> Asked:
    overrides = _overrides(request, defaults.overrides)
    position = _position(request.position, overrides.for_every_score() if request.scores else overrides)
    cubeless = defaults.cubeless if request.cubeless is None else request.cubeless
    effort = effort_from(request.plies, request.effort, request.skill) or defaults.effort
    listing = Listing.of(effort, defaults.top if request.top is None else request.top, cubeless)
    named = results_of(position, [request.play] if isinstance(request.play, str) else request.play or [])
    if request.explain:
        check_can_be_explained(effort, is_single_search=not (request.scores or request.rollout))
    if (request.legal or request.show) and (request.scores or request.rollout):
        raise InputError("`legal` and `show` go with a single hint, and not with `scores` or `rollout`")
    if request.scores:
        if cubeless or request.rollout:
            raise InputError("`scores` needs the cube, and cannot be rolled out")
        farthest = USUAL_FARTHEST if request.scores is True else request.scores
        return Asked(echo, Query(list(at_every_score(position, farthest, bool(overrides.crawford))), listing, named))
    check_score_is_in_table(position)
    if not request.rollout:
        explain = defaults.explain and effort.skill is None if request.explain is None else request.explain
        show = (effort_from(request.plies, request.effort) or at_plies(0)) if request.show else None
        legal = bool(request.legal and position.dice)
        return Asked(echo, Query([position], listing, named), explain=explain, legal=legal, show=show)
    candidates = Listing(DEFAULT_EFFORT, _candidates(request), cubeless)
    return Asked(echo, Query([position], candidates, named), _rollout(request, position))


def _position(given: str | list[int], overrides: Overrides) -> Position:
    if isinstance(given, str):
        return read_position(given, overrides)
    if len(given) != COLUMNS:
        raise InputError(f"a board has {COLUMNS} numbers: the opponent's bar, 24 points and the bar; not {len(given)}")
    return overrides.apply(Position(with_trays(np.array([given])).tobytes()).check())


def _overrides(request: Request, inherited: Overrides) -> Overrides:
    given = {field.name: getattr(request, field.name) for field in fields(Overrides)}
    if request.dice is not None:
        given["dice"] = read_dice(
            "{} {}".format(*request.dice) if isinstance(request.dice, tuple) else str(request.dice)
        )
        if request.no_dice:
            raise InputError("give either `dice` or `no_dice`")
    given |= {name: read_pair(given[name]) for name in ("score", "away") if isinstance(given[name], str)}
    changed = [name for group in _GROUPS if any(given[name] is not None for name in group) for name in group]
    changes: dict[str, Any] = {name: bool(given[name]) if name == "no_dice" else given[name] for name in changed}
    if request.length is None and request.away is None and (request.score or request.crawford is not None):
        # These two say where a match stands, and need the command line to say what match it is.
        changes = {name: value for name, value in changes.items() if value is not None or name not in _GROUPS[2]}
        changes |= {"away": None} if request.score else {}
    return replace(inherited, **changes) if changes else inherited


def _candidates(request: Request) -> int:
    if request.top is not None and not 1 <= request.top <= MOST_CANDIDATES:
        raise InputError(f"a rollout takes a `top` from 1 to {MOST_CANDIDATES}")
    return request.top or USUAL_CANDIDATES


def _rollout(request: Request, position: Position) -> RolloutSettings:
    """As on the command line, `plies` is then the depth of the trials."""
    check_can_be_rolled_out(position)
    if request.effort is not None or request.skill is not None:
        raise InputError("a rollout takes `plies`, not an effort or a skill")
    settings = request.rollout if isinstance(request.rollout, RolloutSettings) else RolloutSettings()
    if request.plies is None:
        return settings
    if settings.plies not in (0, request.plies):
        raise InputError("`plies` and the rollout's `plies` contradict each other")
    return msgspec.structs.replace(settings, plies=request.plies)
