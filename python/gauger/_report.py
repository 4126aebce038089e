"""A summary as text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from .errors import printable

if TYPE_CHECKING:
    from .summary import DeviceSummary, Spread, Summary

Row = tuple[str, str]


def number(value: float) -> str:
    """Three digits, or all the whole ones."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def seconds(value: float) -> str:
    return f"{number(value * 1000)} ms" if 0 < value < 1 else f"{number(value)} s"


def _size(value: float) -> str:
    units = ("B", "KiB", "MiB", "GiB", "TiB", "PiB")
    step = sum(value >= 1024**power for power in range(1, len(units)))
    return f"{number(value / 1024**step)} {units[step]}"


def _percent(ratio: float) -> str:
    return f"{ratio:.0%}"


def _known(*parts: tuple[float | None, Callable[[float], str], str]) -> str:
    """Each is a value, its form, and the words that follow it."""
    return ", ".join(form(value) + words for value, form, words in parts if value is not None)


def work(count: float | None, unit: str, per_second: float | None, per_joule: float | None) -> str:
    counted = f" {unit}" if unit else ""
    return _known((count, number, counted), (per_second, number, " per second"), (per_joule, number, " per joule"))


def _spread(spread: Spread, form: Callable[[float], str], unit: str = "") -> str:
    return _known(
        (spread.mean, form, f"{unit} on average"),
        (spread.highest, form, " at most"),
        (spread.capacity, form, " allowed"),
    )


def device_name(device: DeviceSummary) -> str:
    return f"{'NPU' if device.vendor == 'ascend' else 'GPU'} {device.index}"


def _device(device: DeviceSummary) -> str:
    figures = _known(
        (device.utilization_ratio, _percent, " busy (estimated)" if device.estimated else " busy"),
        (device.peak_memory_bytes, _size, " at most"),
        (device.energy_joules, number, " J"),
    )
    return f"{device.model}: {figures or 'unknown'}"


def _rows(summary: Summary) -> Iterator[Row]:
    yield "CPU time", _known((summary.cpu_seconds, seconds, ""))
    yield "CPUs", _spread(summary.cpus, "{:.2f}".format)
    memory, processes = _spread(summary.memory_bytes, _size), summary.peak_processes or 0
    yield (
        "memory",
        memory + f" (the sum of RSS over up to {number(processes)} processes)" * bool(memory and processes > 1),
    )
    if summary.pss_bytes.mean is not None:
        yield "PSS", _spread(summary.pss_bytes, _size)
    yield "storage", _known((summary.read_bytes, _size, " read"), (summary.written_bytes, _size, " written"))
    yield "network", _known((summary.received_bytes, _size, " received"), (summary.sent_bytes, _size, " sent"))
    has_nodes = len(summary.nodes) > 1
    for device in summary.devices:
        if device.used:
            yield f"{device.node} " * has_nodes + device_name(device), _device(device)
    for node in summary.nodes if has_nodes else ():
        figures = ((node.cpu_seconds, seconds, " of CPU"), (node.peak_rss_bytes, _size, " at most"))
        yield node.node, _known(*figures, (node.covered_ratio, _percent, " of the time sampled"))
    for column in summary.columns:
        unit = f" {column.unit}" if column.unit else ""
        rate = _spread(column.spread, number, " per second" if column.kind == "counter" else unit)
        yield column.name, ", ".join(filter(None, (_known((column.total, number, f"{unit} in all")), rate)))


def report(summary: Summary, title: str = "", first_rows: Sequence[Row] = ()) -> str:
    rows = [*first_rows, *_rows(summary)]
    width = max(len(label) for label, _ in rows)
    lines = [
        f"{title}: " * bool(title)
        + f"{seconds(summary.wall_seconds)} at the {summary.level} level"
        + f", {summary.missed_samples} samples missed" * bool(summary.missed_samples)
        + ", with simulated devices" * summary.simulated,
        *(f"  {label:<{width}}  {value or 'unknown'}" for label, value in rows),
    ]
    for verdict in summary.verdicts:
        lines += [f"{verdict.tag}: {verdict.evidence}", f"  {verdict.advice}"]
    lines += [f"note: {note}" for note in summary.notes]
    return "\n".join(map(printable, lines))
