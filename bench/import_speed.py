#!/usr/bin/env python3
"""Times `gauger import` beside `sqlite3 .import` of the same file, at several sizes.

Both write a new database in the same folder. They take turns, and the best of the rounds counts. The import's hours
are checked against those that went into the file.
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

YEAR_START = 1_735_689_600
TARGET_RATIO = 6


@dataclass(frozen=True)
class Job:
    number: int
    user: int
    start: int
    seconds: int
    gpus: int


@dataclass(frozen=True)
class Form:
    kind: str
    separator: str
    header: str
    cells: Callable[[Job], tuple[object, ...]]


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_mebibytes: float


def stamp(moment: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment))


def sacct_cells(job: Job) -> tuple[object, ...]:
    times = (stamp(job.start - 60), stamp(job.start), stamp(job.start + job.seconds), job.seconds)
    resources = f"billing=8,cpu=8,gres/gpu:a100={job.gpus},gres/gpu={job.gpus},mem=64G,node=1"
    owner = (f"user{job.user}", f"lab{job.user % 40}", "gpu", "COMPLETED")
    return (job.number, job.number, *owner, *times, f"n{job.number % 125}", resources, f"train-{job.number % 997}")


def task_cells(job: Job) -> tuple[object, ...]:
    return (
        job.number,
        f"user{job.user}",
        f"lab{job.user % 40}",
        stamp(job.start),
        stamp(job.start + job.seconds),
        job.gpus,
    )


def bare_cells(job: Job) -> tuple[object, ...]:
    return (stamp(job.start), job.seconds, job.gpus, f"lab{job.user % 40}")


SACCT_HEADER = "JobID JobIDRaw User Account Partition State Submit Start End ElapsedRaw NodeList AllocTRES JobName"
FORMS = {
    "sacct": Form("sacct", "|", SACCT_HEADER, sacct_cells),
    "csv": Form("csv", ",", "job user account start end gpus", task_cells),
    # The hardest ratio: sqlite3 has little to copy, while every row still needs a key and a place in an index.
    "csv-no-ids": Form("csv", ",", "start duration gpus account", bare_cells),
}


def make_jobs(count: int) -> Iterator[Job]:
    """A year of jobs that all hold GPUs, not in the order of their starts."""
    chance = random.Random(1)
    for number in range(1, count + 1):
        start = YEAR_START + chance.randrange(365 * 86_400)
        yield Job(number, chance.randrange(500), start, chance.randrange(1, 86_400), chance.choice((1, 1, 2, 4, 8)))


def write_table(path: Path, form: Form, rows: int) -> float:
    """Returns its device-hours."""
    device_seconds = 0
    with path.open("w") as table:
        print(*form.header.split(), sep=form.separator, file=table)
        for job in make_jobs(rows):
            table.write(form.separator.join(map(str, form.cells(job))) + "\n")
            device_seconds += job.gpus * job.seconds
    return device_seconds / 3600


def measure(command: list[str]) -> Cost:
    began = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        messages = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed: {messages}")
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def best(costs: list[Cost]) -> Cost:
    wall, cpu = min(cost.wall_seconds for cost in costs), min(cost.cpu_seconds for cost in costs)
    return Cost(wall, cpu, max(cost.peak_mebibytes for cost in costs))


def compare(program: str, form: Form, rows: int, rounds: int) -> tuple[Cost, Cost]:
    """Returns what gauger and sqlite3 took."""
    ours, theirs = [], []
    with tempfile.TemporaryDirectory(prefix="gauger-bench-") as folder:
        table = Path(folder, "table.txt")
        hours = write_table(table, form, rows)
        for _ in range(rounds):
            with tempfile.TemporaryDirectory(dir=folder) as output:
                load = [".mode csv", f".separator {form.separator}", f".import '{table}' jobs"]
                theirs.append(measure(["sqlite3", f"{output}/plain.db", *load]))
                books = ["--ledger", f"{output}/ledger.db", "--config", os.devnull, "--timezone", "UTC"]
                ours.append(measure([program, "import", form.kind, str(table), *books]))
                report = json.loads(subprocess.check_output([program, "report", "--json", *books]))
                if not math.isclose(report["total"]["allocated_hours"], hours, rel_tol=1e-12):
                    sys.exit(f"the file has {hours} hours, and the ledger {report['total']['allocated_hours']}")
    return best(ours), best(theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="such as build/bin/gauger")
    parser.add_argument("--rows", type=int, nargs="+", default=[250_000, 500_000, 1_000_000])
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    print(f"Target: a ratio of at most {TARGET_RATIO}, and time and memory at most linear in the rows.")
    print(f"{'':22}{'wall seconds':^24}{'CPU seconds':^24}")
    print(f"{'form':12}{'rows':>10}" + f"{'gauger':>8}{'sqlite3':>9}{'ratio':>7}" * 2 + f"{'peak MiB':>10}")
    for name in options.forms:
        for rows in options.rows:
            ours, theirs = compare(options.program, FORMS[name], rows, options.rounds)
            pairs = ((ours.wall_seconds, theirs.wall_seconds), (ours.cpu_seconds, theirs.cpu_seconds))
            times = "".join(f"{mine:8.2f}{other:9.2f}{mine / other:7.1f}" for mine, other in pairs)
            print(f"{name:12}{rows:10,}{times}{ours.peak_mebibytes:10.0f}", flush=True)


if __name__ == "__main__":
    main()
