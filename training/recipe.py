"""The settings of a training run, read from a TOML file."""

import math
import tomllib
from dataclasses import MISSING, dataclass, fields
from pathlib import Path
from typing import Any

from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.features import SUMMARY_SIZES

SHIPPED_RECIPES = Path(__file__).parent / "recipes"
# Format 1 is the same, without `learns`, hunting and `robust_error`.
FORMAT_VERSION = 2

_CHOICES = {
    "learns": ("contact", "race", "cube"),
    "inputs": tuple(SUMMARY_SIZES),
    "targets": ("sampled", "exact", "teacher"),
    "optimiser": ("adam", "soap"),
}
_FRACTIONS = (
    "td_lambda",
    "epsilon",
    "unusual_starts",
    "least_share",
    "full_width_share",
    "averaging",
    "hunting_share",
    "hunting_lambda",
)
_POSITIVE = ("games", "tables", "turns_per_task", "learning_rate", "batch", "buffer", "reuse")


@dataclass(frozen=True)
class Recipe:
    games: int  # the run ends after this many
    hidden: tuple[int, ...]  # the least sizes: a stored network that is larger stays so
    targets: str  # "sampled" from the roll played, "exact" over all 21, or a fixed "teacher" network's outputs
    td_lambda: float
    optimiser: str
    learning_rate: float  # falls linearly over the run ...
    final_learning_rate: float  # ... to this
    batch: int
    buffer: int  # how many recent positions batches are drawn from
    reuse: float  # how often a position is trained on, on average
    learns: str = "contact"  # which networks: those for "contact", for a "race", or for the "cube"
    inputs: str = "tactical"  # of the networks for contact
    policy_hidden: tuple[int, ...] = ()  # the pruning network; none if empty
    least_share: float = 0.0  # plays that the policy gives a smaller chance to be best are pruned
    full_width_share: float = 1.0  # of turns on which the roll played is not pruned, and teaches the policy
    rivals: bool = False  # with exact targets, also learn how each turn's play compares with another
    epsilon: float = 0.0  # the chance of a random play on a full-width turn, or one with rivals
    temperature: float = 0.0  # otherwise plays are drawn by softmax(equity / temperature)
    unusual_starts: float = 0.0  # the share of games that do not start from the opening position
    hunting_share: float = 0.0  # of the tables, which look for the positions that are valued worst
    hunting_lambda: float = 0.9  # td_lambda at those tables
    bearoff_tables: bool = False  # end games where the tables know the answer
    equity_weight: float = 1.0  # of the squared equity error in the loss, beside the cross-entropy
    rivalry_weight: float = 100.0  # of the part of that error which differs between the plays of a turn
    robust_error: float = 0.0  # equity errors beyond this pull no harder; no limit if 0
    weight_decay: float = 0.0
    averaging: float = 0.0  # decay per step of the running mean of weights that plays and is saved
    tables: int = 256  # games that a worker plays in lockstep
    turns_per_task: int = 24
    snapshot_games: int = 0  # keep a copy of the weights this often; never if 0
    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        for field in fields(self):
            if expected := _expectation(field.name, field.type, getattr(self, field.name)):
                raise InputError(f"{field.name} must be {expected}, not {getattr(self, field.name)!r}")
        if not 1 <= self.format_version <= FORMAT_VERSION:
            raise InputError(f"this barpoint reads recipe formats 1 to {FORMAT_VERSION}, not {self.format_version}")
        if self.rivals and self.targets != "exact":
            raise InputError('rivals = true needs targets = "exact"')
        if self.learns != "contact" and self.targets != "exact":
            raise InputError(f'learns = "{self.learns}" needs targets = "exact"')
        if not self.hidden:
            raise InputError("hidden must name at least one layer")

    @property
    def roles(self) -> tuple[str, ...]:
        """Of the networks that it trains; a value network comes first."""
        if self.learns == "cube":
            return "cube", "race_cube"
        prefix = "race_" if self.learns == "race" else ""
        return (f"{prefix}value", f"{prefix}policy") if self.policy_hidden else (f"{prefix}value",)


def _expectation(name: str, kind: Any, value: Any) -> str | None:
    """What the setting should have been, if it is wrong."""
    if name in _CHOICES:
        return None if value in _CHOICES[name] else " or ".join(map(repr, _CHOICES[name]))
    if kind is bool:
        return None if isinstance(value, bool) else "true or false"
    if kind not in (int, float):
        fits = isinstance(value, tuple) and all(type(size) is int and 0 < size <= 8192 for size in value)
        return None if fits else "a list of layer sizes from 1 to 8192"
    if type(value) not in (int, kind) or not 0 <= value < math.inf:
        return "a whole number, 0 or more" if kind is int else "a number, 0 or more"
    if name in _FRACTIONS and value > 1:
        return "between 0 and 1"
    return "above 0" if name in _POSITIVE and value == 0 else None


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
