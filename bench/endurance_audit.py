"""The checks of an endurance run. Each yields what it finds wrong."""

import sqlite3
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from endurance_scenario import BUSY_WATTS
from endurance_tally import Cell, Diary, Tally, overlap

Report = dict[str, Any]

HOUR = 3600
# As the ledger stores them.
WHOLE_SHARE = 1_000_000
CAPACITY = 2
TALLIED = ("allocated", "used", "underused", "no_process", "throttled")
# Of a floating-point sum, in hours.
ROUNDING = 1e-8
# A third of a device is a whole number of millionths, which in a day comes to this many seconds.
SHARE_ROUNDING = 0.1
# The stand-in's counter follows the load between two ticks, and the tally does not.
ENERGY_TOLERANCE = 0.01
MOST_DOUBT = 0.25
MOST_GROWTH = {"MiB": 0.5, "descriptors": 0, "threads": 0}


@dataclass(frozen=True)
class Span:
    kind: int
    run: int
    device: str
    time: range
    share: int


def spans_in(ledger: Path) -> list[Span]:
    query = "SELECT kind, run_id, uuid, started, ended, share FROM spans JOIN devices d ON d.id = device_id"
    with closing(sqlite3.connect(f"file:{ledger}?mode=ro", uri=True)) as database:
        rows = database.execute(query + " ORDER BY started")
        return [Span(kind, run, device, range(start, end), share) for kind, run, device, start, end, share in rows]


def watched_times(spans: list[Span]) -> dict[str, list[range]]:
    watched: dict[str, list[range]] = defaultdict(list)
    for span in spans:
        if span.kind == CAPACITY:
            times = watched[span.device]
            start = times.pop().start if times and times[-1].stop >= span.time.start else span.time.start
            times.append(range(start, span.time.stop))
    return watched


def broken_identities(report: Report) -> Iterator[str]:
    """Some columns are remainders, for which it is their sign that tells."""

    def hours(amounts: Report, *columns: str) -> float:
        return sum(amounts[f"{column}_hours"] or 0 for column in columns)

    total, fleet, rows = report["total"], report["fleet"], report["rows"]
    sides = [
        ("fleet.capacity", hours(fleet, "capacity"), hours(fleet, "allocated", "free", "down")),
        ("the fleet's allocated", hours(total, "allocated"), hours(fleet, "allocated", "unwatched")),
    ]
    sides += [(f"the rows' {each}", hours(total, each), sum(hours(row, each) for row in rows)) for each in TALLIED]
    for amounts in total, *rows:
        sides.append(("allocated", hours(amounts, "allocated"), hours(amounts, "used", "idle", "unmeasured")))
        sides.append(("idle", hours(amounts, "idle"), hours(amounts, "gang_wait", "no_process", "underused")))
    window = f"from {report['from']} to {report['to']}"
    yield from (
        f"{window}, {name} is {one} h and {other} h" for name, one, other in sides if abs(one - other) > ROUNDING
    )
    for amounts in total, fleet, *rows:
        negative = [name for name, value in amounts.items() if name.endswith("_hours") and (value or 0) < 0]
        yield from (f"{window}, {name} is {amounts[name]}" for name in negative)


def unequal_totals(reports: dict[str, Report]) -> Iterator[str]:
    """Some reports read the days' roll-ups, and others the holdings."""
    for column in TALLIED:
        totals = {by: report["total"][f"{column}_hours"] for by, report in reports.items()}
        if len(set(totals.values())) > 1:
            yield f"{column} depends on the grouping: {totals}"


def double_bookings(spans: list[Span]) -> Iterator[str]:
    changes: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for span in spans:
        claims = {"its capacity" if span.kind == CAPACITY else "its shares": span.share}
        if span.run and span.share:
            claims[f"run {span.run}"] = WHOLE_SHARE
        for name, share in claims.items():
            changes[span.device, name].update({span.time.start: share, span.time.stop: -share})
    for (device, name), steps in changes.items():
        booked = 0
        for time in sorted(steps):
            booked += steps[time]
            if booked > WHOLE_SHARE:
                yield f"{device} has {name} booked {booked / WHOLE_SHARE} times at {time}"


def wrong_watches(diary: Diary, watched: dict[str, list[range]]) -> Iterator[str]:
    for device, times in watched.items():
        for absence in diary.outages + diary.skips:
            if any(overlap(absence, time) for time in times):
                yield f"{device} is booked as watched within {absence}, when no agent was there"
    for before, tick in diary.stretches:
        for device in before.readings.keys() & tick.readings.keys():
            times = watched.get(device, [])
            place = bisect_right(times, before.time, key=lambda time: time.start)
            if place == 0 or times[place - 1].stop < tick.time:
                yield f"{device} has lost its readings from {before.time} to {tick.time}"


def wrong_jobs(tally: Tally, by_job: Report) -> Iterator[str]:
    booked = {row["job"]: row["allocated_hours"] * HOUR for row in by_job["rows"] if row["job"]}
    for job in sorted(booked.keys() | tally.jobs.keys()):
        if abs(booked.get(job, 0) - tally.jobs.get(job, 0)) > ROUNDING * HOUR:
            yield f"job {job} has {booked.get(job, 0)} device-seconds, and held {tally.jobs.get(job, 0)}"


def doubtful_part(tally: Tally, report: Report) -> float:
    return float(sum(tally.doubt.values()) / HOUR / report["fleet"]["capacity_hours"])


def wrong_amounts(tally: Tally, by_day_device_user: Report) -> Iterator[str]:
    booked: dict[Cell, float] = {}
    for row in by_day_device_user["rows"]:
        day = int(datetime.fromisoformat(row["day"]).replace(tzinfo=timezone.utc).timestamp())
        booked |= {(day, row["device"], row["user"] or "", each): row[f"{each}_hours"] * HOUR for each in TALLIED}
    # Each is a name, the books' figure, and the least and the most that it may be.
    bounds = []
    for cell in sorted(booked.keys() | tally.cells.keys()):
        least = tally.cells.get(cell, 0) - SHARE_ROUNDING
        bounds.append((str(cell), booked.get(cell, 0), least, least + tally.doubt[cell[:2]] + 2 * SHARE_ROUNDING))
    fleet, doubt = by_day_device_user["fleet"], sum(tally.doubt.values())
    bounds.append(
        ("down", fleet["down_hours"] * HOUR, tally.down - SHARE_ROUNDING, tally.down + doubt + SHARE_ROUNDING)
    )
    least, most = tally.joules * (1 - ENERGY_TOLERANCE), tally.joules * (1 + ENERGY_TOLERANCE) + doubt * BUSY_WATTS
    bounds.append(("joules", fleet["energy_kwh"] * 1000 * HOUR, least, most))
    for name, value, least, most in bounds:
        if not least <= value <= most:
            yield f"{name} is {value:.1f}, and should be from {least:.1f} to {most:.1f}"
    if (part := doubtful_part(tally, by_day_device_user)) > MOST_DOUBT:
        yield f"{part:.0%} of the time is in doubt, which leaves too little to judge by"


def quarters(series: list[float]) -> list[float]:
    """The lower quartile of each, which leaves out what a request under way is using."""
    parts = (sorted(series[len(series) * n // 4 : len(series) * (n + 1) // 4]) for n in range(4))
    return [part[len(part) // 4] for part in parts]


def growth(footprint: dict[str, list[float]]) -> Iterator[str]:
    """The first quarter is for caches and bounded logs to fill."""
    for name, series in footprint.items():
        _, second, _, last = quarters(series)
        if last - second > MOST_GROWTH[name]:
            yield f"it grew from {second:g} to {last:g} {name}"
