"""The promises of docs/compatibility.md. A later release passes these tests as they are."""

import pytest
from support import Gauger, Postgres, fail_a_skip_in_ci


@pytest.fixture
def gauger():
    with Gauger() as private:
        yield private


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    fail_a_skip_in_ci(item, (yield).get_result())
