#!/usr/bin/env python3
"""The driver calls that an agent makes in a tick, by name, and whether the slow ones are kept off it."""

import argparse
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from rig import A100, DEVICES, H100, Entry, paced, require, running_node

SLOW = {"nvmlDeviceGetPcieThroughput", "nvmlDeviceValidateInforom"}
# Every tick asks each GPU for this once, so it counts the ticks and marks the threads that a tick waits for.
MARK = "nvmlDeviceGetPowerUsage"
WARM_UP_SECONDS = 5
STALE_SECONDS = 2


class Call(NamedTuple):
    time: float
    thread: int
    name: str


class Run(NamedTuple):
    calls: list[Call]
    # When the warm-up ended.
    since: float
    oldest_sample_seconds: float

    def per_tick(self) -> dict[tuple[str, bool], float]:
        """By function, and by whether it was on a tick's thread."""
        threads = self.tick_threads()
        counts = Counter((call.name, call.thread in threads) for call in self.calls if call.time >= self.since)
        return {key: count * DEVICES / counts[MARK, True] for key, count in counts.items()}

    def tick_threads(self) -> set[int]:
        return {call.thread for call in self.calls if call.name == MARK}

    def slow_calls(self) -> list[Call]:
        return [call for call in self.calls if call.name in SLOW]


def watch(program: Path, gpu: Entry, seconds: int, *faults: Entry) -> Run:
    with running_node(program, gpu) as node:
        node.inject(*faults)
        log = node.folder / "calls"
        agent = node.agent(GAUGER_CALL_LOG=str(log))
        time.sleep(WARM_UP_SECONDS)
        since, oldest = time.monotonic(), 0.0
        for _ in paced(seconds, 1):
            agent.scrape()
            oldest = max(oldest, *agent.sample_ages())
        lines = [line.split() for line in log.read_text().split("\n")[:-1]]
    return Run([Call(float(when), int(thread), name) for when, thread, name in lines], since, oldest)


def print_calls(runs: dict[str, Run]) -> None:
    columns = [(run.per_tick(), on_tick) for run in runs.values() for on_tick in (True, False)]
    print(
        f"{f'Calls a tick, for {DEVICES} GPUs':46}"
        + "".join(f"{model + ' on it':>12}{'beside it':>11}" for model in runs)
    )

    def print_row(label: str, names: list[str]) -> None:
        sums = [sum(counts.get((name, on_tick), 0) for name in names) for counts, on_tick in columns]
        print(f"{label:46}" + "".join(f"{f'{each:.2f}' if each else '-':>{12 - n % 2}}" for n, each in enumerate(sums)))

    names = sorted({name for counts, _ in columns for name, _ in counts} | SLOW)
    for name in names:
        print_row(name, [name])
    print_row("All", names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--seconds", type=int, default=60)
    arguments = parser.parse_args()

    # An A100 has no GPM, so its PCIe traffic takes a slow call.
    runs = {model: watch(arguments.program, gpu, arguments.seconds) for model, gpu in (("H100", H100), ("A100", A100))}
    print_calls(runs)
    slow = [(call.name, call.thread in run.tick_threads()) for run in runs.values() for call in run.slow_calls()]
    on_tick = sum(on for _, on in slow)
    print(f"Slow calls, from the start: {len(slow):,}, of which {on_tick:,} on a tick's thread")

    hangs: list[Entry] = [{"kind": "hang", "call": name} for name in SLOW]
    hung = watch(arguments.program, A100, 10, *hangs)
    print(f"Oldest sample while the slow calls hang for good: {hung.oldest_sample_seconds:.2f} s")

    require({name for name, _ in slow} == SLOW and bool(hung.slow_calls()), "a slow call was never made")
    require(on_tick == 0 and hung.oldest_sample_seconds < STALE_SECONDS, "missed: a tick waits for a slow call")


if __name__ == "__main__":
    main()
