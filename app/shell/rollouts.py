"""`rollout` and its settings."""

from barpoint.analysis.rollouts.rollout import Rollout
from barpoint.analysis.rollouts.subjects import Subject
from barpoint.engine.effort import MAX_PLIES
from barpoint.engine.workers.pool import open_pool
from barpoint.protocol.output.words import plural
from barpoint.protocol.rollout_settings import LONGEST_TRUNCATION, MOST_TRIALS, USUAL_TRIALS, RolloutSettings

from .commands import Call, Commands
from .layout import describe_rollout
from .refusals import Complaint
from .session import NO_POSITION, GnubgRolloutSettings, Session
from .state import Phase

commands = Commands()

# With fewer trials than this, starting worker processes takes longer than the work.
_TRIALS_WORTH_A_POOL = 432
_SWITCHES = {
    "set rollout cubeful": "cubeful",
    "set rollout varredn": "variance_reduction",
    "set rollout truncation enable": "truncates",
    "set rollout limit enable": "stops_when_exact",
}
_BEAROFF_TABLES = {
    "set rollout bearofftruncation exact": ("ends_in_exact_tables", "exact"),
    "set rollout bearofftruncation onesided": ("ends_in_one_sided_tables", "one-sided"),
}
_NUMBERS = {
    "set rollout trials": ("trials", range(1, MOST_TRIALS + 1), "a number of trials"),
    "set rollout chequerplay plies": ("play_plies", range(MAX_PLIES + 1), "a number of plies"),
    "set rollout cubedecision plies": ("cube_plies", range(MAX_PLIES + 1), "a number of plies"),
    "set rollout seed": ("seed", range(10**18), "a seed"),
    "set rollout truncation plies": ("truncation", range(LONGEST_TRUNCATION + 1), "a ply at which to truncate"),
    "set rollout limit minimumgames": ("least_trials", range(1, MOST_TRIALS + 1), "a number of games"),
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


@commands.add("", "set rollout truncate-equal-player0")
def _set_truncation_player(session: Session, call: Call) -> str:
    """It changes nothing: see docs/shell.md."""
    evaluation = "will be same as player 0" if call.switch() else "are separately specified"
    return f"Evaluation of rollouts at truncation point {evaluation}."


@commands.add("", *_BEAROFF_TABLES)
def _set_bearoff_truncation(session: Session, call: Call) -> str:
    name, tables = _BEAROFF_TABLES[call.command]
    setattr(session.settings.rollout, name, is_on := call.switch())
    return f"{'Will' if is_on else 'Will not'} truncate *cubeless* rollouts when reaching {tables} bearoff database"


@commands.add("Show how rollouts are played", "show rollout")
def _show_rollout(session: Session, call: Call) -> str:
    return "\n".join(
        [
            "`rollout' will use:",
            *_describe(session.settings.rollout).values(),
            "Quasi-random dice are enabled.",
        ]
    )


def _describe(settings: GnubgRolloutSettings) -> dict[tuple[str, ...], str]:
    """Sentences on the settings, by the fields that each sentence speaks of."""
    truncation = f"Truncation after {settings.truncation} plies."
    limit = f"Rollouts may stop after {settings.least_trials} games, at a standard error of {settings.largest_error}."
    return {
        ("trials",): f"{plural(settings.trials or USUAL_TRIALS, 'game')} will be played per rollout.",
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


def _depths(settings: GnubgRolloutSettings) -> tuple[int, int]:
    """The depths of plays and of the cube.

    Trials have one depth, though never 0 for the cube, so the deeper setting counts.
    """
    plies = max(settings.play_plies, settings.cube_plies if settings.cube_plies > 1 else 0)
    return plies, max(plies, 1)


@commands.add("Roll out the position as it is before the roll, with no double now", "rollout")
def _rollout(session: Session, call: Call) -> None:
    if call.words:
        raise Complaint("The rollout command takes no arguments and only rollouts the current position")
    if session.state.phase != Phase.PLAYING:
        raise Complaint(NO_POSITION)
    position = session.question().with_on_roll(session.state.position.player)
    rollout = Rollout(Subject(position, may_double=False), settings_of(session), not session.settings.rollout.cubeful)
    try:
        play_trials(session, rollout)
    finally:
        # Ctrl-C too shows what is known.
        if estimate := rollout.report().hint.rollout_of(0):
            figures = session.settings.layout.rolled_out(position, estimate)
            session.say("\n".join(["\nCurrent Position:", *figures, *describe_rollout(estimate)]))


def play_trials(session: Session, rollout: Rollout) -> None:
    chosen = session.settings.rollout
    workers = session.threads if rollout.settings.trials * len(rollout.candidates) >= _TRIALS_WORTH_A_POOL else 1
    with open_pool(workers, resident=session.engine.weights) as pool:
        for report in rollout.run(session.engine, pool):
            is_exact = all(each.standard_error < chosen.largest_error for each in report.results)
            if chosen.stops_when_exact and report.trials >= chosen.least_trials and is_exact:
                break
    session.say("\nRollout done. Printing final results.")


def settings_of(session: Session, earlier: Rollout | None = None) -> RolloutSettings:
    """A rollout that goes on from an `earlier` one gives up none of its trials."""
    chosen = session.settings.rollout
    return RolloutSettings(
        # A standard error needs two.
        trials=max(chosen.trials or USUAL_TRIALS, earlier.report().trials if earlier else 0, 2),
        truncate=chosen.truncation if chosen.truncates else 0,
        plies=_depths(chosen)[0],
        seed=chosen.seed,
        stop=False,
        variance_reduction=chosen.variance_reduction,
    )
