"""Exports, bundles and scripts, against the files that JUmPER wrote."""

import csv
import json
import shutil
import subprocess
import sys
import zipfile

import gauger
import pandas as pd
import pytest
from gauger.notebook import bundle, script
from notebook_rig import JUMPER, figure, notebook_fixture, row  # noqa: F401

AWKWARD_CELLS = [
    "@staticmethod\ndef f(): pass",
    "-1",
    "'=' * 3",
    "''",
    "007.0",
    "None",
    "nan = 1\r\nnan",
    "# a\r# b",
    'print("a, \\"b\\"")  # größe 日本',
]


def key_paths(tree, prefix=""):
    return {
        path
        for key, value in tree.items()
        for path in [prefix + key, *(key_paths(value, f"{prefix}{key}.") if isinstance(value, dict) else ())]
    }


@pytest.fixture
def jumpers(home):
    return shutil.copytree(JUMPER / "session", home / "jumpers")


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_exports_come_back_the_same(notebook, kind):
    notebook.run("%perfmonitor_start 0.05", *AWKWARD_CELLS, "time.sleep(0.2)", "%perfmonitor_stop")
    notebook.run(
        f"%perfmonitor_export_perfdata 'my samples.{kind}' --level system --name samples",
        f"%perfmonitor_export_cell_history --file cells#1.{kind} --name cells",
        f"%perfmonitor_load_perfdata 'my samples.{kind}'",
        f"%perfmonitor_load_cell_history cells#1.{kind}",
    )
    found = notebook.variables
    pd.testing.assert_frame_equal(found["loaded_perfdata_df"], found["samples"], check_dtype=False, rtol=1e-12)
    assert list(found["loaded_cell_history_df"]["raw_cell"][1:10]) == AWKWARD_CELLS
    assert list(found["loaded_cell_history_df"]["end_time"]) == list(found["cells"]["end_time"])


def test_no_cell_is_a_formula_in_a_spreadsheet(notebook):
    notebook.run(*AWKWARD_CELLS, "%perfmonitor_export_cell_history cells")
    with open("cells.csv", newline="", encoding="utf-8") as file:
        texts = [line["raw_cell"] for line in csv.DictReader(file)]
    assert len(texts) == len(AWKWARD_CELLS) and texts[:3] == ["'@staticmethod\ndef f(): pass", "'-1", "''=' * 3"]


@pytest.mark.parametrize("path", ["deep/folder", "session.zip"])
def test_our_bundle_gives_the_same_reports(notebook, path):
    notebook.run("%perfmonitor_start", "burn(0.02)\n%perfmonitor_help", "%perfmonitor_stop")
    notebook.run("%perfmonitor_start", "burn(0.02)", "%perfmonitor_stop")
    before = [notebook.report(arguments) for arguments in ("", "--cell 1", "--cell 0:5 --level user")]
    notebook.run(f"%export_session {path}", "%reload_ext gauger", f"%import_session {path}")
    assert [notebook.report(arguments) for arguments in ("", "--cell 1", "--cell 0:5 --level user")] == before


def test_our_bundle_has_all_that_jumpers_has(notebook, home, simulate):
    simulate("devices: [{name: a}, {name: b}]")
    notebook.run("%perfmonitor_start", "burn(0.02)", "%export_session")
    (ours,) = home.glob("jumper-session-*-*")
    theirs = JUMPER / "session"
    assert {file.name for file in ours.iterdir()} == {file.name for file in theirs.iterdir()} | {"samples.tsv"}
    manifests = [json.loads((folder / "manifest.json").read_text()) for folder in (theirs, ours)]
    assert key_paths(manifests[0]) <= key_paths(manifests[1])
    for file in theirs.glob("*.csv"):
        expected = {name for name in pd.read_csv(file) if not name.removeprefix("cpu_util_").isdigit()}
        assert expected <= set(pd.read_csv(ours / file.name)), file.name


def test_jumpers_bundle_gives_jumpers_figures(notebook):
    notebook.run("%perfmonitor_start", f"%import_session {JUMPER / 'session'}")
    assert not gauger.current_profiler().running
    report = notebook.report("--cell 1")
    # JUmPER's own report of this cell has 3.02 s, 51.52% of 2 CPUs, 0.10 of 23.54 GB, and 45% and 5 GB over 2 GPUs.
    assert figure(report, "Duration") == pytest.approx(3.02, abs=0.03)
    assert float(row(report, "CPU Util (Across 2 CPUs)")[0]) == pytest.approx(51.52, abs=2)
    assert row(report, "Memory (GB)") == ["0.10", "0.10", "0.10", "23.54"]
    assert row(report, "GPU Util (Across 1 GPU)")[0] == "90.00"
    assert row(report, "GPU Memory (GB)") == ["10.00", "10.00", "10.00", "40.00"]
    assert "Cell 3," in notebook.report()
    assert notebook.cells()["raw_cell"][2] == "'-' * 40"
    theirs = pd.read_csv(JUMPER / "session/perf_user.csv")
    pd.testing.assert_frame_equal(notebook.samples("--level user"), theirs, check_dtype=False)
    notebook.run("%export_session again.zip", "%import_session again.zip")
    assert notebook.report("--cell 1") == report
    notebook.run("%perfmonitor_start")
    assert notebook.cells()["raw_cell"][0] == "%perfmonitor_start"


def test_jumpers_json_loads(notebook):
    notebook.run(
        f"%perfmonitor_load_perfdata {JUMPER}/samples.json\n%perfmonitor_load_cell_history {JUMPER}/cells.json"
    )
    assert notebook.variables["loaded_perfdata_df"]["cpu_util_avg"][0] == 47.05
    assert notebook.variables["loaded_cell_history_df"]["raw_cell"][2] == "'-' * 40"


def test_a_folder_of_gauger_profile_loads(notebook, home):
    with gauger.Profiler() as profiler:
        notebook.variables["burn"](0.05)
    (home / "run").mkdir()
    profiler.save("run")
    notebook.run("%import_session run")
    assert figure(notebook.report(), "CPU time") == round(profiler.summary().cpu_seconds, 3)


def test_a_zip_is_read_by_our_names_alone(notebook, jumpers, home, monkeypatch):
    with zipfile.ZipFile("nested.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in jumpers.iterdir():
            archive.write(file, f"my session/{file.name}")
        archive.writestr("../escaped.txt", "no")
        archive.writestr(str(home / "escaped.txt"), "no")
    monkeypatch.setattr("tempfile.tempdir", str(home))
    assert "5 cells" in notebook.run("%import_session nested.zip").out
    assert not list(home.rglob("escaped.txt")) and not list(home.glob("gauger-*"))
    monkeypatch.setattr(bundle, "MAX_ZIP_BYTES", 1000)
    assert "larger than the limit" in notebook.refusal("%import_session nested.zip")
    (home / "cut.zip").write_bytes((home / "nested.zip").read_bytes()[:-30])
    assert "sound zip" in notebook.refusal("%import_session cut.zip")


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("manifest.json", "{", "", "is not JSON"),
        ("manifest.json", '"1.0"', '"2.0"', "has version 2.0"),
        ("manifest.json", '"num_cpus": 2', '"num_cpus": "two"', "monitor.num_cpus must be a number"),
        ("manifest.json", '"num_gpus": 2', '"num_gpus": 1e12', "monitor.num_gpus must be a number"),
        ("perf_user.csv", "time,", "when,", "it has no time"),
        ("perf_process.csv", "47.05", "high", "row 1: cpu_util_0 is 'high'"),
        ("perf_process.csv", ",", ";", "with commas"),
        ("perf_process.csv", "47.05", "47,05", "more fields"),
        ("perf_process.csv", "gpu_util_0", "memory", "memory more than once"),
        ("cell_history.csv", "\n2,", "\n0,", "out of turn"),
        ("cell_history.csv", "\n2,", "\n2.5,", "must be a whole number"),
    ],
)
def test_a_damaged_bundle_is_refused_and_changes_nothing(notebook, jumpers, name, old, new, cause):
    (jumpers / name).write_text((jumpers / name).read_text().replace(old, new))
    notebook.run("%perfmonitor_start", "burn(0.01)")
    refusal = notebook.refusal("%import_session jumpers")
    assert name in refusal and cause in refusal
    assert gauger.current_profiler().running and "burn(0.01)" in notebook.report()


def test_a_file_that_a_spreadsheet_saved_loads(notebook, home):
    original = (JUMPER / "session/perf_process.csv").read_text()
    (home / "saved.CSV").write_bytes(b"\xef\xbb\xbf" + (original + ",,,\n").replace("\n", ",\r\n").encode())
    notebook.run("%perfmonitor_load_perfdata saved.CSV")
    expected = pd.read_csv(JUMPER / "session/perf_process.csv")
    pd.testing.assert_frame_equal(notebook.variables["loaded_perfdata_df"], expected, check_dtype=False)


def test_an_export_replaces_a_bundle_and_nothing_else(notebook, jumpers, home):
    (home / "gauger.yaml").write_text("profile: {levels: [process]}")
    (jumpers / "notes.txt").write_text("mine")
    notebook.run("%perfmonitor_start", "%export_session jumpers")
    assert sorted(file.name for file in jumpers.glob("[np]*")) == ["notes.txt", "perf_process.csv"]
    (home / "manifest.json").write_text('{"name": "my web app"}')
    assert "another folder" in notebook.refusal("%export_session .")
    assert "my web app" in (home / "manifest.json").read_text()


def run_script(path):
    return subprocess.run([sys.executable, path], capture_output=True, text=True)


def test_a_recorded_script_runs(notebook, home):
    notebook.run("%perfmonitor_start 0.5 --monitor thread", "%perfmonitor_enable_perfreports --level user")
    notebook.run("%start_write_script jobs/my job.py")
    recorded = [
        'from __future__ import annotations\nname = "out"',
        'text = """a\n  b"""\nprint(repr(text))\nopen("ran", "w").close()',
        "!echo $name\n%time total = sum(range(9))",
        "import asyncio\nawait asyncio.sleep(0.05)\ndisplay(total)",
        "%%capture hidden\nprint('not shown')",
        "%perfmonitor_export_cell_history $name.json",
    ]
    for source in recorded:
        assert (
            notebook.run(source.replace("$name.", "{name}.")).text
            == "gauger: recorded for jobs/my job.py, and not run\n"
        )
    notebook.attempt("def", raises=SyntaxError)
    assert "wrote 6 cells" in notebook.run("%end_write_script").out
    assert "name" not in notebook.variables and not (home / "ran").exists()
    notebook.run("after = 1")
    assert notebook.variables["after"] == 1

    done = run_script("jobs/my job.py")
    assert (done.returncode, done.stderr) == (0, "")
    assert "every 0.5 s, with the thread monitor" in done.stdout and "Report: Cell 1, user level" in done.stdout
    assert {"'a\\n  b'", "out", "36"} <= set(done.stdout.splitlines()) and "\nnot shown" not in done.stdout
    assert list(pd.read_csv("my job_cell_history.csv")["raw_cell"][:5]) == recorded[:5]
    assert 3 in set(pd.read_csv("my job_perfdata.csv")["cell_index"])
    assert len(pd.read_json("out.json")) == 5


def test_a_script_that_fails_keeps_its_results(notebook, home):
    notebook.run(
        "%perfmonitor_start", "%start_write_script", "import time; time.sleep(0.05); 1 / 0", "%end_write_script"
    )
    (path,) = home.glob("notebook_script_*.py")
    done = run_script(path)
    assert done.returncode == 1 and "ZeroDivisionError" in done.stderr
    assert 0 in set(pd.read_csv(f"{path.stem}_perfdata.csv")["cell_index"])


def test_a_script_is_bounded_and_outlives_a_bad_path(notebook, home, monkeypatch):
    monkeypatch.setattr(script, "MAX_SCRIPT_CHARACTERS", 15)
    notebook.run("%start_write_script taken", "print(6 * 7)")
    (home / "taken").mkdir()
    assert "neither run nor recorded" in notebook.refusal("print('too much')")
    assert "%end_write_script FILE" in notebook.refusal("%end_write_script")
    notebook.run("%end_write_script free.py")
    assert run_script("free.py").stdout.startswith("42\ngauger: wrote 1 cell")


def test_a_script_that_cannot_be_written_is_refused_at_its_start(notebook, home):
    (home / "plain").touch()
    for path in (".", "plain/x.py", "/proc/nope/x.py"):
        assert f"cannot write {path}: " in notebook.refusal(f"%start_write_script {path}")
    assert notebook.run("print(6 * 7)").out == "42\n"
    before = set(home.iterdir())
    notebook.run("%start_write_script new/x.py")
    assert set(home.iterdir()) == before


@pytest.mark.parametrize("kind, file", [("perfdata", "samples.json"), ("cell_history", "cells.json")])
def test_a_file_to_load_may_be_named_as_one_to_export_is(notebook, kind, file):
    magic, variable = f"%perfmonitor_load_{kind}", f"loaded_{kind}_df"
    notebook.run(f"{magic} {JUMPER / file}")
    bare = notebook.variables.pop(variable)
    notebook.run(f"{magic} --file {JUMPER / file}")
    assert len(bare) and notebook.variables[variable].equals(bare)
    assert "required" in notebook.refusal(magic)
    assert "not allowed" in notebook.refusal(f"{magic} a.csv --file b.csv")


def test_a_session_without_cells_is_reported_whole(notebook):
    shutil.copytree(JUMPER / "session", "bare", ignore=shutil.ignore_patterns("cell_history.csv"))
    assert "no cells, so reports and plots are of the whole recording" in notebook.run("%import_session bare").out
    assert "The whole recording" in notebook.report()
    assert "Memory" in notebook.run("%perfmonitor_plot --metrics memory").text
    for magic in ("%perfmonitor_perfreport --cell 1", "%perfmonitor_plot --cell 0:", "%show_cell_history"):
        assert "cell_history.csv is absent" in notebook.refusal(magic)
