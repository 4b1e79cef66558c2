import os

os.environ["OMP_NUM_THREADS"] = "1"

import pytest
from hypothesis import HealthCheck, settings
from support import played_positions

from barpoint.bench.players.gnubg import Gnubg
from barpoint.engine.engine import Engine

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def engine():
    return Engine()


@pytest.fixture(scope="session")
def positions(engine):
    """Rolled positions from cubeful money games and matches."""
    return played_positions(engine)


@pytest.fixture
def gnubg():
    with Gnubg(["set player 0 human", "set automatic roll off"]) as process:
        yield process
