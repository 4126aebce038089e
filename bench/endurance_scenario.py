"""What happens on the node of an endurance run: as a file for the stand-in drivers, and as facts for the tally."""

import json
import os
import pwd
import subprocess
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rig import Entry, Node

# 2025-12-31T23:50:00Z, so that even half an hour crosses a day, a month and a year.
ORIGIN = 1_767_225_000
IDLE_WATTS = 100
BUSY_WATTS = 500
WHOLE, SPLIT, SHARED, OWN = "GPU-whole", "GPU-split", "GPU-shared", "GPU-own"
NPU = "00000001-00000002-00000003-00000004-00000005"
DEVICES = (WHOLE, SPLIT, SHARED, OWN, NPU)
WORKERS = 4
WORKER_BEATS = 8
OWN_PROCESSES = 8


@dataclass(frozen=True)
class Rhythm:
    """Seconds from ORIGIN."""

    first: int
    length: int
    period: int

    def spell_at(self, time: int) -> range | None:
        start = time - (time - ORIGIN - self.first) % self.period
        return range(start, start + self.length) if ORIGIN + self.first <= start > time - self.length else None

    def spells_before(self, time: int) -> Iterator[range]:
        return (range(start, start + self.length) for start in range(ORIGIN + self.first, time, self.period))

    def entry(self) -> Entry:
        return {"from": self.first, "until": self.first + self.length, "period": self.period}


@dataclass(frozen=True)
class Work:
    """One process stays for the whole spell, and the workers beside it, which have the load, are always replaced."""

    user: str
    device: str
    rhythm: Rhythm
    load: float
    # Of a job: its first id, its share, and the seconds before its processes start.
    job: int | None = None
    share: float = 1
    delay: int = 0

    def has_process_at(self, time: int) -> bool:
        spell = self.rhythm.spell_at(time)
        return spell is not None and time >= spell.start + self.delay


@dataclass(frozen=True)
class Fault:
    kind: str
    device: str
    rhythm: Rhythm
    details: Entry = field(default_factory=dict)


class Scenario:
    """Its times are in beats of about a tick. The periods are primes, so that all come to meet at every phase."""

    def __init__(self, file: Path, beat: int) -> None:
        def every(period: int, first: int, length: int) -> Rhythm:
            return Rhythm(first * beat, length * beat, period * beat)

        self.file = file
        self.beat = beat
        self.children: deque[subprocess.Popen[bytes]] = deque()
        self.made_up = [
            Work("vision", WHOLE, every(97, 5, 80), 0.8, job=1_000_000, delay=10 * beat),
            Work("speech", SPLIT, every(61, 8, 50), 0.4, job=2_000_000, share=0.5, delay=5 * beat),
            Work("physics", SPLIT, every(43, 20, 30), 0.2, job=3_000_000, share=0.25),
            Work("biology", NPU, every(151, 12, 120), 0.6, job=4_000_000, delay=20 * beat),
            Work("vision", SHARED, every(211, 6, 170), 0.32),
            Work("speech", SHARED, every(89, 15, 50), 0.2),
            Work("guest", SHARED, every(37, 25, 12), 0.08),
        ]
        self.work = list(self.made_up)
        self.faults = [
            Fault("lost", WHOLE, every(307, 70, 25)),
            Fault("hang", WHOLE, every(2 * 307, 130, 30)),
            Fault("lost", SPLIT, every(401, 150, 20)),
            Fault("throttled", SPLIT, every(173, 30, 15)),
            Fault("energy_reset", SHARED, every(131, 45, 1)),
            Fault("growing_list", SHARED, every(109, 55, 10)),
            Fault("xid", SHARED, every(47, 10, 1), {"code": 31, "count": 3}),
            Fault("lost", NPU, every(353, 100, 20)),
            Fault("hang", NPU, every(2 * 353, 200, 30)),
        ]
        # These fill the log of events early. One flood would leave much free heap, in which a leak could hide.
        bursts = (every(100_003, first, 1) for first in range(10, 210, 10))
        self.faults += [Fault("xid", SHARED, burst, {"code": 31, "count": 500}) for burst in bursts]
        self.publish()

    def add_unlike_events(self) -> None:
        """They take more room than a burst's. So many replace the whole log every 50 days, and its size settles."""
        rhythm = Rhythm(10 * self.beat, self.beat, 47 * self.beat)
        self.faults += [Fault("xid", SHARED, rhythm, {"code": code}) for code in (13, 43) * 32]
        self.publish()

    def add_real_processes(self) -> None:
        forever = Rhythm(0, 10**9, 10**9)
        self.work.append(Work(pwd.getpwuid(os.getuid()).pw_name, OWN, forever, 0.05 * OWN_PROCESSES))
        self.children.extend(subprocess.Popen(["sleep", "1d"]) for _ in range(OWN_PROCESSES))
        self.publish()

    def replace_a_real_process(self) -> None:
        """The first one stays."""
        old = self.children[1]
        del self.children[1]
        self.children.append(subprocess.Popen(["sleep", "1d"]))
        self.publish()
        Node.end([old])

    def end_real_processes(self) -> None:
        Node.end(list(self.children))

    def is_struck(self, kind: str, device: str, time: int) -> bool:
        return any(each.rhythm.spell_at(time) for each in self.faults if each.device == device and each.kind == kind)

    def publish(self) -> None:
        watts = {"idle_watts": IDLE_WATTS, "busy_watts": BUSY_WATTS}
        ascend = {"vendor": "ascend", "model": "910B3"}
        real = [{"pid": child.pid, "device": OWN, "memory": "1GiB", "load": 0.05} for child in self.children]
        content = {
            "node": "node",
            "cluster": "cluster",
            "start": ORIGIN,
            "devices": [{"uuid": uuid} | watts | (ascend if uuid == NPU else {}) for uuid in DEVICES],
            "jobs": [self._job(work) for work in self.made_up if work.job],
            "processes": real
            + [
                process | {"user": work.user, "device": work.device} | work.rhythm.entry()
                for work in self.made_up
                if not work.job
                for process in self._processes(work)
            ],
            "faults": [
                {"kind": each.kind, "device": each.device} | each.rhythm.entry() | each.details for each in self.faults
            ],
        }
        draft = self.file.with_suffix(".new")
        draft.write_text(json.dumps(content))
        draft.replace(self.file)

    def _processes(self, work: Work) -> list[Entry]:
        keeper: Entry = {"memory": "1GiB", "from": work.delay}
        return [keeper, keeper | {"load": work.load / WORKERS, "copies": WORKERS, "lifetime": WORKER_BEATS * self.beat}]

    def _job(self, work: Work) -> Entry:
        grant = {"device": work.device, "share": work.share}
        return work.rhythm.entry() | {
            "id": work.job,
            "user": work.user,
            "devices": [grant],
            "processes": self._processes(work),
        }
