"""The fields of a hint as JSON. The writers are type-checked against these, and OpenAPI describes them."""

from typing import Any, Literal, NotRequired, TypedDict


class ProbabilityFields(TypedDict):
    """Cubeless and cumulative, for the side on roll."""

    win: float
    win_gammon: float
    win_backgammon: float
    lose_gammon: float
    lose_backgammon: float


class MatchChanceField(TypedDict):
    mwc: NotRequired[float]


class PlayIds(TypedDict):
    position: str
    id: str


class PlayReply(PlayIds, MatchChanceField):
    """`id` is the full GNUBG ID of what follows, and `mwc` the chance to win the match."""

    move: str
    plies: int
    equity: float
    probabilities: ProbabilityFields
    loss: NotRequired[float]


class HopReply(TypedDict):
    """One die's move. 25 is the bar, and 0 is off."""

    source: int
    target: int
    hits: bool


class LegalPlayReply(PlayIds):
    """`board` is seen by the opponent, who is then on roll. `points` is 0 unless the play ends the game."""

    move: str
    hops: list[HopReply]
    board: list[int]
    points: int


class CubeReply(TypedDict):
    """The standard errors are a rollout's."""

    no_double: float
    double_take: float
    double_pass: float
    double: bool
    take: bool
    beaver: bool
    too_good: bool
    action: str
    no_double_mwc: NotRequired[float]
    double_take_mwc: NotRequired[float]
    double_pass_mwc: NotRequired[float]
    no_double_standard_error: NotRequired[float]
    double_take_standard_error: NotRequired[float]


class ResignationReply(TypedDict):
    """A resignation's equities are for the player who is offered it."""

    size: int
    accepted: float
    rejected: float
    accept: bool
    action: str


class ExplainedRollReply(TypedDict):
    """`plays` has the roll's play after each of the two choices, or null where the game is over."""

    dice: str
    difference: float
    plays: list[str | None]
    market_losers: NotRequired[list[str]]


class ExplanationReply(TypedDict):
    """Figures are for the player who decides. Lists of two are for `play` and then for `against`."""

    play: str | None
    against: str | None
    loss: float
    text: str
    rolls: list[ExplainedRollReply]
    parts: NotRequired[dict[str, float]]
    boards: NotRequired[list[dict[str, Any]]]
    doubled: NotRequired[list[str | None]]
    take_point: NotRequired[float]
    dead_take_point: NotRequired[float]
    gammonless_take_point: NotRequired[float]
    window: NotRequired[list[float]]


class Echo(TypedDict):
    request: NotRequired[Any]


class HintReply(Echo, MatchChanceField):
    """Equities are for the side on roll, per unit of the cube."""

    id: str
    decision: Literal["play", "double", "take", "roll", "resign"]
    plies: int
    effort: str
    cubeful: bool
    equity: float
    probabilities: ProbabilityFields
    confidence: NotRequired[float]
    plays: NotRequired[list[PlayReply]]
    cube: NotRequired[CubeReply]
    resignation: NotRequired[ResignationReply]
    explanation: NotRequired[ExplanationReply]
    legal: NotRequired[list[LegalPlayReply]]
    show: NotRequired[dict[str, Any]]


class ScoresReply(Echo):
    scores: list[HintReply]


class ErrorReply(Echo):
    error: str
