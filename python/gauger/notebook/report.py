"""What a report says, before it is laid out as text or HTML. Every figure is the profile's, in JUmPER's units."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .._report import device_name
from ..errors import GaugerError
from ..profile import Profile
from ..summary import ColumnSummary, DeviceSummary, Spread, Summary, Verdict
from .cells import Cell
from .output import counted
from .session import Session, covered, named

UNKNOWN = "N/A"
SIMULATED = "SIMULATED: these devices and their work are made up."
METRIC_HEADINGS = ("Metric", "AVG", "MIN", "MAX", "TOTAL")

_GIB = 1 << 30
_RATES_ONLY = "These figures come from rates at each sample, so those of a cell shorter than a few samples are rough."


@dataclass(frozen=True)
class Metric:
    texts: tuple[str, str, str, str, str]
    # The mean and the highest as parts of the capacity, where there is one.
    gauge: tuple[float, float] | None


@dataclass(frozen=True)
class Report:
    subject: str
    level: str
    duration: str
    cell_count: int
    # The first line of code of a single cell.
    code: str
    simulated: bool
    totals: list[tuple[str, str]]
    metrics: list[Metric]
    # Of the devices and the nodes. The first row of each is its headings.
    tables: list[list[tuple[str, ...]]]
    verdicts: Sequence[Verdict]
    notes: list[str]


def _decimal(number: float | None, scale: float = 1) -> str:
    if number is None:
        return UNKNOWN
    return "<0.01" if 0 < number * scale < 0.005 else f"{number * scale:.2f}"


def seconds(number: float | None) -> str:
    if number is None:
        return UNKNOWN
    return "<0.001 s" if 0 < number < 0.0005 else f"{number:,.{3 if number < 1 else 2}f} s"


def _scaled(number: float | None, step: int, units: Sequence[str]) -> str:
    if number is None:
        return UNKNOWN
    power = max((power for power in range(len(units)) if number >= step**power), default=0)
    return f"{number / step**power:,.{1 if power or 0 < number < 10 else 0}f} {units[power]}"


def size(number: float | None) -> str:
    return _scaled(number, 1024, ("B", "KiB", "MiB", "GiB", "TiB"))


def _energy(joules: float | None) -> str:
    return _scaled(joules, 1000, ("J", "kJ", "MJ"))


def _percent(ratio: float | None) -> str:
    if ratio is None:
        return UNKNOWN
    return "<1%" if 0 < ratio < 0.005 else f"{ratio:.0%}"


def _metric(name: str, spread: Spread, scale: float, total: str, full: float | None) -> Metric:
    gauge = None
    if full and spread.mean is not None and spread.highest is not None:
        gauge = (min(spread.mean / full, 1), min(spread.highest / full, 1))
    mean, lowest, highest = (_decimal(number, scale) for number in (spread.mean, spread.lowest, spread.highest))
    return Metric((name, mean, lowest, highest, total), gauge)


def _memory(name: str, spread: Spread) -> Metric:
    return _metric(name, spread, 1 / _GIB, _decimal(spread.capacity, 1 / _GIB), spread.capacity)


def _own(column: ColumnSummary) -> Metric:
    is_counter = column.kind == "counter"
    unit = f"{column.unit}/s" if is_counter else column.unit
    name = f"{column.name} ({unit})" if unit else column.name
    return _metric(name, column.spread, 1, _decimal(column.total) if is_counter else "-", None)


def _metrics(summary: Summary) -> list[Metric]:
    metrics = []
    cpus = summary.cpus.capacity
    if cpus:
        name = f"CPU Util (Across {cpus:g} CPU{'' if cpus == 1 else 's'})"
        metrics.append(_metric(name, summary.cpus, 100 / cpus, "-", cpus))
    metrics.append(_memory("Memory (GB)", summary.memory_bytes))
    if summary.pss_bytes.mean is not None:
        metrics.append(_memory("PSS (GB)", summary.pss_bytes))
    used = sum(device.used for device in summary.devices)
    if used:
        metrics.append(_metric(f"GPU Util (Across {counted(used, 'GPU')})", summary.gpu_utilization_ratio, 100, "-", 1))
        metrics.append(_memory("GPU Memory (GB)", summary.gpu_memory_bytes))
    return metrics + [_own(column) for column in summary.columns]


def _totals(summary: Summary) -> list[tuple[str, str]]:
    totals = [
        ("CPU time", seconds(summary.cpu_seconds)),
        ("Peak memory", size(summary.peak_rss_bytes)),
        ("Read", size(summary.read_bytes)),
        ("Written", size(summary.written_bytes)),
    ]
    if summary.received_bytes or summary.sent_bytes:
        totals += [("Network in", size(summary.received_bytes)), ("Network out", size(summary.sent_bytes))]
    if any(device.used for device in summary.devices):
        totals.append(("GPU energy", _energy(summary.energy_joules)))
    return totals


def _device(device: DeviceSummary, with_node: bool) -> tuple[str, ...]:
    return (
        f"{device.node + ' ' if with_node else ''}{device_name(device)} {device.model}".strip(),
        "~" * device.estimated + _percent(device.utilization_ratio),
        size(device.peak_memory_bytes),
        _energy(device.energy_joules),
        _percent(device.throttled_ratio),
    )


def _tables(summary: Summary) -> list[list[tuple[str, ...]]]:
    tables: list[list[tuple[str, ...]]] = []
    several_nodes = len(summary.nodes) > 1
    devices = [_device(device, several_nodes) for device in summary.devices if device.used]
    if devices:
        tables.append([("Device", "Busy", "Peak memory", "Energy", "Throttled"), *devices])
    if several_nodes:
        nodes = [
            (node.node, _percent(node.covered_ratio), seconds(node.cpu_seconds), size(node.peak_rss_bytes))
            for node in summary.nodes
        ]
        tables.append([("Node", "Sampled", "CPU time", "Peak memory"), *nodes])
    return tables


def _code(cells: Sequence[Cell]) -> str:
    lines = [line.strip() for line in cells[0].source.split("\n") if line.strip()] if len(cells) == 1 else []
    return (lines[0][:60] + " ..." * (len(lines) > 1 or len(lines[0]) > 60)) if lines else ""


def _report(session: Session, summary: Summary, cells: Sequence[Cell], notes: Sequence[str]) -> Report:
    idle_devices = summary.devices and not any(device.used for device in summary.devices)
    return Report(
        subject=named(cells) if cells else "The whole recording",
        level=summary.level,
        duration=seconds(summary.wall_seconds),
        cell_count=len(cells),
        code=_code(cells),
        simulated=summary.simulated,
        totals=_totals(summary),
        metrics=_metrics(summary),
        tables=_tables(summary),
        verdicts=summary.verdicts,
        notes=[
            *notes,
            *summary.notes,
            *(["No GPU was used."] if idle_devices else []),
            *([] if session.has_counters else [_RATES_ONLY]),
        ],
    )


def _of_run(session: Session, run: Profile, cells: Sequence[Cell], level: str, notes: Sequence[str]) -> Report:
    seen = covered(run, cells)
    first, last = run.extent
    if seen[0].start < first:
        notes = [*notes, f"The samples begin part of the way through cell {seen[0].index}."]
    if seen[-1].end > last:
        notes = [*notes, f"The samples end part of the way through cell {seen[-1].index}."]
    return _report(session, run.summary(level, session.windows(run, seen)), seen, notes)


def reports_of(session: Session, cells: Sequence[Cell] | None, level: str | None) -> list[Report]:
    """One for each run of the monitor that saw the cells. None stands for the latest cell with the user's code."""
    level = session.level(level)
    if cells is None and not session.history and session.is_imported:
        return [_report(session, run.summary(level), [], []) for run in session.runs if level in run.levels]
    cells = cells or [session.latest_work()]
    runs = [run for run in session.runs_of(cells) if level in run.levels]
    if not runs:
        raise GaugerError(f"the level {level} was not sampled in {named(cells).lower()}")
    unseen = len(cells) - len({cell.index for run in runs for cell in covered(run, cells)})
    notes = [f"Of {named(cells).lower()}, {unseen:,} had no samples."] if unseen else []
    if len(runs) > 1:
        notes.append("The monitor was started again within this range, so each of its runs has a report.")
    return [_of_run(session, run, cells, level, notes if run is runs[-1] else []) for run in runs]
