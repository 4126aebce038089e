"""Reports, the cell history and the resources as plain text."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from ..description import Description
from .cells import Cell
from .output import aligned, counted, printable
from .report import METRIC_HEADINGS, SIMULATED, UNKNOWN, Report, seconds, size

HISTORY_HEADINGS = ("Cell", "Duration", "Start", "End", "Code")


def report_text(report: Report) -> str:
    table = aligned([METRIC_HEADINGS, *(metric.texts for metric in report.metrics)])
    lines = [
        f"Performance Report: {report.subject}, {report.level} level",
        *([f"  {report.code}"] if report.code else []),
        *([SIMULATED] if report.simulated else []),
        f"Duration: {report.duration}" + f" ({counted(report.cell_count, 'cell')})" * bool(report.cell_count),
        ", ".join(f"{name}: {figure}" for name, figure in report.totals),
        "",
        table[0],
        "-" * len(table[0]),
        *table[1:],
    ]
    for rows in report.tables:
        lines += ["", *aligned(rows)]
    for verdict in report.verdicts:
        lines += ["", f"{verdict.tag.upper()}: {verdict.evidence}", f"  {verdict.advice}"]
    if report.notes:
        lines += ["", *(f"Note: {note}" for note in report.notes)]
    return "\n".join(map(printable, lines))


def _time_of_day(epoch_seconds: float) -> str:
    try:
        return time.strftime("%H:%M:%S", time.localtime(epoch_seconds))
    except (OverflowError, OSError):
        return UNKNOWN


def history_figures(cell: Cell) -> tuple[str, ...]:
    return (str(cell.index), seconds(cell.end - cell.start), _time_of_day(cell.wall_start), _time_of_day(cell.wall_end))


def code_lines(cell: Cell) -> list[str]:
    return [printable(line.removesuffix("\r").expandtabs(4)) for line in cell.source.strip("\r\n").split("\n")]


def history_text(cells: Sequence[Cell], footer: str) -> str:
    rows: list[Sequence[str]] = [HISTORY_HEADINGS]
    for cell in cells:
        first, *rest = code_lines(cell)
        rows += [(*history_figures(cell), first), *(("", "", "", "", line) for line in rest)]
    return "\n".join([*aligned(rows, left=(4,)), footer])


def _cpu_list(cpus: Sequence[int]) -> str:
    """As taskset takes it: `0-3,8`."""
    stretches = [[cpu for _, cpu in group] for _, group in groupby(enumerate(cpus), lambda pair: pair[1] - pair[0])]
    return ",".join(f"{cpus[0]}-{cpus[-1]}" if len(cpus) > 1 else str(cpus[0]) for cpus in stretches)


def resources_text(node: Description) -> str:
    if not node.levels:
        return printable(f"{node.node}: its sampler did not start")
    lines = [
        f"{node.node}:",
        *([f"  {SIMULATED}"] if node.simulated else []),
        f"  CPUs: {len(node.affinity)} of {node.system_cpus}",
        f"    CPU affinity: {_cpu_list(node.affinity)}",
        f"  Memory: {size(max((level.memory_bytes or 0 for level in node.levels.values()), default=0) or None)}",
        f"  GPUs: {len(node.devices)}",
    ]
    for (model, memory), count in Counter((gpu.model, gpu.memory_total_bytes) for gpu in node.devices).items():
        lines.append(f"    {count} x {model}, {size(memory)}")
    lines.append("  Each level may use:")
    for name, level in node.levels.items():
        cpus = counted(1, "CPU") if level.cpus == 1 else f"{level.cpus:g} CPUs"
        lines.append(f"    {name}: {cpus}, {size(level.memory_bytes)}")
    return "\n".join(map(printable, lines))
