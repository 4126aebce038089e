"""The live view's thread, with a stand-in for the kernel's publisher, and plots under nbclient."""

import gc
import queue
import sys
import threading
import weakref
from types import SimpleNamespace

import nbclient
import nbformat
import pytest
from gauger import Profiler
from gauger.plots import Request, live

LIVE = Request(live_every=0.001, live_window=1)


class Screen:
    """Takes what ipykernel's display publisher takes, and keeps only each output's plain text."""

    def __init__(self):
        self.updates = queue.Queue()
        self.shell = SimpleNamespace(display_pub=self)

    def publish(self, data, metadata=None, *, transient=None, update=False):
        if update:
            self.updates.put(data["text/plain"])

    def next(self):
        return self.updates.get(timeout=30)

    def show(self, profiler, cells=list):
        return live.Live(self.shell, live.Window(profiler, cells, LIVE), LIVE.live_every)


def test_it_ends_with_the_profiler_and_lets_it_go():
    screen, profiler = Screen(), Profiler(0.01)
    view, remains = screen.show(profiler), weakref.ref(profiler)
    assert screen.next().startswith("Live")
    profiler.stop()
    while not screen.next().startswith("Ended"):
        pass
    view.stop()
    del profiler
    gc.collect()
    assert not view.running and remains() is None


def test_updates_leave_no_objects_behind(monkeypatch):
    monkeypatch.setattr(live, "_MOST_CPU", 1000)
    screen = Screen()

    def held_after(updates):
        view = screen.show(profiler)
        for _ in range(updates):
            screen.next()
        while_live = sys.getallocatedblocks()
        view.stop()
        screen.updates.queue.clear()
        gc.collect()
        return len(gc.get_objects()), while_live

    with Profiler(0.01) as profiler:
        (objects, blocks), (later_objects, later_blocks) = held_after(200), held_after(400)
    assert later_objects - objects < 100
    # Those of the update that is being drawn come and go.
    assert later_blocks - blocks < 4000


def test_only_the_latest_views_stay_live():
    with Profiler(0.01) as profiler:
        views = [Screen().show(profiler) for _ in range(6)]
        assert [view.running for view in views] == [False] * 2 + [True] * 4
        for view in views:
            view.stop()
    assert "gauger-live" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_failure_is_one_line_in_its_own_output():
    def cells():
        if threading.current_thread() is not threading.main_thread():
            raise ValueError("no\ncells")
        return []

    screen = Screen()
    with Profiler(0.01) as profiler:
        view = screen.show(profiler, cells)
        assert screen.next() == "gauger: the live plot ended: no cells"
        view.stop()


def test_without_a_browser_plots_are_saved_and_stay_in_their_cells():
    sources = {
        "start": "%load_ext gauger\n%perfmonitor_start 0.02\nimport sys, time",
        "live": "%perfmonitor_plot --live 0.02 5",
        "captured": "%%capture caught\ntime.sleep(1)",
        "busy": "time.sleep(0.5); print(len(caught.outputs))",
        "controls": "for _ in range(9):\n    %perfmonitor_plot",
        "widgets": """
import ipywidgets
count = len(ipywidgets.widgets.widget._instances)
%perfmonitor_plot
assert len(ipywidgets.widgets.widget._instances) == count""",
        "no widgets": "sys.modules['ipywidgets'] = None\n%perfmonitor_plot",
        "stop": "%perfmonitor_stop",
    }
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources.values()])
    nbclient.NotebookClient(notebook, timeout=120, startup_timeout=120).execute()
    outputs = dict(zip(sources, (cell.outputs for cell in notebook.cells), strict=True))
    (view,) = outputs["live"]
    assert "Ended" in view.data["text/html"] and "#2" in view.data["text/html"]
    assert outputs["captured"] == [] and [output.text for output in outputs["busy"]] == ["0\n"]
    assert set(outputs["controls"][-1].data) == {"application/vnd.plotly.v1+json", "text/html", "text/plain"}
    plot, hint = outputs["no widgets"]
    assert "<svg" in plot.data["text/html"] and "pip install ipywidgets" in hint.text
