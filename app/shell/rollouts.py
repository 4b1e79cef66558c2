"""`rollout` and its settings."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from barpoint.analysis.rollout import Candidate, Rollout
from barpoint.analysis.subjects import Subject
from barpoint.engine.effort import MAX_PLIES
from barpoint.engine.hints import Probabilities, to_probabilities
from barpoint.engine.rules.position import Position
from barpoint.engine.search.trials import BLOCK, TrialSettings
from barpoint.engine.workers.pool import INLINE, open_pool
from barpoint.protocol.evalcontext import EvalContext, cubeless_equity
from barpoint.protocol.output.diagram import plural

from .commands import Call, Commands
from .layout import Layout, describe_search
from .refusals import Complaint
from .session import NO_POSITION, RolloutSettings, Session
from .table import Phase

commands = Commands()

# With fewer trials than this, starting worker processes takes longer than the work.
_WORTH_A_POOL = 4 * BLOCK
_SWITCHES = {
    "set rollout cubeful": "cubeful",
    "set rollout varredn": "variance_reduction",
    "set rollout truncation enable": "truncates",
    "set rollout limit enable": "stops_when_exact",
}
_NUMBERS = {
    "set rollout trials": ("trials", range(1, 10**7 + 1), "a number of trials"),
    "set rollout chequerplay plies": ("play_plies", range(MAX_PLIES + 1), "a number of plies"),
    "set rollout cubedecision plies": ("cube_plies", range(MAX_PLIES + 1), "a number of plies"),
    "set rollout seed": ("seed", range(10**18), "a seed"),
    "set rollout truncation plies": ("truncation", range(1001), "a ply at which to truncate"),
    "set rollout limit minimumgames": ("least_trials", range(1, 10**7 + 1), "a number of games"),
}


@commands.add("Set up rollouts", *_SWITCHES, *_NUMBERS, "set rollout limit maxerror")
def _set_rollout(session: Session, call: Call) -> str:
    settings = session.settings.rollout
    if call.command in _SWITCHES:
        name = _SWITCHES[call.command]
        setattr(settings, name, call.switch())
    elif call.command in _NUMBERS:
        name, allowed, what = _NUMBERS[call.command]
        setattr(settings, name, call.number(allowed, what))
    else:
        name, settings.largest_error = "largest_error", call.real("a standard error at which to stop")
    return next(sentence for names, sentence in _describe(settings).items() if name in names)


@commands.add("Show how rollouts are played", "show rollout")
def _show_rollout(session: Session, call: Call) -> str:
    return "\n".join(
        [
            "`rollout' will use:",
            *_describe(session.settings.rollout).values(),
            "Quasi-random dice are enabled.",
        ]
    )


def _describe(settings: RolloutSettings) -> dict[tuple[str, ...], str]:
    """By the fields that each sentence speaks of."""
    truncation = f"Truncation after {settings.truncation} plies."
    limit = f"Rollouts may stop after {settings.least_trials} games, at a standard error of {settings.largest_error}."
    return {
        ("trials",): f"{plural(settings.trials, 'game')} will be played per rollout.",
        ("truncates", "truncation"): (
            truncation if settings.truncates else "No truncation (see `set rollout truncation enable')."
        ),
        ("variance_reduction",): (
            f"Lookahead variance reduction is {'enabled' if settings.variance_reduction else 'disabled'}."
        ),
        ("cubeful",): f"{'Cubeful' if settings.cubeful else 'Cubeless'} rollout.",
        ("seed",): f"Rollout seed set to {settings.seed}.",
        ("stops_when_exact", "least_trials", "largest_error"): (
            limit if settings.stops_when_exact else "No stopping early (see `set rollout limit enable')."
        ),
        ("play_plies", "cube_plies"): (
            "Chequer play parameters:\n        {}-ply evaluation.\n"
            "Cube decision parameters:\n        {}-ply evaluation."
        ).format(*_depths(settings)),
    }


def _depths(settings: RolloutSettings) -> tuple[int, int]:
    """Of plays and of the cube. Trials have one depth, though never 0 for the cube, so the deeper setting counts."""
    plies = max(settings.play_plies, settings.cube_plies if settings.cube_plies > 1 else 0)
    return plies, max(plies, 1)


@commands.add("Roll out the position as it is before the roll, with no double now", "rollout")
def _rollout(session: Session, call: Call) -> None:
    if call.words:
        raise Complaint("The rollout command takes no arguments and only rollouts the current position")
    if session.table.phase != Phase.PLAYING:
        raise Complaint(NO_POSITION)
    settings, position = session.settings.rollout, replace(session.question(), dice=None, doubled=False)
    job = Rollout(Subject(position), cubeless=not settings.cubeful)
    [candidate] = job.candidates = job.candidates[:1]
    trial_settings = TrialSettings(
        settings.seed, settings.truncation * settings.truncates, settings.variance_reduction, _depths(settings)[0]
    )
    try:
        with (
            open_pool(session.threads, resident=session.engine.weights)
            if settings.trials >= _WORTH_A_POOL
            else nullcontext(INLINE) as pool
        ):
            for _ in job.run(session.engine.weights, settings.trials, trial_settings, pool, stop_early=False):
                is_exact = candidate.trials >= settings.least_trials and candidate.error < settings.largest_error
                if settings.stops_when_exact and is_exact:
                    break
        session.say("\nRollout done. Printing final results.")
    finally:
        # Ctrl-C too shows what is known.
        if candidate.trials:
            session.say(_report(candidate, position, settings, session.settings.layout))


def _report(candidate: Candidate, position: Position, settings: RolloutSettings, layout: Layout) -> str:
    by_outcome = to_probabilities(np.eye(len(candidate.chance_totals)))
    figures = np.array([(*chances, cubeless_equity(position, chances)) for chances in by_outcome])
    *chance_errors, cubeless_error = candidate.errors_of(figures).tolist()
    cubeless = layout.worth(position, cubeless_equity(position, candidate.probabilities))
    means = f"{layout.chances(candidate.probabilities)} CL {cubeless}"
    errors = f"{layout.chances(Probabilities(*chance_errors), errors=True)} CL {layout.error(position, cubeless_error)}"
    if settings.cubeful:
        means += f" CF {layout.worth(position, candidate.equity)}"
        errors += f" CF {layout.error(position, candidate.error if candidate.trials > 1 else 0)}"
    kind = f"{'cubeful' if settings.cubeful else 'cubeless'} rollout"
    kind = f"Truncated {kind} (depth {settings.truncation})" if settings.truncates else f"Full {kind}"
    play, cube = (describe_search(EvalContext(plies)) for plies in _depths(settings))
    return (
        f"\nCurrent Position:\n  {means}\n [{errors}]\n"
        f"{kind} {'with' if settings.variance_reduction else 'without'} variance reduction\n"
        f"{candidate.trials} games, PCG64 dice gen. with seed {settings.seed} and quasi-random dice\n"
        f"Play: {play}\nCube: {cube}"
    )
