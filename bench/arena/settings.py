"""All that describes a run of automated matches, in values that can be stored."""

import hashlib
from pathlib import Path
from typing import Annotated

import msgspec

from barpoint.bench.players.seats import Spec, read_spec
from barpoint.data import WEIGHTS
from barpoint.engine.cube.match_equity import FARTHEST_AWAY
from barpoint.engine.effort import Effort, at_skill, effort_named
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.pasted import read_position


class MatchSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    games: Annotated[int, msgspec.Meta(ge=1, le=10**6)]
    seed: Annotated[int, msgspec.Meta(ge=0)]
    cube: bool
    length: Annotated[int, msgspec.Meta(ge=0, le=FARTHEST_AWAY)]
    player: str
    opponents: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    weights: str | None  # the player's, in place of the shipped ones
    level: str
    effort: str | None  # names
    opponent_effort: str | None
    luck: bool
    sprt: bool
    margin: Annotated[float, msgspec.Meta(gt=0)]
    timeout: Annotated[float, msgspec.Meta(gt=0, le=10**6)]
    starts: tuple[str, ...] = ()  # gnubg's full IDs

    def starting_positions(self) -> list[Position]:
        return [read_position(start) for start in self.starts]

    def specs(self) -> list[Spec]:
        """The player's, then the opponents'."""
        player = read_spec(self.player, self.level, Path(self.weights or WEIGHTS))
        return [player, *(read_spec(opponent, self.level) for opponent in self.opponents)]

    def efforts(self, opponent: Spec) -> tuple[Effort | None, Effort | None]:
        """The player's and the opponent's. Opposing weights look as hard as the player unless told otherwise."""
        inherited = self.effort if opponent.kind == "weights" else None
        return _effort(self.effort), _effort(self.opponent_effort or inherited)

    def weights_files(self) -> list[Path]:
        return [Path(spec.target) for spec in self.specs() if spec.kind == "weights"]

    def weights_digest(self) -> str:
        return hashlib.sha256(b"".join(path.read_bytes() for path in self.weights_files())).hexdigest()


def _effort(name: str | None) -> Effort | None:
    if name and name.startswith("skill "):
        try:
            return at_skill(float(name.removeprefix("skill ")))
        except ValueError as error:
            raise InputError(f"there is no effort {name!r}") from error
    return effort_named(name) if name else None
