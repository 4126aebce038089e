"""Each magic's arguments, and the help that is made from them."""

from __future__ import annotations

import argparse
import io
import keyword
import math
import shlex
import textwrap
from functools import cache
from typing import NoReturn

from ..errors import GaugerError
from .session import LEVELS

MONITORS = ("default", "native_c", "subprocess_python", "thread", "slurm_multinode")

_LEGEND = """\
LEVEL    process (this kernel and its descendants), user, system, or slurm (inside a job)
RANGE    5, 2:8, :5, 3: or -3:-1. Cells count from 0 since %load_ext, and both ends are included.
MONITOR  default, native_c, subprocess_python, thread or slurm_multinode
METRICS  cpu_summary, cpu, memory, io_read, io_write, io_read_count, io_write_count, gpu_util, gpu_band, gpu_mem,
         the last three with _summary, or the subsets cpu_all, mem, io, gpu, gpu_all and network"""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise GaugerError(f"{self.prog}: {message}")

    def synopsis(self) -> str:
        return f"{self.prog} {self.usage}".strip()


def _seconds(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number of seconds")
    return number


def _variable(text: str) -> str:
    if not text.isidentifier() or keyword.iskeyword(text):
        raise argparse.ArgumentTypeError(f"'{text}' cannot be the name of a variable")
    return text


def _add_report_options(parser: Parser) -> None:
    parser.add_argument("--cell")
    parser.add_argument("--level", choices=LEVELS)
    parser.add_argument("--text", action="store_true")


def _add_file(parser: Parser, *, required: bool) -> None:
    file = parser.add_mutually_exclusive_group(required=required)
    file.add_argument("bare_file", nargs="?", metavar="FILE")
    file.add_argument("--file")


def _add_export_options(parser: Parser) -> None:
    _add_file(parser, required=False)
    parser.add_argument("--name", type=_variable)


@cache
def parsers() -> dict[str, Parser]:
    """By the magic's name."""
    found: dict[str, Parser] = {}

    def magic(name: str, usage: str, description: str) -> Parser:
        found[name] = Parser(f"%{name}", usage, description, add_help=False)
        return found[name]

    magic("perfmonitor_fast_setup", "", "Starts the monitor, with a report after each cell.")
    start = magic("perfmonitor_start", "[SECONDS] [--monitor MONITOR] [--check-sanity]", "Starts sampling.")
    start.add_argument("interval", nargs="?", type=_seconds)
    start.add_argument("--monitor", choices=MONITORS, default="default")
    start.add_argument("--check-sanity", action="store_true")
    magic("perfmonitor_stop", "", "Stops sampling. Reports, plots and exports still work.")
    magic("perfmonitor_resources", "", "Shows the CPUs, the memory and the GPUs.")

    usage = "[--cell RANGE] [--level LEVEL] [--text]"
    _add_report_options(magic("perfmonitor_perfreport", usage, "Reports on some cells, or the latest with code."))
    usage = "[--level LEVEL] [--interval SECONDS] [--text]"
    each = magic("perfmonitor_enable_perfreports", usage, "Reports after each cell, and starts the monitor if need be.")
    _add_report_options(each)
    each.add_argument("--interval", type=_seconds)
    magic("perfmonitor_disable_perfreports", "", "Ends those reports.")

    usage = (
        "[--metrics METRICS] [--cell RANGE] [--level LEVEL] [--backend plotly|matplotlib] "
        "[--save-jpeg FILE] [--pickle FILE] [--live [EVERY [WINDOW]]]"
    )
    plot = magic("perfmonitor_plot", usage, "Plots the samples, with the cells marked.")
    for option in ("--metrics", "--cell", "--save-jpeg", "--pickle"):
        plot.add_argument(option)
    plot.add_argument("--level", choices=LEVELS)
    plot.add_argument("--backend", choices=("matplotlib", "plotly"))
    plot.add_argument("--live", nargs="*", type=_seconds)

    magic("show_cell_history", "[TEXT]", "Lists the cells, or those with TEXT.").add_argument("words", nargs="*")
    magic("cell_history", "[TEXT]", "The same.").add_argument("words", nargs="*")

    usage = "[[--file] FILE] [--level LEVEL] [--name VARIABLE]"
    samples = magic("perfmonitor_export_perfdata", usage, "Writes the samples as CSV or JSON, or into perfdata_df.")
    _add_export_options(samples)
    samples.add_argument("--level", choices=LEVELS)
    usage = "[[--file] FILE] [--name VARIABLE]"
    _add_export_options(magic("perfmonitor_export_cell_history", usage, "The same for cells, or into cell_history_df."))
    usage = "[--file] FILE"
    _add_file(magic("perfmonitor_load_perfdata", usage, "Reads into loaded_perfdata_df."), required=True)
    _add_file(magic("perfmonitor_load_cell_history", usage, "Reads into loaded_cell_history_df."), required=True)
    magic("export_session", "[FOLDER|FILE.zip]", "Saves the samples and the cells.").add_argument("path", nargs="?")
    magic("import_session", "FOLDER|FILE.zip", "Turns to a saved session, ours or JUmPER's.").add_argument("path")

    record = magic("start_write_script", "[FILE]", "Records the cells that follow, without running them.")
    record.add_argument("words", nargs="*")
    write = magic("end_write_script", "[FILE]", "Writes them as a script that runs under the monitor.")
    write.add_argument("words", nargs="*")
    magic("perfmonitor_help", "", "Shows this.")
    return found


def _words(line: str) -> list[str]:
    """As a shell splits them: a `#` starts a comment only where a word would start."""
    stream = io.StringIO(line)
    lexer = shlex.shlex(stream, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    words: list[str] = []
    while not line[stream.tell() :].lstrip().startswith("#") and (word := lexer.get_token()) is not None:
        # argparse would take the range -3:-1 for an option.
        if words[-1:] == ["--cell"] and not word.startswith("--"):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def parse(name: str, line: str) -> argparse.Namespace:
    parser = parsers()[name]
    try:
        words = _words(line)
    except ValueError as error:
        parser.error(str(error).lower())
    arguments, unknown = parser.parse_known_args(words)
    if unknown:
        parser.error(f"cannot use {shlex.join(unknown)}; it takes {parser.usage or 'no arguments'}")
    return arguments


def help_of(name: str) -> str:
    parser = parsers()[name]
    synopsis = textwrap.fill(parser.synopsis(), 100, subsequent_indent=" " * 8, break_on_hyphens=False)
    return f"{synopsis}\n    {parser.description}"


def help_text() -> str:
    return "\n".join([*map(help_of, parsers()), "", _LEGEND])
