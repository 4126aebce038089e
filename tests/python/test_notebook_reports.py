"""The monitor, the cells and their reports, in a real IPython shell."""

import dataclasses
import os
import signal
import subprocess
import sys
import time

import gauger
import pytest
from gauger.notebook import build_perfmonitor_magic_adapter, build_perfmonitor_service, cells, sanity
from gauger.notebook.session import MAX_RUNS, without
from notebook_rig import JUMPER, figure, notebook_fixture, row  # noqa: F401

LOCAL_MONITORS = ["thread", "subprocess_python", "native_c"]
COLLECTOR = """
import gauger

class Queue(gauger.Collector):
    columns = [gauger.Column("depth")]

    def read(self):
        """


@pytest.mark.parametrize("monitor", LOCAL_MONITORS)
def test_a_20_ms_cell_has_its_own_cpu_seconds(notebook, monitor):
    notebook.run(f"%perfmonitor_start 60 --monitor {monitor}", "burn(0.2)")
    before = time.process_time()
    notebook.run("burn(0.02)")
    at_most = time.process_time() - before
    report = notebook.report()
    assert "Cell 2," in report and "burn(0.02)" in report
    # The kernel's clock of a running process may trail by one scheduler tick at either end.
    assert 0.02 - 0.005 <= figure(report, "CPU time") <= at_most + 0.005


def test_cells_are_numbered_as_in_jumper(notebook):
    notebook.run("x = 1", "", "# a comment", "%%capture\ny = 2")
    notebook.attempt("1 / 0", raises=ZeroDivisionError)
    notebook.attempt("def", raises=SyntaxError)
    notebook.run("%perfmonitor_help\n%pwd")
    history = notebook.cells()
    assert list(history["cell_index"]) == list(range(6))
    assert list(history["raw_cell"][:5]) == ["x = 1", "# a comment", "%%capture\ny = 2", "1 / 0", "def"]
    assert history["cell_magics"][5] == ["perfmonitor_help", "pwd"]
    assert list(history["duration"]) == list(history["end_time"] - history["start_time"])
    assert abs(history["wallclock_end_time"][5] - time.time()) < 60


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ("2", "Cell 2"),
        ("1:3", "Cells 1 to 3"),
        (":2", "Cells 0 to 2"),
        ("3:", "Cells 3 to 4"),
        ("-1", "Cell 4"),
        ("-3:-1", "Cells 2 to 4"),
        ("1:-2", "Cells 1 to 3"),
        (":", "Cells 0 to 4"),
    ],
)
def test_ranges(notebook, given, named):
    notebook.run("burn(0.01)\n%perfmonitor_start\nburn(0.01)", "1", "2", "3", "4")
    assert f"Report: {named}," in notebook.report(f"--cell {given}  # isn't an argument")


def test_mistakes_get_one_line(notebook):
    assert "%perfmonitor_start" in notebook.refusal("%perfmonitor_perfreport")
    assert "not running" in notebook.refusal("%perfmonitor_stop")
    assert "%perfmonitor_start" in notebook.refusal("%export_session")
    notebook.run("%perfmonitor_start")
    for line, cause in {
        "perfmonitor_perfreport": "no cell with code",
        "perfmonitor_perfreport --cell 0": "no samples of cell 0",
        "perfmonitor_perfreport --cell 99": "has cells 0 to",
        "perfmonitor_perfreport --cell -99:": "has cells 0 to",
        "perfmonitor_perfreport --cell 2:1": "ends before it starts",
        "perfmonitor_perfreport --cell 1-2": "not a range",
        "perfmonitor_perfreport --cell ''": "not a range",
        "perfmonitor_perfreport --cell": "expected one argument",
        "perfmonitor_perfreport --level slurm": "not sampled",
        "perfmonitor_perfreport --level node": "invalid choice",
        "perfmonitor_perfreport --html": "cannot use --html; it takes [--cell",
        "perfmonitor_perfreport 'open": "no closing quotation",
        "perfmonitor_start": "already running",
        "perfmonitor_start fast": "'fast' is not a positive number",
        "perfmonitor_start nan": "not a positive number",
        "perfmonitor_start --monitor magic": "invalid choice",
        "perfmonitor_plot --live 1 2 3": "at most two",
        "perfmonitor_plot --cell 99": "has cells 0 to",
        "perfmonitor_export_perfdata --name 1st": "name of a variable",
        "perfmonitor_export_perfdata a.xlsx": "must end in .csv or .json",
        "perfmonitor_export_perfdata absent/a.csv": "cannot write absent/a.csv: No such file",
        "perfmonitor_export_perfdata a.csv --file b.csv": "not allowed with",
        "perfmonitor_load_perfdata": "required",
        "perfmonitor_load_perfdata absent.csv": "cannot read absent.csv: No such file",
        "import_session absent": "cannot read absent: No such file",
        "end_write_script": "%start_write_script",
    }.items():
        assert cause in notebook.refusal(f"%{line}\nwent_on = {line!r}"), line
        assert notebook.variables["went_on"] == line


def test_a_bad_setting_or_monitor_gets_one_line(notebook, home):
    assert "interval" in notebook.refusal("%perfmonitor_start 0.001")
    assert "Slurm" in notebook.refusal("%perfmonitor_start --monitor slurm_multinode")
    (home / "gauger.yaml").write_text("profile:\n  intervall: 1s\n")
    assert "intervall" in notebook.refusal("%perfmonitor_start")
    (home / "gauger.yaml").write_text("profile: {interval: 250ms, levels: [system]}")
    assert "sampling system every 0.25 s" in notebook.run("%perfmonitor_start").out
    notebook.run("1")
    assert "system level" in notebook.report()


def test_a_failure_of_ours_leaves_the_cell_alone(notebook, monkeypatch):
    notebook.run("%perfmonitor_enable_perfreports")
    monkeypatch.setattr(gauger.Profile, "summary", lambda *_: 1 / 0)
    assert notebook.attempt("x = 5").err == "gauger: unexpected ZeroDivisionError: division by zero\n"
    assert notebook.variables["x"] == 5


def test_a_report_follows_each_cell_with_code(notebook):
    assert notebook.run("%perfmonitor_fast_setup").pages == []
    shown = notebook.run("burn(0.01)")
    assert "Report: Cell 1, process level" in shown.text and "<b>Cell 1</b>" in shown.html
    assert notebook.run("# nothing\n%pwd").pages == []
    notebook.run("%perfmonitor_enable_perfreports --text --level user")
    shown = notebook.run("burn(0.01)")
    assert "Report: Cell 4, user level" in shown.out and shown.pages == []
    assert notebook.run("%perfmonitor_disable_perfreports", "burn(0.01)").text == ""


def test_our_own_work_is_in_no_cell(notebook, monkeypatch):
    summary = gauger.Profile.summary

    def slow(*arguments):
        notebook.variables["burn"](0.3)
        return summary(*arguments)

    notebook.run("%perfmonitor_enable_perfreports")
    with monkeypatch.context() as patch:
        patch.setattr(gauger.Profile, "summary", slow)
        notebook.run("burn(0.05)", "burn(0.05)\n%perfmonitor_perfreport\nburn(0.05)")
    assert 0.13 < figure(notebook.report("--cell 1:2"), "CPU time") < 0.3


@pytest.mark.parametrize(
    ("holes", "left"),
    [
        ([], [(1, 3), (5, 8)]),
        ([(0, 0.5), (2, 2.5), (6, 7), (9, 10)], [(1, 2), (2.5, 3), (5, 6), (7, 8)]),
        ([(2, 6)], [(1, 2), (6, 8)]),
        ([(0, 9)], []),
    ],
)
def test_windows_less_holes(holes, left):
    assert without([(1, 3), (5, 8)], holes) == left


def test_reports_outlive_a_stop_and_a_restart(notebook):
    notebook.run("%perfmonitor_start", "burn(0.05)")
    before = notebook.report("--cell 1")
    assert "stopped after" in notebook.run("%perfmonitor_stop").out
    notebook.run("unwatched = 4")
    assert notebook.report() == before
    notebook.run("%perfmonitor_start 0.5 --monitor thread", "burn(0.1)")
    assert notebook.report("--cell 1") == before
    both = notebook.report("--cell 1:7")
    assert "Cells 1 to 3," in both and "Cells 6 to 7," in both and "2 had no samples" in both
    samples = notebook.samples()
    assert samples["time"].is_monotonic_increasing and {1, 7} <= set(samples["cell_index"].dropna())
    assert 4 not in set(samples["cell_index"].dropna())


def test_a_killed_sampler_is_told_once(notebook):
    notebook.run("%perfmonitor_start", "burn(0.02)")
    profiler = gauger.current_profiler()
    os.kill(profiler.nodes[0].sampler_pid, signal.SIGKILL)
    deadline = time.monotonic() + 30
    while profiler.running and time.monotonic() < deadline:
        time.sleep(0.02)
    assert "ended by itself" in notebook.refusal("x = 1")
    assert "Cell 1," in notebook.report()
    assert "sampling" in notebook.run("%perfmonitor_start").out


def test_a_span_shares_the_monitor_and_unloading_ends_it(notebook):
    notebook.run("%perfmonitor_start", "import gauger\nwith gauger.span('step'):\n    burn(0.01)")
    profiler = gauger.current_profiler()
    assert [span.name for span in profiler.spans] == ["step"]
    notebook.run("%reload_ext gauger")
    assert not profiler.running and gauger.current_profiler() is None
    assert len(notebook.cells()) == 0
    notebook.run("%unload_ext gauger")
    assert notebook.shell.find_line_magic("perfmonitor_start") is None


def test_gpus_and_own_columns(notebook, simulate, home):
    simulate(
        "devices: [{name: a, model: '<b>A100', memory: 40GiB}, {name: b}]\n"
        f"processes: [{{device: a, pid: {os.getpid()}, memory: 10GiB, load: 0.9}}]"
    )
    (home / "lab.py").write_text(COLLECTOR + "return {'depth': 7}")
    (home / "gauger.yaml").write_text("profile: {collectors: {queue: {python: 'lab.py:Queue'}}}")
    notebook.run("%perfmonitor_start 0.1", "time.sleep(1.5)")
    shown = notebook.run("%perfmonitor_perfreport")
    assert row(shown.text, "GPU Util (Across 1 GPU)")[2] == "90.00"
    assert row(shown.text, "GPU Memory (GB)")[2:] == ["10.00", "40.00"]
    assert row(shown.text, "queue.depth") == ["7.00", "7.00", "7.00", "-"]
    assert "GPU-UTIL-BOUND: " in shown.text and "SIMULATED" in shown.text and figure(shown.text, "GPU energy") > 0
    assert "&lt;b&gt;A100" in shown.html and "<b>A100" not in shown.html
    assert "1 x <b>A100, 40.0 GiB" in notebook.run("%perfmonitor_resources").out


def test_resources_and_help_need_no_monitor(notebook):
    assert f"CPUs: {len(os.sched_getaffinity(0))} of" in notebook.run("%perfmonitor_resources").out
    help_text = notebook.run("%perfmonitor_help").out
    assert len(cells.MAGICS) == 19 and all(f"%{name}" in help_text for name in cells.MAGICS)
    assert "--check-sanity" in notebook.run("%perfmonitor_start --help").out


def test_cell_text_stays_text(notebook):
    hostile = "'<img src=x onerror=alert(1)> \x1b[2J \u202e'; needle = 1"
    notebook.run("%perfmonitor_start", "hay = 1", hostile)
    for magic in ("%perfmonitor_perfreport", "%cell_history"):
        shown = notebook.run(magic)
        assert "&lt;img" in shown.html and "<img" not in shown.html
        assert r"\x1b[2J \u202e" in shown.text and "\x1b" not in shown.text
    found = notebook.run("%show_cell_history NEEDLE").text
    assert "needle = 1" in found and "hay" not in found


def test_history_is_bounded_and_keeps_its_numbers(notebook, monkeypatch):
    monkeypatch.setattr(cells, "MAX_CELLS", 5)
    notebook.run("%perfmonitor_start", *map(str, range(1, 10)))
    assert list(notebook.cells()["cell_index"]) == [5, 6, 7, 8, 9]
    assert "has cells 6 to 10" in notebook.refusal("%perfmonitor_perfreport --cell 2")
    assert "Cells 7 to 9," in notebook.report("--cell :9")


def test_text_and_runs_are_bounded():
    service = build_perfmonitor_service()
    for number in range(40):
        service.begin_cell(str(number) * 2_000_000)
        service.end_cell()
    kept = list(service.session.history)
    assert [cell.index for cell in kept] == list(range(24, 40))
    assert len(kept[-1].source) == 1 << 20 and kept[-1].source.endswith("# cut: it had 4,000,000 characters")
    for _ in range(MAX_RUNS + 1):
        service.start_monitoring(monitor_type="thread")
        service.close()
    assert len(service.session.runs) == MAX_RUNS


@pytest.mark.parametrize("monitor", LOCAL_MONITORS)
def test_each_monitor_passes_the_sanity_check(notebook, monitor):
    out = notebook.run(f"%perfmonitor_start --check-sanity --monitor {monitor}").out
    assert f"sanity check of the {monitor} monitor PASSED" in out and "sampling" in out


def test_the_sanity_check_can_fail(notebook, home):
    with gauger.Profiler(0.1, levels=["process"]) as profiler:
        load = sanity.apply_load(profiler)
    assert sanity.problems_of(profiler, load) == []
    missed = dataclasses.replace(load, cpu_seconds=load.cpu_seconds * 10, written_bytes=1 << 40)
    assert ["CPU" in problem for problem in sanity.problems_of(profiler, missed)] == [True, False]
    (home / "gauger.yaml").write_text("profile: {collectors: {queue: {python: 'lab.py:Queue'}}}")
    (home / "lab.py").write_text(COLLECTOR + "raise OSError")
    shown = notebook.attempt("%perfmonitor_start --check-sanity")
    assert "FAILED: the collector queue gave no values" in shown.err and "sampling" in shown.out


def test_jumpers_python_api_needs_no_ipython():
    program = """
import sys
sys.modules["IPython"] = None
from gauger.notebook import build_perfmonitor_service

service = build_perfmonitor_service()
service.start_monitoring(1.0)
with service.monitored():
    sum(range(100_000))
service.show_perfreport(cell_range=(0, 0))
assert "pandas" not in sys.modules
service.export_perfdata(file="perf.csv")
service.stop_monitoring()
"""
    out = subprocess.run([sys.executable, "-c", program], check=True, capture_output=True, text=True).stdout
    assert "Report: Cell 0," in out and "to perf.csv" in out


def test_a_service_takes_jumpers_arguments(notebook, home):
    service = build_perfmonitor_service(True, "A batch job.", display_disabled=True, visualizer_backend="Plotly")
    notebook.variables["service"] = service
    service.start_monitoring()
    with service.monitored():
        pass
    service.stop_monitoring()
    shown = notebook.run("service.show_perfreport()\nservice.plot_performance(save_jpeg='a.jpg')")
    assert "Report: Cell 0," in shown.out and shown.out.endswith("no plot is drawn: A batch job.\n")
    assert not shown.pages and not (home / "a.jpg").exists()


def test_the_adapter_takes_the_magics_lines(capsys):
    adapter = build_perfmonitor_magic_adapter(plots_disabled=True, display_disabled=True)
    adapter.perfmonitor_enable_perfreports("--level user --interval 0.5")
    for source, skips_report in (("first()", True), ("second()", False)):
        adapter.on_pre_run_cell(source, [], skips_report)
        adapter.on_post_run_cell("")
    with adapter.monitored():
        pass
    adapter.close()
    out = capsys.readouterr().out
    assert [f"Report: Cell {n}, user level" in out for n in range(3)] == [False, True, True]
    assert list(adapter.perfmonitor_export_cell_history("--name ran")["ran"]["raw_cell"][:2]) == ["first()", "second()"]
    with pytest.raises(gauger.GaugerError, match="cannot use --fast"):
        adapter.perfmonitor_start("--fast")
    assert not hasattr(adapter, "start_write_script")


def test_terminal_ipython_prints_plain_reports():
    typed = (
        f"%load_ext gauger\n%perfmonitor_fast_setup\nsum(range(9))\n%cell_history\n%import_session {JUMPER}/session\n"
    )
    done = subprocess.run(
        [sys.executable, "-m", "IPython", "--simple-prompt", "--no-banner"], input=typed, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "Report: Cell 1," in done.stdout and "CPU Util" in done.stdout and "<div" not in done.stdout


def test_stop_tells_the_share_of_missed_samples(notebook):
    notebook.run("%perfmonitor_start 0.05")
    profiler = gauger.current_profiler()
    os.kill(profiler.nodes[0].sampler_pid, signal.SIGSTOP)
    time.sleep(0.5)
    os.kill(profiler.nodes[0].sampler_pid, signal.SIGCONT)
    out = notebook.run("time.sleep(0.2)", "%perfmonitor_stop").out
    met, missed = profiler.summary().samples, profiler.summary().missed_samples
    assert missed >= 5 and f"missed {missed} of {met + missed} samples ({missed / (met + missed):.1%})" in out
