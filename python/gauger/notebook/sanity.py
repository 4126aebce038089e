"""`--check-sanity`: a short run of a monitor under a known load, compared with what the kernel counted."""

from __future__ import annotations

import os
import resource
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass

from ..profile import Profile
from ..profiler import Profiler
from .frames import SAMPLE_COLUMNS
from .output import naming_the_file
from .report import seconds, size
from .session import Window

_INTERVAL_SECONDS = 0.1
_SAMPLES = 4
_CPU_SECONDS = 0.3
_PATIENCE_SECONDS = 10
_GPU_COLUMNS = ("gpu_util_avg", "gpu_mem_avg")


@dataclass(frozen=True)
class Load:
    """What this thread did, by the kernel's own count. Other threads and children may have done more."""

    window: Window
    cpu_seconds: float
    written_bytes: int


def _written_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_THREAD).ru_oublock * 512


def apply_load(profiler: Profiler) -> Load:
    start = profiler.mark()
    cpu, written = time.thread_time(), _written_bytes()
    with naming_the_file("write in", tempfile.gettempdir()), tempfile.TemporaryFile() as file:
        file.write(bytes(1 << 20))
        file.flush()
        os.fsync(file.fileno())
    while time.thread_time() - cpu < _CPU_SECONDS:
        sum(range(1000))
    cpu, written = time.thread_time() - cpu, _written_bytes() - written
    while profiler.running and time.perf_counter() < start + _PATIENCE_SECONDS:
        if len(profiler.frame(profiler.levels[0], start)) > _SAMPLES:
            break
        time.sleep(_INTERVAL_SECONDS)
    return Load((start, profiler.mark() if profiler.running else time.perf_counter()), cpu, written)


def _column_problems(profile: Profile, level: str, load: Load) -> Iterator[str]:
    for node in profile.nodes:
        where = f"the {level} level" + (f" of {node.node}" if len(profile.nodes) > 1 else "")
        frame = profile.frame(level, *load.window, node=node.node) if level in node.levels else None
        if frame is None or len(frame) < _SAMPLES:
            yield f"{where} gave {0 if frame is None else len(frame)} samples, and not {_SAMPLES}"
            continue
        expected = [*SAMPLE_COLUMNS, *(_GPU_COLUMNS if node.devices else ())]
        unknown = [name for name in expected if name not in frame or frame[name].isna().all()]
        if unknown:
            yield f"{where} has no values of {', '.join(unknown)}"
        if "memory" not in unknown and node is profile.nodes[0] and not frame["memory"].max() > 0:
            yield f"{where} shows no memory in use"


def _total_problems(profile: Profile, level: str, load: Load) -> Iterator[str]:
    summary = profile.summary(level, [load.window])
    counted = f"the {level} level counted"
    # The system's CPU time comes in steps of 10 ms for each CPU.
    if summary.cpu_seconds is None or summary.cpu_seconds < 0.8 * load.cpu_seconds:
        yield f"{counted} {seconds(summary.cpu_seconds)} of CPU for a load of {seconds(load.cpu_seconds)}"
    # The temporary folder may be on a network, where no disk of the system's sees the bytes.
    if level != "system" and (summary.written_bytes or 0) < load.written_bytes:
        yield f"{counted} {size(summary.written_bytes)} written for a load of {size(load.written_bytes)}"


def problems_of(profile: Profile, load: Load) -> list[str]:
    problems = [
        problem
        for level in profile.levels
        for problem in (*_column_problems(profile, level, load), *_total_problems(profile, level, load))
    ]
    columns = profile.summary(profile.levels[0]).columns
    for collector in profile.nodes[0].own_collectors:
        if not any(column.name.startswith(f"{collector}.") and column.spread.mean is not None for column in columns):
            problems.append(f"the collector {collector} gave no values")
    return problems


def check(monitor: str) -> tuple[str, list[str]]:
    """The monitor that ran, and what is wrong with it."""
    profiler = Profiler(_INTERVAL_SECONDS, monitor=monitor)
    try:
        load = apply_load(profiler)
        ended_early = [] if profiler.running else ["its sampler ended by itself"]
    finally:
        profiler.stop()
    return profiler.monitor, ended_early + problems_of(profiler, load)
