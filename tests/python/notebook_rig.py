"""A real IPython shell with the extension loaded, and what each of its cells shows."""

from dataclasses import dataclass
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

JUMPER = Path(__file__).with_name("jumper")

BURN = """
import time

def burn(seconds):
    start = time.process_time()
    while time.process_time() - start < seconds:
        pass
"""


@dataclass
class Shown:
    out: str
    err: str
    pages: list

    @property
    def text(self):
        return self.out + "\n".join(page["text/plain"] for page in self.pages)

    @property
    def html(self):
        return "".join(page["text/html"] for page in self.pages)


class Notebook:
    def __init__(self, shell):
        self.shell = shell
        self.variables = shell.user_ns

    def attempt(self, source, raises=None):
        with capture_output() as captured:
            result = self.shell.run_cell(source, store_history=True)
        error = result.error_before_exec or result.error_in_exec
        assert isinstance(error, raises or type(None)), captured.stdout
        assert raises or "Traceback" not in captured.stdout + captured.stderr
        return Shown(captured.stdout, captured.stderr, [output.data for output in captured.outputs])

    def run(self, *sources):
        """Each is a cell. Returns what the last one shows."""
        for source in sources:
            shown = self.attempt(source)
            assert shown.err == "", source
        return shown

    def refusal(self, source):
        shown = self.attempt(source)
        assert shown.text == ""
        assert shown.err.startswith("gauger: ") and shown.err.count("\n") == 1, shown.err
        assert "unexpected" not in shown.err
        return shown.err

    def report(self, arguments=""):
        return self.run(f"%perfmonitor_perfreport --text {arguments}").out

    def cells(self):
        self.run("%perfmonitor_export_cell_history")
        return self.variables["cell_history_df"]

    def samples(self, arguments=""):
        self.run(f"%perfmonitor_export_perfdata {arguments}")
        return self.variables["perfdata_df"]


def figure(report, name):
    """The number after `name` in a text report, as in `CPU time: 0.020 s`."""
    return float(report.split(f"{name}: ")[1].split()[0].lstrip("<"))


def row(report, name):
    """AVG, MIN, MAX and TOTAL."""
    return next(line for line in report.splitlines() if line.startswith(name)).split()[-4:]


@pytest.fixture(name="notebook")
def notebook_fixture(home):
    shell = InteractiveShell.instance(ipython_dir=str(home), config=Config({"HistoryManager": {"enabled": False}}))
    made = Notebook(shell)
    made.run(BURN, "%load_ext gauger")
    yield made
    shell.extension_manager.unload_extension("gauger")
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()
