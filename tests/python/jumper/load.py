"""Has the real JUmPER import the session that is named, plot it, and load its tables. Fails if it cannot."""

import sys
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

session = Path(sys.argv[1])
shell = InteractiveShell.instance()
for cell in [
    "%load_ext jumper_extension",
    f"%perfmonitor_load_perfdata {session}/perf_process.csv",
    f"%perfmonitor_load_cell_history {session}/cell_history.csv",
    f"%import_session {session}",
    "%perfmonitor_resources",
    "%perfmonitor_plot --backend matplotlib --metrics cpu_summary,memory,io_write --cell 1:2 --save-jpeg plot.jpg",
    "assert len(loaded_perfdata_df) and len(loaded_cell_history_df) and open('plot.jpg', 'rb').read()",
]:
    shell.run_cell(cell, store_history=True).raise_error()
