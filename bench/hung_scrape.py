#!/usr/bin/env python3
"""The time of a scrape while a driver call hangs, over that of a normal one made beside it."""

import argparse
import statistics
import time
from contextlib import ExitStack
from pathlib import Path

from rig import DEVICES, Entry, Server, paced, require, running_node, wait_until

TARGET = 2
STALE_SECONDS = 3

# The faults, and the number of devices whose readings they stop.
CASES: dict[str, tuple[list[Entry], int]] = {
    "normal": ([], 0),
    "one GPU hangs": ([{"kind": "hang", "device": 0, "call": "nvmlDeviceGetPowerUsage"}], 1),
    "every call hangs": ([{"kind": "hang"}], DEVICES),
}


def start_case(stack: ExitStack, program: Path, faults: list[Entry], stopped: int) -> tuple[Server, Server]:
    node = stack.enter_context(running_node(program))
    agent, exporter = node.agent(), node.exporter()
    node.inject(*faults)
    wait_until(lambda: sum(age > STALE_SECONDS for age in agent.sample_ages()) == stopped, "the calls hang")
    return agent, exporter


def milliseconds_to_scrape(server: Server) -> float:
    started = time.perf_counter()
    server.scrape()
    return (time.perf_counter() - started) * 1000


def summary(times: list[float]) -> tuple[float, float]:
    return statistics.median(times), statistics.quantiles(times, n=10)[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--scrapes", type=int, default=120)
    arguments = parser.parse_args()

    with ExitStack() as stack:
        servers = {
            (server.name, case): server
            for case, (faults, stopped) in CASES.items()
            for server in start_case(stack, arguments.program, faults, stopped)
        }
        keys = sorted(servers, key=lambda key: key[0])
        times: dict[tuple[str, str], list[float]] = {key: [] for key in keys}
        # A little over a second, so that the scrapes fall in every part of a tick.
        for number in paced(arguments.scrapes, 1 + 1 / arguments.scrapes):
            # The first after a pause is the slowest, so they take turns at it.
            first = number % len(keys)
            for key in keys[first:] + keys[:first]:
                times[key].append(milliseconds_to_scrape(servers[key]))

        worst = 0.0
        print(f"{'':40}median ms  of normal   90% ms  of normal  page KiB")
        for name, case in keys:
            (median, slow), (usual_median, usual_slow) = summary(times[name, case]), summary(times[name, "normal"])
            worst = max(worst, median / usual_median, slow / usual_slow)
            figures = f"{median:>9.2f}{median / usual_median:>11.2f}{slow:>9.2f}{slow / usual_slow:>11.2f}"
            print(f"{name:22}{case:18}{figures}{len(servers[name, case].scrape()) / 1024:>10.0f}")
    require(worst <= TARGET, f"missed: the target is {TARGET} times a normal scrape")


if __name__ == "__main__":
    main()
