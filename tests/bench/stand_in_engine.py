"""A UBGI engine that makes the first legal play, and misbehaves as its argument says whenever it rolls 66."""

import subprocess
import sys
import time

from barpoint.engine.rules.turn import legal_results
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.notation import write_hops

habit = sys.argv[1]
for line in sys.stdin:
    match line.split():
        case ["ubgi"]:
            print("id name Stand-in", "option name Ply" if habit == "old" else "proto 0.2", "ubgiok", sep="\n")
        case ["isready"]:
            print("readyok")
        case ["position", "xgid", _] if habit == "bare":
            print("error unsupported_feature position_xgid")
        case ["position", _, text]:
            board = read_position(text).board
        case ["dice", first, second]:
            dice = int(first), int(second)
        case ["go", "cube"]:
            print("error unsupported")
        case ["go", *role]:
            assert (role[0] == "role") == (habit == "old")
            trouble = habit if dice == (6, 6) or habit == "hopeless" else None
            if trouble == "crash":
                sys.exit("out of cheese")
            if trouble == "timeout":
                subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
                time.sleep(60)
            move = write_hops(min(legal_results(board, dice).values()), named_ends=True, mark_hits=False) or "pass"
            print("info depth 1\nbestmove", "24/23" if trouble in ("illegal", "hopeless") else move)
    sys.stdout.flush()
