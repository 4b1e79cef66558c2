"""Times rollouts by their precision for the time: the inverse of the variance times the CPU time, start included."""

import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from barpoint.bench.measures.timed_run import TimedRun
from barpoint.bench.players.levels import Level
from barpoint.engine.arrays import Flags, Ints
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.hints import cumulative
from barpoint.engine.rules.board import OFF, OPPONENT_OFF, Boards, flip, is_race, pips
from barpoint.engine.rules.position import Position, stack_boards
from barpoint.protocol.ids.gnubg_ids import gnubg_id

from .interfaces import Job, runs_of
from .timing import Rival, Timing

# Each takes the boards, both sides' pips together, and the lead of one side.
_STAGES: dict[str, Callable[[Boards, Ints, Ints], Flags]] = {
    "opening": lambda boards, total, lead: total > 310,
    "early middle game": lambda boards, total, lead: (total > 260) & (total < 290),
    "late middle game": lambda boards, total, lead: (total > 190) & (total < 230) & ~is_race(boards),
    "bearing in": lambda boards, total, lead: (total < 170) & ~is_race(boards) & ~_is_bearing_off(boards),
    "bearing off in contact": lambda boards, total, lead: ~is_race(boards) & _is_bearing_off(boards),
    "race": lambda boards, total, lead: is_race(boards) & (total > 120) & (abs(lead) < total / 16),
}
_THROUGH_EVERY_INTERFACE = "late middle game"
# The one figure of ours that a JSON reply begins with; or the last in the brackets of gnubg's layout.
_STANDARD_ERROR = re.compile(r'"standard_error": ([-+.e\d]+)|CF +([.\d]+)\]')
# Errors are printed to so many places.
_LEAST_ERROR = 1e-5
# Outside these the opponent cashes or the game is as good as over, and gnubg prints no error to compare.
_LEAST_WINS, _MOST_WINS = 0.25, 0.98


def time_rollouts(rival: Rival, positions: Sequence[Position], count: int) -> Iterator[Timing]:
    """Cubeful trials at 0-ply, for money. The opponent owns the cube, so that both programs roll out one option."""
    boards, trials = _undecided(stack_boards(position.board for position in positions)), 36 * max(count // 25, 1)
    own, opposing, ratios = pips(boards), pips(flip(boards)), []
    for stage, belongs in _STAGES.items():
        if not len(found := boards[belongs(boards, own + opposing, own - opposing)]):
            continue
        job = _rollout_job(Position(found[0].tobytes(), cube=2, cube_owner=0, player=1, jacoby=False), trials)
        theirs = _precision(rival.run_on_a_terminal(job.shell))
        for interface, run in runs_of(job if stage == _THROUGH_EVERY_INTERFACE else Job(arguments=job.arguments)):
            timing = Timing(f"precision of {trials} trials, {stage}: {interface}", _precision(run), theirs)
            ratios += [timing.barpoint / theirs] * (interface == "argument")
            yield timing
    yield Timing("a rollout's precision beside gnubg's, geometric mean", statistics.geometric_mean(ratios), 1)


def _undecided(boards: Boards) -> Boards:
    wins = cumulative(Evaluator(Engine().weights).on_roll(boards))[:, 0]
    return boards[(wins > _LEAST_WINS) & (wins < _MOST_WINS)]


def _rollout_job(position: Position, trials: int) -> Job:
    text = gnubg_id(replace(position, beavers=False))
    settings = [f"trials {trials}", "chequerplay plies 0", "cubedecision plies 0", "cubeful on", "seed 1"]
    setup = [*Level(0).commands(cubeful=True), "set output digits 5", *(f"set rollout {each}" for each in settings)]
    return Job(
        [text],
        ["rollout", text, "--trials", str(trials), "--workers", "1", "--json"],
        request={"rollout": {"trials": trials}},
        statement=f"""print('"standard_error":', engine.rollout(lines[0], {trials}).choices[0].standard_error)""",
        shell=[*setup, f"set gnubgid {text}", "rollout"],
    )


def _precision(run: TimedRun) -> float:
    if not (errors := _STANDARD_ERROR.findall(run.output)):
        raise BarpointError(f"a rollout gave no standard error: {run.output[-300:]}")
    return 1 / (max(float("".join(errors[-1])), _LEAST_ERROR) ** 2 * run.cpu_seconds)


def _is_bearing_off(boards: Boards) -> Flags:
    return (boards[:, OFF] != 0) | (boards[:, OPPONENT_OFF] != 0)
