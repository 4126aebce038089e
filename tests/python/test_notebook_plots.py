"""What %perfmonitor_plot asks of gauger.plots."""

import time
from dataclasses import dataclass
from pathlib import Path

import gauger
import pytest
from gauger import plots
from gauger.plots.chart import chart_of
from notebook_rig import JUMPER, notebook_fixture  # noqa: F401

RESTARTED = ("%perfmonitor_start", "burn(0.05)", "%perfmonitor_stop", "%perfmonitor_start", "burn(0.05)")


@dataclass
class Asked:
    profile: gauger.Profile
    cells: list
    request: plots.Request
    stopped: bool = False

    def stop(self):
        self.stopped = True


@pytest.fixture
def asked(monkeypatch):
    found = []

    def show(profile, cells, request):
        found.append(Asked(profile, cells(), request))
        return found[-1] if request.live_every else None

    monkeypatch.setattr(plots, "show", show)
    return found


def test_arguments_and_defaults(notebook, asked):
    notebook.run("%perfmonitor_start", "1", "2", "%perfmonitor_plot")
    assert asked[-1].request == plots.Request() and asked[-1].profile is gauger.current_profiler()
    assert [(cell.index, cell.end is None) for cell in asked[-1].cells] == [(n, n == 3) for n in range(4)]
    notebook.run(
        "%perfmonitor_plot --metrics 'memory, cpu' --cell -3:2 --level user --backend matplotlib "
        "--save-jpeg a.jpg --pickle a.pkl"
    )
    assert asked[-1].request == plots.Request(
        ("memory", "cpu"), "user", 1, 2, backend="matplotlib", jpeg_file=Path("a.jpg"), pickle_file=Path("a.pkl")
    )
    notebook.run("%perfmonitor_enable_perfreports --level system", "%perfmonitor_plot --metrics memory")
    assert asked[-1].request == plots.Request(("memory",), "system", backend="matplotlib")


def test_live_plots_are_bounded_and_end_with_the_monitor(notebook, asked):
    notebook.run("%perfmonitor_start", *(f"%perfmonitor_plot --live {more}" for more in ("", "1", "0.5 60", "", "")))
    assert [(one.request.live_every, one.request.live_window) for one in asked[:3]] == [(2, 120), (1, 120), (0.5, 60)]
    assert [one.stopped for one in asked] == [True, False, False, False, False]
    notebook.run("%perfmonitor_stop")
    assert all(one.stopped for one in asked)
    assert "running monitor" in notebook.refusal("%perfmonitor_plot --live")


def test_a_plot_spans_a_restart_with_a_gap(notebook, asked):
    notebook.run(*RESTARTED, "%perfmonitor_plot")
    memory = asked[-1].profile.frame()["memory"]
    assert asked[-1].profile.extent[0] < asked[-1].cells[1].end and memory.isna().sum() == 1
    assert memory.notna().iloc[[0, -1]].all()


def test_imported_and_restarted_sessions_are_drawn(notebook, home):
    notebook.run(*RESTARTED)
    assert "Memory" in notebook.run("%perfmonitor_plot --metrics memory").text
    notebook.run(
        f"%import_session {JUMPER}/session", "%perfmonitor_plot --metrics gpu_util --cell 1:3 --save-jpeg a.jpg"
    )
    assert (home / "a.jpg").read_bytes().startswith(b"\xff\xd8")
    assert "heat" in notebook.refusal("%perfmonitor_plot --metrics heat")


@pytest.fixture
def charts(monkeypatch):
    """What each plot would show. To draw one takes 0.2 s, and 20,000 calls to write."""
    found = []

    def show(profile, cells, request):
        with open("/dev/null", "wb", buffering=0) as sink:
            for _ in range(20_000):
                sink.write(b"x")
        time.sleep(0.2)
        profile.mark()
        found.append(chart_of(profile, cells(), request))

    monkeypatch.setattr(plots, "show", show)
    return found


def test_plots_leave_out_our_own_magics(notebook, charts):
    plot, work = "%perfmonitor_plot --metrics io_write_count", "time.sleep(0.1)"
    notebook.run("%perfmonitor_start 60", work, plot, f"{plot}\n{work}", f"{work}\n{plot}")
    marked = [[mark.label for mark in chart.marks] for chart in charts]
    assert (marked[0], marked[2]) == (["#1"], ["#1", "#3", "#4"])
    durations = notebook.cells()["duration"]
    assert 0.3 <= charts[2].timeline.right <= durations[[1, 3, 4]].sum() - 0.4
    for chart in charts:
        (panel,) = chart.panels
        assert panel.series[0].line and panel.top < 5000
    assert "only gauger's own magics were sampled in cell 2" in notebook.refusal(f"{plot} --cell 2")
