"""The package's part of docs/compatibility.md. A later release passes these tests as they are."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "promises"))

from gauger.notebook import build_perfmonitor_magic_adapter
from pins import RELEASES, Names, differences, lines_of, read
from python_surface import broken_calls, find, parameters_of, said_of

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


@pytest.fixture(autouse=True)
def _given(home, release, monkeypatch):
    shutil.copytree(release / "given", home, dirs_exist_ok=True)
    monkeypatch.setenv("GAUGER_CONFIG", str(home / "notebook.yaml"))


def succeed(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_name_is_there_and_takes_the_same_calls(release):
    faults = []
    for name, parameters in read(release / "recorded/python.json")["names"].items():
        if (found := find(name)) is None:
            faults.append(f"{name} is gone")
        elif parameters is not None:
            faults += [f"{name}: {fault}" for fault in broken_calls(parameters, parameters_of(found))]
    assert faults == []


def test_its_program_and_its_collector_run(release, home, simulate):
    simulate((home / "steady.yaml").read_text())
    succeed("program.py")


def test_every_magic_takes_its_arguments_and_exports_the_same_columns(release, home):
    notebook = build_perfmonitor_magic_adapter(plots_disabled=True)
    try:
        for line in lines_of(release / "given/magics.txt"):
            name, _, arguments = line.partition(" ")
            with notebook.monitored():
                sum(range(10**5))
            getattr(notebook, name)(arguments)
    finally:
        notebook.close()
    for file, columns in read(release / "recorded/python.json")["columns"].items():
        names = Names()
        names.add_csv((home / file).read_text())
        assert names.lacking(columns) == [], file


def test_ipython_has_every_magic(release):
    succeed("in_ipython.py")


def test_stored_profiles_sessions_and_tables_open_whole(release):
    for name, said in read(release / "recorded/files.json").items():
        assert differences(said, said_of(release / "recorded/files" / name)) == [], name
