"""Where barpoint and gnubg choose different plays, gnubg's own rollouts say which is better."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from queue import SimpleQueue
from typing import NamedTuple

from barpoint.bench.players.gnubg import Gnubg
from barpoint.bench.players.levels import Level
from barpoint.bench.players.players import Player, result_of
from barpoint.engine.errors import BarpointError
from barpoint.engine.rules.position import Position
from barpoint.engine.workers.cores import available_cores
from barpoint.engine.workers.waiting import mapped
from barpoint.protocol.ids.gnubg_ids import gnubg_id

LISTED_PLAY = re.compile(r"^ *(\d+)\. (?:Cube\w+ \d-ply|Rollout) +(.+?) +Eq\.: *([-+.\d]+)", re.MULTILINE)
_EVERY_PLAY = "hint 5000"
_SECONDS_PER_TRIAL = 10


class Dispute(NamedTuple):
    position: Position
    ours: bytes  # the board after each side's play
    theirs: bytes


def find_disputes(positions: Sequence[Position], ours: Player, theirs: Player) -> list[Dispute]:
    disputes = []
    for position, *choices in zip(positions, ours.choose(positions), theirs.choose(positions), strict=True):
        boards = []
        for choice in choices:
            if isinstance(choice, BarpointError):
                raise choice
            assert choice.board
            boards.append(choice.board)
        if boards[0] != boards[1]:
            disputes.append(Dispute(position, *boards))
    return disputes


class Referee(Gnubg):
    """Rolls out cubeful at 0-ply, with variance reduction. A truncated trial ends in a 2-ply evaluation."""

    def __init__(self, trials: int, truncate: int) -> None:
        rollout = [f"trials {trials}", "chequerplay plies 0", "cubedecision plies 0", "truncation evaluation plies 2"]
        rollout += ["truncation enable on", f"truncation plies {truncate}"] if truncate else ["truncation enable off"]
        setup = [*Level(0).commands(cubeful=True), "set beavers 0", "set output digits 4", "set output mwc off"]
        setup += [f"set rollout {setting}" for setting in rollout]
        super().__init__(setup, timeout=60 + trials * _SECONDS_PER_TRIAL)

    def gain(self, dispute: Dispute, seed: int) -> float:
        """The equity by which our play beats theirs."""
        self.ask(f"set gnubgid {gnubg_id(dispute.position)}", f"set rollout seed {seed}")
        (our_rank, _), (their_rank, _) = self._ranks_and_equities(dispute)
        self.ask(f"cmark move set rollout {our_rank} {their_rank}", "analyse rollout move")
        (_, ours), (_, theirs) = self._ranks_and_equities(dispute)
        return ours - theirs

    def _ranks_and_equities(self, dispute: Dispute) -> list[tuple[int, float]]:
        listed = {
            result_of(dispute.position, play): (int(rank), float(equity))
            for rank, play, equity in LISTED_PLAY.findall(self.ask(_EVERY_PLAY))
        }
        if not {dispute.ours, dispute.theirs} <= listed.keys():
            raise BarpointError(f"gnubg did not list both plays for {gnubg_id(dispute.position)}")
        return [listed[dispute.ours], listed[dispute.theirs]]


def settle(disputes: Sequence[Dispute], trials: int, truncate: int, seed: int) -> Iterator[float]:
    """Our gain in each dispute, from a referee on every core."""
    idle: SimpleQueue[Referee] = SimpleQueue()

    def judge(number: int) -> float:
        referee = idle.get()
        try:
            return referee.gain(disputes[number], seed + number)
        finally:
            idle.put(referee)

    # The referees are closed first, which releases the threads that wait for them.
    with ThreadPoolExecutor(available_cores()) as threads, ExitStack() as referees:
        for _ in range(available_cores()):
            idle.put(referees.enter_context(Referee(trials, truncate)))
        yield from mapped(threads, judge, range(len(disputes)))
