"""Loads the extension, finds each magic, and runs a script that it has recorded."""

import subprocess
import sys
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

shell = InteractiveShell.instance()
shell.run_cell("%load_ext gauger").raise_error()
names = [line.split()[0] for line in Path("magics.txt").read_text().splitlines()[1:]]
assert [name for name in names if shell.find_line_magic(name) is None] == []

for cell in ("%perfmonitor_start 0.1", "pass", "%perfmonitor_export_perfdata", "%perfmonitor_export_cell_history"):
    shell.run_cell(cell).raise_error()
assert len(shell.user_ns["perfdata_df"]) > 0 and "pass" in list(shell.user_ns["cell_history_df"]["raw_cell"])

for cell in ("%start_write_script job.py", "open('ran', 'w').close()", "%end_write_script", "%unload_ext gauger"):
    shell.run_cell(cell).raise_error()
assert not Path("ran").exists()
subprocess.run([sys.executable, "job.py"], check=True)
assert all(Path(name).exists() for name in ("ran", "job_perfdata.csv", "job_cell_history.csv"))
