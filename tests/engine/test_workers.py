import operator
import os
import sys
from functools import partial

import numpy as np
import pytest
from support import IS_WINDOWS, cramped_positions, press_ctrl_c, started

from barpoint.engine import batches
from barpoint.engine.errors import BarpointError
from barpoint.engine.rules.plays import distinct_plays
from barpoint.engine.rules.position import stack_boards
from barpoint.engine.workers.packing import Packer
from barpoint.engine.workers.pool import open_pool
from barpoint.protocol.ids.pasted import read_position

# Prints when every worker has been started, and waits to be stopped.
BUSY_POOL = """
import multiprocessing, sys, time
from barpoint.engine.workers.pool import open_pool
from barpoint.engine.workers.waiting import awaited
if sys.platform != "win32":
    import resource
    resource.setrlimit(resource.RLIMIT_NOFILE, (16 * 4, 16 * 4))
try:
    with open_pool(4) as pool:
        tasks = [pool.executor.submit(time.sleep, 600) for _ in range(9)]
        while len(multiprocessing.active_children()) < 4:
            time.sleep(0.001)
        print("started", flush=True)
        awaited(tasks[0])
except KeyboardInterrupt:
    pass
"""


def test_a_resident_is_sent_once_and_failures_come_back():
    resident = list(range(100_000))
    assert len(Packer("pool", resident).pack(partial(len, resident))) < 200
    with open_pool(2, resident=resident) as pool:
        assert pool.executor.submit(len, resident).result() == 100_000
        with pytest.raises(ZeroDivisionError):
            pool.executor.submit(operator.truediv, 1, 0).result()
        with pytest.raises(BarpointError, match="a worker process died"):
            pool.executor.submit(os._exit, 1).result()


@pytest.mark.parametrize("ending", ["Ctrl-C", "killed"])
def test_workers_hold_few_descriptors_and_stop_quietly_even_as_they_start(ending):
    with started(program=[sys.executable, "-c", BUSY_POOL]) as process:
        assert process.stdout.readline() == "started\n"
        if ending == "Ctrl-C":
            press_ctrl_c(process)
        else:
            process.kill()
        # The workers share this pipe, so it ends only when all of them have.
        complaints = process.communicate(timeout=30)[1]
        # On Windows, Python itself complains in a child whose parent is killed as it starts.
        assert complaints == "" or (IS_WINDOWS and ending == "killed")


def test_batches_are_bounded_by_their_plays():
    positions = [read_position("AAAA/3+UVCqVJA 11")] * 120 + cramped_positions(200, seed=2)
    boards, dice = stack_boards(each.board for each in positions), np.array([each.dice for each in positions])
    parts = list(batches.batches(boards, dice[:, 0] == dice[:, 1], seconds=75, seconds_each=0.5))
    assert [row for part in parts for row in range(len(positions))[part]] == list(range(len(positions)))
    assert max(part.stop - part.start for part in parts) == 150
    assert 50_000 < len(distinct_plays(boards[parts[0]], dice[parts[0]])) < 125_000
