"""The options that say how a rollout's trials are played."""

import functools
from typing import Any

import click

from barpoint.engine.effort import Effort
from barpoint.protocol.rollout_settings import LONGEST_TRUNCATION, MOST_TRIALS, USUAL_TRIALS

from . import options


def trial_options(command: options.Command) -> options.Command:
    """Passes them on by the names of `RolloutSettings`."""

    @click.option(
        "--trials",
        type=click.IntRange(2, MOST_TRIALS),
        default=USUAL_TRIALS,
        help="At most so many for each candidate.",
    )
    @options.effort_options(default=None, default_help="0")
    @click.option(
        "--truncate",
        type=click.IntRange(0, LONGEST_TRUNCATION),
        default=0,
        help="Stop each trial after this many rolls.",
    )
    @click.option("--seed", type=options.SEED, default=0)
    @click.option("--variance-reduction/--no-variance-reduction", default=True, help="Take the measured luck out.")
    @functools.wraps(command)
    def with_plies(effort: Effort | None, **chosen: Any) -> Any:
        if effort and not effort.is_plain:
            raise click.UsageError(
                f"trials cannot be played at {effort.name}, which has rollouts of its own; give --plies"
            )
        # Trials are played at a depth, so `quick` comes to the same as 1-ply.
        return command(plies=effort.plies if effort else 0, **chosen)

    return with_plies
