"""One row of the comparison, and the gnubg that it is made against."""

import re
from dataclasses import dataclass

from barpoint.bench.measures.timed_run import TimedRun, children_cpu_seconds, fastest_gnubg, run_gnubg
from barpoint.bench.players.gnubg import Gnubg

_LONGEST_SECONDS = 3600


@dataclass(frozen=True)
class Timing:
    """A rate, or a time where lower is better."""

    name: str
    barpoint: float
    gnubg: float | None = None
    is_rate: bool = True

    @property
    def ratio(self) -> float | None:
        """Above 1 where barpoint is faster."""
        if self.gnubg is None:
            return None
        return self.barpoint / self.gnubg if self.is_rate else self.gnubg / self.barpoint


@dataclass(frozen=True)
class Rival:
    program: str
    version: str
    simd: str | None  # the instructions that it was built for

    @classmethod
    def fastest(cls) -> "Rival":
        program = fastest_gnubg()
        about = run_gnubg(["show buildinfo"], program).output
        version, simd = re.search(r"GNU Backgammon (\S+)", about), re.search(r"(NEON|SSE|AVX|FMA)\S*(?= supp)", about)
        return cls(program, version[1] if version else "unknown", simd[0] if simd else None)

    def run(self, commands: list[str]) -> TimedRun:
        return run_gnubg(commands, self.program)

    def run_on_a_terminal(self, commands: list[str]) -> TimedRun:
        """gnubg prints a rollout's results only there."""
        before = children_cpu_seconds()
        with Gnubg(timeout=_LONGEST_SECONDS, program=self.program) as gnubg:
            output = gnubg.ask(*commands)
        return TimedRun(children_cpu_seconds() - before, output)
