#!/usr/bin/env python3
"""What a live plot adds to a real kernel's processor time, beside the same view redrawn with matplotlib.

It needs the notebook extra, nbclient and ipykernel.
"""

import os
import tempfile

import nbclient
import nbformat

# Ten times the default rates, so the window has the default's 120 samples and an update does the same work.
KERNEL = """
import time
from gauger import Profiler
from gauger.plots import Request, live, output, show

live._MOST_CPU = 1
profiler = Profiler(0.1)
time.sleep(12)
real_content = live.Window.content


def measure(content, seconds=8):
    updates = []
    live.Window.content = lambda window, state: updates.append(1) or content(window, state)
    view = show(profiler, list, Request(live_every=0.2, live_window=12)) if content else None
    updates.clear()
    before = time.process_time()
    time.sleep(seconds)
    spent, count = time.process_time() - before, len(updates)
    if view:
        view.stop()
    return spent, count


idle, _ = measure(None)
ours = measure(real_content)
theirs = measure(lambda window, state: output.content_of(window.chart(state), "matplotlib"))
ours, theirs = ((spent - idle) / count for spent, count in (ours, theirs))
print(f"An update takes {ours * 1000:.1f} ms of the kernel's CPU time, or {ours / 2:.2%} of a CPU at one every 2 s.")
print(f"With matplotlib it would take {theirs * 1000:.0f} ms, {theirs / ours:.0f} times as much.")
"""


def main() -> None:
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(KERNEL)])
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(IPYTHONDIR=folder, GAUGER_CONFIG=os.devnull, GAUGER_SLURM="off")
        nbclient.NotebookClient(notebook, timeout=300).execute()
    print("".join(output.text for output in notebook.cells[0].outputs if output.output_type == "stream"), end="")


if __name__ == "__main__":
    main()
