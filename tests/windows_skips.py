"""On Windows, a test is skipped at the moment that it asks for something that is not installed."""

import re
from contextlib import suppress

import pytest

from barpoint.bench.players import gnubg
from barpoint.engine.errors import BarpointError

_ABSENT = re.compile(r"ModuleNotFoundError: No module named '(ankigammon|distributed|onnx|torch)'")


def pytest_configure():
    with suppress(BarpointError):
        gnubg.find_gnubg()
        return
    gnubg.find_gnubg = lambda: pytest.skip("needs gnubg")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if report.failed and (absent := _ABSENT.search(str(report.longrepr))):
        report.outcome, report.longrepr = "skipped", (str(collector.path), 0, f"needs {absent[1]}")
    return report
