"""Checks that take too long for every change. scripts/check-release runs them."""

import pytest
from harness import Gauger, fail_a_skip_in_ci


@pytest.fixture
def gauger():
    with Gauger() as private:
        yield private


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    fail_a_skip_in_ci(item, (yield).get_result())
