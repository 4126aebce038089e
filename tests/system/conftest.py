"""Tests of the built program, as users run it."""

import pytest
from control_plane import control_plane  # noqa: F401
from harness import Gauger, fail_a_skip_in_ci
from postgres import postgres, store  # noqa: F401


@pytest.fixture
def gauger():
    """The program in a private home: it can reach no installed agent, ledger, settings or Slurm."""
    with Gauger() as private:
        yield private


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    fail_a_skip_in_ci(item, (yield).get_result())
