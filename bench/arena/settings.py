"""All that describes a run of automated matches, in values that can be stored."""

import hashlib
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import msgspec

from barpoint.bench.players.functions import source_of
from barpoint.bench.players.seats import Seating, Spec, read_spec
from barpoint.data import FARTHEST_AWAY, WEIGHTS
from barpoint.engine.effort import EFFORTS, Effort, at_plies, at_skill, effort_named
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.pasted import read_position

from .sprt import MATCH_OUTLIER, MONEY_OUTLIER, Sprt


class MatchSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    games: Annotated[int, msgspec.Meta(ge=1, le=10**6)]
    seed: Annotated[int, msgspec.Meta(ge=0)]
    cube: bool
    length: Annotated[int, msgspec.Meta(ge=0, le=FARTHEST_AWAY)]
    player: str
    other_players: tuple[str, ...] = ()  # to be compared with it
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

    @property
    def players(self) -> tuple[str, ...]:
        return self.player, *self.other_players

    def starting_positions(self) -> list[Position]:
        return [read_position(start) for start in self.starts]

    def player_specs(self) -> list[Spec]:
        return [read_spec(player, self.level, Path(self.weights or WEIGHTS)) for player in self.players]

    def opponent_specs(self) -> list[Spec]:
        return [read_spec(opponent, self.level) for opponent in self.opponents]

    def specs(self) -> list[Spec]:
        return self.player_specs() + self.opponent_specs()

    def players_effort(self) -> Effort | None:
        return _effort(self.effort)

    def effort_of_opponent(self, opponent: Spec) -> Effort | None:
        """Opposing weights look as hard as the players unless told otherwise."""
        return _effort(self.opponent_effort or (self.effort if opponent.is_barpoint else None))

    def seating(self, stack: ExitStack, threads: int) -> Seating:
        return Seating(stack, self.cube, threads, self.timeout, self.games)

    def new_sprt(self) -> Sprt:
        return Sprt(self.margin, MATCH_OUTLIER if self.length else MONEY_OUTLIER)

    def weights_files(self) -> list[Path]:
        """With the modules of Python players."""
        files = [
            Path(spec.target) if spec.kind == "weights" else source_of(spec.target)
            for spec in self.specs()
            if spec.is_barpoint
        ]
        return [file for file in files if file.is_file()]

    def weights_digest(self) -> str:
        return hashlib.sha256(b"".join(path.read_bytes() for path in self.weights_files())).hexdigest()


def _effort(name: str | None) -> Effort | None:
    if name and name.startswith("skill "):
        try:
            return at_skill(float(name.removeprefix("skill ")))
        except ValueError as error:
            raise InputError(f"there is no effort {name!r}") from error
    return effort_named(name) if name else None


def check_players(settings: MatchSettings) -> None:
    """An option that could have no effect is more likely a misunderstanding."""
    players, opponents = settings.player_specs(), settings.opponent_specs()
    if settings.weights and players != [Spec("weights", str(Path(settings.weights)))]:
        raise InputError("give either --weights or --player")
    if settings.opponent_effort and not any(_obeys(spec, settings.opponent_effort) for spec in opponents):
        raise InputError(
            "--opponent-plies is for weights or a UBGI engine, and an effort or a skill for weights; "
            "gnubg's depth comes from --level"
        )
    inherited = not settings.opponent_effort and any(spec.is_barpoint for spec in opponents)
    if settings.effort and not (any(_obeys(spec, settings.effort) for spec in players) or inherited):
        raise InputError(f"neither side can be set to {settings.effort}; gnubg's depth comes from --level")


def _obeys(spec: Spec, effort: str) -> bool:
    is_depth = effort in EFFORTS and EFFORTS[effort] == at_plies(EFFORTS[effort].plies)
    return spec.is_barpoint or (spec.kind == "ubgi" and is_depth)
