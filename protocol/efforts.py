"""The ways in which users and other programs ask for an effort."""

from barpoint.engine.effort import DEEP, DEEPEST, MAX_PLIES, Effort, at_plies, at_skill, effort_named
from barpoint.engine.errors import InputError

DEFAULT_EFFORT = at_plies(2)
# The CPU time that an explanation adds to a hint, roughly.
EXPLANATION_SECONDS = 0.08
# As far as gnubg's setting goes.
DIALECT_PLIES = range(8)


def effort_from(plies: int | None = None, name: str | None = None, skill: float | None = None) -> Effort | None:
    """The effort asked for, if any. Settings that contradict each other are refused."""
    asked = {}
    if plies is not None:
        asked[f"plies {plies}"] = at_plies(plies)
    if name is not None:
        asked[f"effort {name}"] = effort_named(name.strip().lower())
    if skill is not None:
        asked[f"skill {skill:g}"] = at_skill(skill)
    if len(set(asked.values())) > 1:
        raise InputError(f"{' and '.join(asked)} contradict each other; give only one")
    return next(iter(asked.values()), None)


def effort_at_depth(plies: int) -> Effort:
    """The effort for a dialect, which can only count plies: 4 is `deep`, and any more is `deepest`."""
    if plies not in DIALECT_PLIES:
        raise InputError(f"the number of plies is from 0 to {DIALECT_PLIES[-1]}, not {plies}")
    return at_plies(plies) if plies <= MAX_PLIES else DEEP if plies == MAX_PLIES + 1 else DEEPEST


def depth_of(effort: Effort) -> int:
    """The number of plies that stands for an effort in the dialects."""
    return {DEEP.name: MAX_PLIES + 1, DEEPEST.name: MAX_PLIES + 2}.get(effort.name, effort.plies)


def effort_fields(effort: Effort) -> dict[str, int | str]:
    """An effort's fields for JSON."""
    return {"plies": effort.plies, "effort": effort.name}


def check_can_be_explained(effort: Effort, is_single_search: bool = True) -> None:
    if effort.skill is not None:
        raise InputError("an explanation is of the best play, which a skill does not look for; give only one")
    if not is_single_search:
        raise InputError("an explanation is of one search, so it cannot go with a table of scores or a rollout")
