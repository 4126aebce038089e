"""Tests of the built program, as users run it."""

import os

import pytest
from harness import Gauger


@pytest.fixture
def gauger():
    """The program in a private home: it can reach no installed agent, ledger, settings or Slurm."""
    with Gauger() as private:
        yield private


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """In CI a skip would hide a missing peer, so only the traces may be absent."""
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI") and item.path.name != "test_traces.py":
        report.outcome = "failed"
        report.longrepr = f"only absent traces may skip in CI: {report.longrepr[2]}"
