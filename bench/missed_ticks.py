#!/usr/bin/env python3
"""Each local monitor's missed ticks, with a spinning process on every core and a Python loop that holds the GIL."""

import argparse
import os
import time
from pathlib import Path

import gauger
from rig import require
from trees import running_tree

MONITORS = ["thread", "subprocess_python", "native_c"]
RATES = [1, 2, 5, 10, 20]
MOST_MISSED = 0.01


def missed_and_due(monitor: str, rate: int, seconds: float) -> tuple[int, int]:
    with gauger.Profiler(1 / rate, monitor=monitor, config=os.devnull) as profiler:
        require(profiler.monitor == monitor, f"{profiler.monitor} runs in place of {monitor}")
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            sum(range(100_000))
    summary = profiler.summary()
    due = summary.samples + summary.missed_samples
    require(due >= seconds * rate - 1, f"{monitor} accounts for only {due} ticks in {seconds} s at {rate} Hz")
    return summary.missed_samples, due


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()

    cores = len(os.sched_getaffinity(0))
    worst = 0.0
    print(f"{'missed of due':18}" + "".join(f"{rate:>9} Hz" for rate in RATES))
    with running_tree(arguments.build, cores + 1, cores):
        for monitor in MONITORS:
            counts = [missed_and_due(monitor, rate, arguments.seconds) for rate in RATES]
            print(f"{monitor:18}" + "".join(f"{f'{missed} of {due}':>12}" for missed, due in counts), flush=True)
            worst = max(worst, *(missed / due for missed, due in counts))
    require(worst < MOST_MISSED, f"missed: the target is under {MOST_MISSED:.0%} of the ticks")


if __name__ == "__main__":
    main()
