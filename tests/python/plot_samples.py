"""Made-up recordings for the plots' tests, written as a sampler would and read back by gauger."""

import itertools
from pathlib import Path

from gauger import Profile

START = 1000.0
GIB = 1 << 30
CPUS = 4


def node_lines(name, times, values, *, interval=1, gpus=0, simulated=False, collector=None):
    """`values` maps each column to a function of the seconds since START. That of a counter gives its rate."""
    lines = [("gauger-samples", 1), ("node", name), ("interval_ms", round(interval * 1000))]
    lines += [("affinity", *range(CPUS)), ("system_cpus", CPUS), ("simulated", int(simulated))]
    lines += [("level", "process", CPUS, 64 * GIB)]
    lines += [("device", f"GPU-{n}", n, "nvidia", "A100", 80 * GIB) for n in range(gpus)]
    lines += [("collector", collector)] if collector else []
    counters = {column: 0 for column in values if column.endswith(("_seconds", "_calls", "read_bytes", "ten_bytes"))}
    lines += [("column", column, "counter" if column in counters else "gauge") for column in values]
    lines += [("ready",)]
    for tick, (before, now) in enumerate(itertools.pairwise([times[0], *times])):
        row = {column: value_at(now) for column, value_at in values.items()}
        counters = {column: total + row[column] * (now - before) for column, total in counters.items()}
        lines += [("row", 1.7e9 + now, START + now, tick, 0, 0, *{**row, **counters}.values())]
    return ["\t".join(map(str, line)) for line in lines]


def profile_of(*nodes):
    Path("samples.tsv").write_text("\n".join([*itertools.chain(*nodes), "end", ""]))
    return Profile.load("samples.tsv")


def usage(cpus=lambda _: 1, gib=lambda _: 2):
    return {"process.cpu_seconds": cpus, "process.rss_bytes": lambda time: gib(time) * GIB}
