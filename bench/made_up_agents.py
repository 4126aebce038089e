"""What the agents of a busy cluster would ship, at a small part of what real ones would cost."""

import json
import random
import re
import time
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from typing import Any

from rig import DEVICES, H100, Entry

WHOLE = 1_000_000
QUARTER_HOUR = 900
USERS = 400
# The GPUs of each job on a node. One in ten is free.
LAYOUTS = ([8], [4, 4], [4, 2, 1], [2, 2, 1, 1], [1] * 7)
MEAN_JOB_SECONDS = 7200
# The books run from noon yesterday, so that no span meets a midnight.
BOOKS_LAG = int(time.time()) % 86_400 + 43_200

JOB_IDS = count(4_000_000)


def scenario() -> Entry:
    """For the real agent whose snapshot is the pattern."""
    processes = [{"memory": "60GiB", "load": 0.8}]
    jobs = [{"id": i + 1, "user": "u", "devices": [str(i)], "processes": processes} for i in range(DEVICES)]
    return {"devices": [H100] * DEVICES, "jobs": jobs}


class Pattern:
    """A real agent's whole snapshot, with gaps for what differs between nodes and moments."""

    def __init__(self, snapshot: dict[str, Any], interval: float) -> None:
        self.held = [self.with_gaps(device, is_held=True) for device in snapshot["devices"]]
        self.free = [self.with_gaps(device, is_held=False) for device in snapshot["devices"]]
        gaps = {"time": "%(time)s", "node": "%(node)s", "devices": "#devices", "snapshot_interval_seconds": interval}
        self.frame = self.text_of(snapshot | gaps)

    @staticmethod
    def text_of(value: object) -> str:
        return re.sub(r'"#(\w+)"', r"%(\1)s", json.dumps(value, separators=(",", ":")))

    def with_gaps(self, device: dict[str, Any], is_held: bool) -> str:
        gaps: Entry = {"uuid": "%(uuid)s", "utilization_ratio": "#use", "memory_used_bytes": "#memory"}
        for name in ("holdings", "processes"):
            owner = device[name][0]["owner"] | {"user": "%(user)s", "account": "%(account)s", "job": "%(job)s"}
            named = {"job_name": "%(job_name)s"} if name == "holdings" else {}
            gaps[name] = [device[name][0] | named | {"owner": owner, "run": "%(run)s"}] if is_held else []
        return self.text_of(device | gaps | {"power_watts": "#watts"})


@dataclass
class Span:
    id: int
    device: int
    start: int
    # As far as it has been shipped.
    end: int
    load: float = field(default_factory=random.random)

    def grow(self, until: int, run: int | None) -> Entry:
        buckets = []
        for bucket in range(self.end - self.end % QUARTER_HOUR, until, QUARTER_HOUR):
            seconds = min(until, bucket + QUARTER_HOUR) - max(self.start, bucket)
            held, energy = seconds * WHOLE, int(seconds * (100 + 600 * self.load) * 1000)
            used = 0 if run is None else int(held * self.load)
            idle, peak = (0, None) if run is None else (held - used, int(self.load * 8e10))
            buckets.append([bucket, held, used, 0, idle, 0, 0, held, 0, energy, peak])
        kind, source = ("capacity", "") if run is None else ("held", "slurm")
        is_grown, self.end = self.end > self.start, until
        whose = {"id": self.id, "kind": kind, "device": self.device, "run": run, "share": WHOLE, "granted": WHOLE}
        when = {"from": self.start, "to": until, "bucket_seconds": QUARTER_HOUR, "grown": is_grown}
        return {**whose, **when, "source": source, "buckets": buckets}


class Job:
    def __init__(self, spans: list[Span]) -> None:
        number, user = next(JOB_IDS), random.randrange(USERS)
        name = f"{random.choice(('train', 'finetune', 'eval', 'sweep'))}-{random.getrandbits(24):06x}"
        self.names = {"run": f"slurm/big/{number}/{spans[0].start}", "job": str(number), "job_name": name}
        self.names |= {"user": f"user{user}", "account": f"lab{user // 10}", "cluster": "big", "partition": "batch"}
        self.spans = spans


class Agent:
    def __init__(self, number: int, pattern: Pattern) -> None:
        self.node, self.pattern = f"gpu{number:04}", pattern
        self.uuids = [f"GPU-{uuid.uuid4()}" for _ in range(DEVICES)]
        self.span_ids = count(1)
        self.revision = self.held_seconds = 0
        self.booked = int(time.time()) - BOOKS_LAG - 1
        self.capacity = self.spans_on(list(range(DEVICES)))
        seats = iter(range(DEVICES))
        self.jobs = [Job(self.spans_on([next(seats) for _ in range(gpus)])) for gpus in LAYOUTS[number % len(LAYOUTS)]]

    def spans_on(self, devices: list[int]) -> list[Span]:
        return [Span(next(self.span_ids), device, self.booked, self.booked) for device in devices]

    def snapshot(self) -> str:
        names = {span.device: job.names for job in self.jobs for span in job.spans}
        devices = []
        for index, device_uuid in enumerate(self.uuids):
            use = random.randrange(101) / 100 if index in names else 0
            memory = random.randrange(80 << 30) if index in names else 0
            readings = {"uuid": device_uuid, "use": use, "memory": memory, "watts": 100 + 600 * use}
            patterns = self.pattern.held if index in names else self.pattern.free
            devices.append(patterns[index] % {**readings, **names.get(index, {})})
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        return self.pattern.frame % {"time": now, "node": self.node, "devices": f"[{','.join(devices)}]"}

    def shipment(self) -> str:
        """All since the one before, which the hub must have taken."""
        until = max(int(time.time()) - BOOKS_LAG, self.booked + 1)
        seconds, self.booked = until - self.booked, until
        spans = [span.grow(until, None) for span in self.capacity]
        runs, processes = [], []
        for place, job in enumerate(self.jobs):
            is_new, ends = job.spans[0].end == job.spans[0].start, random.random() < seconds / MEAN_JOB_SECONDS
            state = "COMPLETED" if ends else "RUNNING"
            runs.append({**job.names, "state": state, "finished": ends, "changed": is_new or ends})
            spans += [span.grow(until, place) for span in job.spans]
            self.held_seconds += seconds * len(job.spans)
            if ends:
                stay = {"run": place, "name": "python", "to": until, "estimated": False, "xid_times": [], "figures": {}}
                processes += [{**stay, "device": one.device, "pid": one.id, "from": one.start} for one in job.spans]
                self.jobs[place] = Job(self.spans_on([span.device for span in job.spans]))
        gpu = {"node": self.node, "vendor": "nvidia", "model": H100["model"], "parent_uuid": "", "profile": ""}
        devices = [{**gpu, "uuid": one, "index": index, "minor": index} for index, one in enumerate(self.uuids)]
        self.revision += 1
        place_in_ledger = {"origin": self.node, "after": self.revision - 1, "until": self.revision, "last": True}
        rows = {"devices": devices, "runs": runs, "spans": spans, "processes": processes, "events": []}
        rest = {"version": 1, "simulated": True, "booked_until": {self.node: until}, "dropped_spans": []}
        return json.dumps({**place_in_ledger, **rows, **rest}, separators=(",", ":"))
