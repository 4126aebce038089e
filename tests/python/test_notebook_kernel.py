"""The example notebook, and an interrupt, in a real Jupyter kernel outside the checkout."""

import re
from pathlib import Path

import nbformat
import pytest
from gauger.notebook.cells import MAGICS
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from notebook_rig import figure

TOUR = Path(__file__).resolve().parents[2] / "examples/tour.ipynb"


def text_of(outputs):
    return "".join(output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs)


def test_the_tour_runs(home):
    tour = nbformat.read(TOUR, as_version=4)
    NotebookClient(tour, timeout=120, resources={"metadata": {"path": home}}).execute()
    cells = [cell for cell in tour.cells if cell.cell_type == "code"]
    used = {name for cell in cells for name in re.findall(r"^%(\w+)", cell.source, re.MULTILINE)}
    assert used == {*MAGICS, "load_ext"} - {"cell_history"}
    assert [output for cell in cells for output in cell.outputs if output.get("name") == "stderr"] == []

    def outputs(start):
        return next(cell.outputs for cell in cells if cell.source.startswith(start))

    assert "PASSED" in text_of(outputs("%perfmonitor_start"))
    (long,) = outputs("%perfmonitor_perfreport")
    assert "<code>compute(2)</code>" in long.data["text/html"]
    assert figure(long.data["text/plain"], "CPU time") == pytest.approx(2.1, abs=0.11)
    short = text_of(outputs("%perfmonitor_perfreport --text"))
    assert "Cell 5," in short and 0.015 <= figure(short, "CPU time") < 0.06
    assert short.strip() in text_of(outputs("%export_session"))
    assert figure(text_of(outputs("for _ in")), "CPU time") > 0.05
    assert "Cells 3 to 9, user level" in text_of(outputs("%perfmonitor_perfreport --cell 3:9"))
    for plot in ("%perfmonitor_plot --metrics", "%perfmonitor_plot --live"):
        assert any("text/html" in output.get("data", {}) for output in outputs(plot)), plot
    assert "49999995000000" not in text_of(outputs('print("the sum'))
    assert "the sum is 49999995000000" in text_of(outputs("!cd"))
    assert {file.name for file in (home / "tour-output").iterdir()} == {
        *("samples.csv", "cells.json", "session.zip"),
        *("job.py", "job_perfdata.csv", "job_cell_history.csv"),
    }


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    manager, client = start_new_kernel(cwd=str(tmp_path_factory.mktemp("kernel")))

    def run(source):
        """The cell's status and its text. The kernel is interrupted if it prints `waiting`."""
        printed = []

        def hear(message):
            printed.append(message["content"].get("text", ""))
            if printed[-1].startswith("waiting"):
                manager.interrupt_kernel()

        reply = client.execute_interactive(source, output_hook=hear, stop_on_error=False, timeout=60)
        return reply["content"].get("ename", "ok"), "".join(printed)

    run("%load_ext gauger\nimport gauger, time")
    yield run
    client.stop_channels()
    manager.shutdown_kernel()


@pytest.mark.parametrize("monitor", ["native_c", "subprocess_python", "thread"])
def test_an_interrupt_does_not_end_the_monitor(kernel, monitor):
    kernel(f"%perfmonitor_start 0.1 --monitor {monitor}")
    assert kernel("print('waiting', flush=True); time.sleep(50)")[0] == "KeyboardInterrupt"
    assert "time.sleep(50)" in kernel("%perfmonitor_perfreport --text")[1]
    busy = "start = time.thread_time()\nwhile time.thread_time() - start < 0.2: pass"
    assert kernel(busy) == ("ok", "")
    assert figure(kernel("%perfmonitor_perfreport --text")[1], "CPU time") >= 0.19
    assert kernel("print(gauger.current_profiler().running)\n%perfmonitor_stop")[1].startswith("True\ngauger: stopped")
