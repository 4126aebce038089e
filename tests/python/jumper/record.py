"""Runs a few cells under the real JUmPER, and leaves its files in the working folder."""

import os
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

Path("scenario.yaml").write_text(f"""
devices: [{{name: a, memory: 40GiB}}, {{name: b, memory: 40GiB}}]
processes: [{{device: a, pid: {os.getpid()}, memory: 10GiB, load: 0.9}}]
""")
os.environ["GAUGER_SCENARIO"] = "scenario.yaml"
shell = InteractiveShell.instance()
for cell in [
    "%load_ext jumper_extension",
    "%perfmonitor_start 0.4 --monitor thread",
    "import hashlib, time\n\nwhile time.thread_time() < 4:\n    hashlib.sha256(bytes(1 << 22))",
    "'-' * 40",
    'time.sleep(1)  # "idle", <b>',
    "%perfmonitor_perfreport --cell 1 --text",
    "%export_session session",
    "%perfmonitor_export_perfdata --file samples.json",
    "%perfmonitor_export_cell_history --file cells.json",
    "%perfmonitor_stop",
]:
    shell.run_cell(cell, store_history=True).raise_error()
