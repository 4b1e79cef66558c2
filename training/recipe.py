"""The settings of a training run, read from a TOML file."""

import sys
import tomllib
from dataclasses import MISSING, dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, ValidationError, convert

from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.features import SUMMARY_SIZES

SHIPPED_RECIPES = Path(__file__).parent / "recipes"
# Format 2 lacks blocks, `rival_turns` and `teacher_games`; format 1 also `learns`, hunting and `robust_error`.
FORMAT_VERSION = 3

# Each description ends the message for a wrong value.
_Whole = Annotated[int, Meta(ge=0, description="a whole number, 0 or more")]
_Count = Annotated[int, Meta(gt=0, description="a whole number above 0")]
_Amount = Annotated[float, Meta(ge=0, le=sys.float_info.max, description="a number, 0 or more")]
_Rate = Annotated[float, Meta(gt=0, le=sys.float_info.max, description="a number above 0")]
_Fraction = Annotated[float, Meta(ge=0, le=1, description="between 0 and 1")]
_Turns = Annotated[float, Meta(ge=1, le=sys.float_info.max, description="a number, 1 or more")]
_Switch = Annotated[bool, Meta(description="true or false")]
_LayerSize = Annotated[int, Meta(ge=1, le=8192)]
_Layers = Annotated[tuple[_LayerSize, ...], Meta(description="a list of layer sizes from 1 to 8192")]
_Targets = Annotated[Literal["sampled", "exact", "teacher"], Meta(description="'sampled', 'exact' or 'teacher'")]
_Optimiser = Annotated[Literal["adam", "soap"], Meta(description="'adam' or 'soap'")]
_Learns = Annotated[
    Literal["contact", "race", "cube", "race_cube", "small"],
    Meta(description="'contact', 'race', 'cube', 'race_cube' or 'small'"),
]
_Inputs = Annotated[
    str, Meta(pattern=rf"^({'|'.join(SUMMARY_SIZES)})\Z", description=" or ".join(map(repr, SUMMARY_SIZES)))
]


@dataclass(frozen=True)
class Recipe:
    games: _Count  # the run ends after this many
    hidden: _Layers  # the least sizes: a stored network that is larger stays so
    targets: _Targets  # "sampled" from the roll played, "exact" over all 21, or a fixed "teacher" network's outputs
    td_lambda: _Fraction
    optimiser: _Optimiser
    learning_rate: _Rate  # falls linearly over the run ...
    final_learning_rate: _Amount  # ... to this
    batch: _Count
    buffer: _Count  # how many recent positions batches are drawn from
    reuse: _Rate  # how often a position is trained on, on average
    learns: _Learns = "contact"  # which networks; see `roles`
    inputs: _Inputs = "tactical"  # of the networks for contact
    blocks: _Layers = ()  # gated residual blocks, which follow one `hidden` layer and keep its width between them
    policy_hidden: _Layers = ()  # the pruning network; none if empty
    policy_blocks: _Layers = ()
    teacher_games: _Whole = 0  # the --teacher plays this many games, and gives their targets, before self-play begins
    least_share: _Fraction = 0.0  # plays that the policy gives a smaller chance to be best are pruned
    full_width_share: _Fraction = 1.0  # of turns on which the roll played is not pruned, and teaches the policy
    rivals: _Switch = False  # with exact targets, also learn how each turn's play compares with another
    rival_turns: _Turns = 1.0  # for how long that other play is followed, on average, with the same dice
    epsilon: _Fraction = 0.0  # the chance of a random play, among those that were evaluated
    temperature: _Amount = 0.0  # otherwise plays are drawn by softmax(equity / temperature)
    unusual_starts: _Fraction = 0.0  # the share of games that do not start from the opening position
    hunting_share: _Fraction = 0.0  # of the parallel games, which look for the positions that are valued worst
    hunting_lambda: _Fraction = 0.9  # td_lambda in those games
    bearoff_tables: _Switch = False  # end games where the tables know the answer
    equity_weight: _Amount = 1.0  # of the squared equity error in the loss, beside the cross-entropy
    rivalry_weight: _Amount = 100.0  # of the part of that error which differs between the plays of a turn
    robust_error: _Amount = 0.0  # positions with equity errors beyond this pull no harder; no limit if 0
    weight_decay: _Amount = 0.0
    averaging: _Fraction = 0.0  # decay per step of the running mean of weights that plays and is saved
    tables: _Count = 256  # parallel games: how many a worker plays in lockstep
    turns_per_task: _Count = 24
    snapshot_games: _Whole = 0  # keep a copy of the weights this often; never if 0
    format_version: _Whole = FORMAT_VERSION

    def __post_init__(self) -> None:
        for field in fields(self):
            try:
                convert(value := getattr(self, field.name), field.type)
            except ValidationError as error:
                expected = get_args(field.type)[1].description
                raise InputError(f"{field.name} must be {expected}, not {value!r}") from error
        if not 1 <= self.format_version <= FORMAT_VERSION:
            raise InputError(f"this barpoint reads recipe formats 1 to {FORMAT_VERSION}, not {self.format_version}")
        if self.rivals and self.targets != "exact":
            raise InputError('rivals = true needs targets = "exact"')
        needed_targets = "teacher" if self.learns == "small" else "exact"
        if self.learns != "contact" and self.targets != needed_targets:
            raise InputError(f'learns = "{self.learns}" needs targets = "{needed_targets}"')
        if not self.hidden:
            raise InputError("hidden must name at least one layer")
        for prefix, (hidden, blocks) in (("", self.layers_of("value")), ("policy_", self.layers_of("policy"))):
            if blocks and len(hidden) != 1:
                raise InputError(f"with {prefix}blocks, {prefix}hidden must name exactly one layer")

    def layers_of(self, role: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The sizes of that network's hidden layers, and of its blocks."""
        return (self.policy_hidden, self.policy_blocks) if role.endswith("policy") else (self.hidden, self.blocks)

    def needs_teacher(self, games_played: int) -> bool:
        """The small network has its teacher beside it, in the same weights."""
        return (self.targets == "teacher" and self.learns != "small") or games_played < self.teacher_games

    @property
    def roles(self) -> tuple[str, ...]:
        """The roles of the networks that it trains; a value network comes first."""
        if self.learns == "cube":
            return "cube", "race_cube"
        if self.learns == "race_cube":
            return ("race_cube",)
        if self.learns == "small":
            return ("small_value", "policy") if self.policy_hidden else ("small_value",)
        prefix = "race_" if self.learns == "race" else ""
        return (f"{prefix}value", f"{prefix}policy") if self.policy_hidden else (f"{prefix}value",)


def load_recipe(name: str, overrides: tuple[str, ...] = ()) -> Recipe:
    """Reads a shipped recipe by name or any recipe by path; overrides are TOML lines such as `games=1000`."""
    shipped = {path.stem: path for path in SHIPPED_RECIPES.glob("*.toml")}
    path = shipped.get(name, Path(name))
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        names = ", ".join(sorted(shipped))
        raise InputError(f"cannot read the recipe {name} ({error.strerror}); {names} are built in") from error
    except ValueError as error:
        raise InputError(f"the recipe {name} is not valid TOML: {error}") from error
    for override in overrides:
        try:
            settings |= tomllib.loads(override)
        except ValueError as error:
            raise InputError(f"{override!r} is not a TOML setting such as games=1000") from error

    defaults = {field.name: field.default for field in fields(Recipe)}
    if unknown := sorted(settings.keys() - defaults.keys()):
        raise InputError(f"a recipe has no setting {unknown[0]!r}; it has {', '.join(defaults)}")
    if missing := [key for key, default in defaults.items() if default is MISSING and key not in settings]:
        raise InputError(f"the recipe {name} lacks {', '.join(missing)}")
    typed: dict[str, Any] = {key: tuple(v) if isinstance(v, list) else v for key, v in settings.items()}
    return Recipe(**typed)
