"""Under scripts/test-windows, a test is skipped at the moment that it asks for something that is not there."""

import re

import pytest

from barpoint.bench.players import gnubg

_ABSENT = re.compile(r"ModuleNotFoundError: No module named '(ankigammon|onnx|torch)'")


def pytest_configure():
    gnubg.find_gnubg = lambda: pytest.skip("needs gnubg")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _skipped_if_absent((yield), collector.path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _skipped_if_absent((yield), item.path)


def _skipped_if_absent(report, path):
    if report.failed and (absent := _ABSENT.search(str(report.longrepr))):
        report.outcome, report.longrepr = "skipped", (str(path), 0, f"needs {absent[1]}")
    return report
