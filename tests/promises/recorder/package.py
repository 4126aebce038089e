"""Records the package's part: package.py GIVEN DRAFT BUILD, in a Python that has it with the extra `notebook`."""

import dataclasses
import inspect
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[1])]

import gauger
from gauger.notebook import Service, build_perfmonitor_magic_adapter
from gauger.notebook.arguments import parsers
from pins import Names, lines_of
from python_surface import parameters_of, said_of
from writing import write_json

# A user makes these. Other classes come from calls, so their constructors are ours.
CONSTRUCTED = {"Collector", "Column", "Profiler", "Session"}
# The extension's own calls, which no page describes.
INTERNAL = {f"{Service.__name__}.{name}" for name in ("begin_cell", "end_cell")}


def public_names():
    for module in (gauger, gauger.notebook):
        yield from ((module, name) for name in module.__all__ if not inspect.ismodule(getattr(module, name)))
    yield gauger, "__version__"
    for module in (gauger.readings, gauger.summary, gauger.description):
        own = (one for one in vars(module).values() if getattr(one, "__module__", None) == module.__name__)
        yield from ((module, one.__name__) for one in own if dataclasses.is_dataclass(one))


def surface():
    """For each name its parameters, or None if it is not called."""
    found = {}
    for module, name in public_names():
        thing, path = getattr(module, name), f"{module.__name__}:{name}"
        found[path] = parameters_of(thing) if inspect.isroutine(thing) or name in CONSTRUCTED else None
        if not inspect.isclass(thing) or issubclass(thing, Exception):
            continue
        for member in sorted({*dir(thing), *getattr(thing, "__annotations__", ())}):
            if (member[0] != "_" or member in ("__enter__", "__exit__")) and f"{name}.{member}" not in INTERNAL:
                one = getattr(thing, member, None)
                found[f"{path}.{member}"] = parameters_of(one) if inspect.isroutine(one) and member[0] != "_" else None
    return found


def require_every_magic(given):
    lines = lines_of(given / "magics.txt")
    for name, parser in parsers().items():
        used = {word for line in lines if line.split()[0] == name for word in line.split()}
        flags = {flag for action in parser._actions for flag in action.option_strings}
        assert used >= {name, *flags} or name.endswith("_write_script"), f"magics.txt lacks {({name, *flags}) - used}"


def store(build, files):
    command = [build / "bin/gauger", "profile", "--simulate", "steady.yaml", "--level", "system", "--interval", "300ms"]
    subprocess.run([*command, "--config", "stored-profile.yaml", "--output", "run", "--", "sleep", "1"], check=True)
    # The other files are for people and other programs.
    shutil.copytree("run", files / "profile", ignore=lambda _, names: set(names) - {"samples.tsv"})

    notebook = build_perfmonitor_magic_adapter()
    notebook.perfmonitor_start("0.3")
    for cell in ("total = sum(range(10**6))", "=SUM(A1)\nprint('ø, \"訓練\"')"):
        notebook.on_pre_run_cell(cell, [], True)
        time.sleep(0.4)
        notebook.on_post_run_cell(None)
    notebook.perfmonitor_stop()
    notebook.export_session(str(files / "session.zip"))
    for ending in ("csv", "json"):
        notebook.perfmonitor_export_perfdata(str(files / f"rates.{ending}"))
        notebook.perfmonitor_export_cell_history(str(files / f"cells.{ending}"))


def columns_of(file):
    names = Names()
    names.add_csv(file.read_text())
    return names.written()


def main(given, draft, build):
    require_every_magic(given)
    files = draft / "files"
    files.mkdir()
    with tempfile.TemporaryDirectory() as home:
        os.chdir(shutil.copytree(given, home, dirs_exist_ok=True))
        own = {"HOME": home, "SLURMD_NODENAME": "gpu02", "GAUGER_CONFIG": "notebook.yaml"}
        os.environ.update(own)
        store(build, files)
        write_json(draft / "files.json", {file.name: said_of(file) for file in sorted(files.iterdir())}, 3)
    columns = {file.name: columns_of(file) for file in sorted(files.glob("*.csv"))}
    write_json(draft / "python.json", {"names": surface(), "columns": columns})


main(*map(Path, sys.argv[1:]))
