"""How many threads or processes to use by default."""

import os

# For the environment, before NumPy or torch is imported. The idle threads of OpenBLAS, torch's ARM kernels and Apple's
# Accelerate would spin against ours.
ONE_THREAD_EACH = {"OMP_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
