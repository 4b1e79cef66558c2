import gc
import os
import sys
import uuid
from unittest import mock

os.environ["OMP_NUM_THREADS"] = "1"

import pytest
from hypothesis import HealthCheck, settings
from support import played_positions

from barpoint.analysis.rollouts import rollout
from barpoint.bench.players.gnubg import Gnubg
from barpoint.engine.engine import Engine

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

if sys.platform == "win32":
    pytest_plugins = ["windows_skips"]


def pytest_collection_modifyitems(items):
    """The slow files go first, so that no core is idle at the end."""
    slow = ("training/", "bench/", "test_external", "test_rollout", "engine/", "web/")

    def rank(item):
        file = item.nodeid.split("::")[0]
        return next((at for at, part in enumerate(slow) if part in file), len(slow))

    items.sort(key=rank)


@pytest.fixture(scope="session", autouse=True)
def garbage_is_collected():
    """A command all but turns the collector off. In the tests' own process, that would keep gigabytes of engines."""
    gc.freeze()
    gc.set_threshold(5_000)
    with mock.patch("gc.freeze"), mock.patch("gc.set_threshold"):
        yield


@pytest.fixture(autouse=True)
def library_path(tmp_path_factory, monkeypatch):
    """Keeps every test away from the user's own library."""
    path = tmp_path_factory.getbasetemp() / f"library-{uuid.uuid4().hex}" / "library.sqlite"
    monkeypatch.setenv("BARPOINT_LIBRARY", str(path))
    return path


@pytest.fixture(autouse=True)
def state_folder(library_path, monkeypatch):
    """Keeps the checksums of what tests write away from the user's."""
    monkeypatch.setenv("XDG_STATE_HOME", f"{library_path.parent}-state")
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", f"{library_path.parent}-state")


@pytest.fixture(scope="session")
def engine():
    return Engine()


@pytest.fixture(scope="session")
def positions():
    """Rolled positions from cubeful money games and matches."""
    return played_positions()


@pytest.fixture
def gnubg():
    with Gnubg(["set player 0 human", "set automatic roll off"]) as process:
        yield process


@pytest.fixture
def a_block_a_task(monkeypatch):
    monkeypatch.setattr(rollout, "SIDE_BY_SIDE", rollout.BLOCK)


@pytest.fixture
def blocks(monkeypatch, a_block_a_task):
    """The first trial of each block that is played. An exception in `fail_at` is raised in place of that block."""

    class Blocks(list):
        fail_at = {}  # noqa: RUF012

    played, play_blocks = Blocks(), rollout.play_blocks

    def counted(engine, task, settings):
        if failure := played.fail_at.pop(len(played), None):
            raise failure
        played.extend(span.first for _, span in task)
        return play_blocks(engine, task, settings)

    monkeypatch.setattr(rollout, "play_blocks", counted)
    return played
