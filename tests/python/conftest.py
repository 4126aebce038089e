"""Tests of the Python package, as it is installed, or from a build with PYTHONPATH=build/python.

The helpers of tests/system can be imported, such as `harness` and `scenarios`.
"""

import os
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "system"))

from harness import BUILD, fail_a_skip_in_ci

# Tests and their children run in other folders.
if os.environ.get("PYTHONPATH"):
    os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, os.environ["PYTHONPATH"].split(os.pathsep)))


def enter_home(patch, folder):
    for name in list(os.environ):
        if name.startswith(("GAUGER_", "SLURM_", "XDG_", "JUPYTER", "IPYTHON")) and name != "GAUGER_TEST_BUILD":
            patch.delenv(name)
    (folder / "gauger.yaml").touch()
    patch.setenv("HOME", str(folder))
    patch.setenv("GAUGER_CONFIG", str(folder / "gauger.yaml"))
    patch.setenv("GAUGER_SOCKET", str(folder / "agent.sock"))
    patch.setenv("GAUGER_SLURM", "off")
    patch.chdir(folder)


@pytest.fixture(scope="session", autouse=True)
def _home_of_wider_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        enter_home(patch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The test's HOME and working folder. Its empty gauger.yaml is the settings file."""
    enter_home(monkeypatch, tmp_path)
    return tmp_path


@pytest.fixture
def simulate(home, monkeypatch):
    """simulate(scenario) gives its devices to processes that start later, such as samplers, and returns its file."""

    def play(scenario):
        (home / "scenario.new").write_text(scenario)
        file = (home / "scenario.new").replace(home / "scenario.yaml")
        monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "lib/gauger/sim"))
        monkeypatch.setenv("GAUGER_SCENARIO", str(file))
        return file

    return play


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    fail_a_skip_in_ci(item, (yield).get_result())
