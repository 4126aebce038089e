#!/usr/bin/env python3
"""Puts an agent through churn, driver faults, clock steps, a full disk and kills, and audits its books and its size."""

import argparse
import json
import math
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import endurance_audit as audit
from endurance_agents import Agent, FastAgent, RealAgent, Tick
from endurance_tally import Diary, Tally

DISK_SIZE = "100m"
# The part of a run that comes before the first kill.
LONG_LIFE = 2 / 3
LEAST_ROUNDS_FOR_SIZE = 1800
ROUNDS_BETWEEN_REPORTS = 24
GROUPINGS = ("user", "job", "day,device,user")
MOST_ROUNDS_TO_NOTICE = 600
MOST_LINES = 10
LEDGER_IS_DOWN = re.compile(r'^gauger_collector_up{.*collector="ledger".*} 0$', re.MULTILINE)


class Ordeal:
    def __init__(self, agent: Agent, rounds: int, seed: int) -> None:
        self.agent = agent
        self.rounds = rounds
        self.lull = max(rounds // 50, 10)
        self.chance = random.Random(seed)
        self.round = 0
        self.diary = Diary(agent.interval)
        self.done: Counter[str] = Counter()
        self.footprint: dict[str, list[float]] = defaultdict(list)
        self.broken_identities: list[str] = []
        self.losses: list[float] = []
        self._ticks: list[Tick] = []
        self._latest_tick = 0
        self._ledger_is_down = False

    def play(self) -> None:
        self.agent.start()
        while self.round < self.rounds * LONG_LIFE:
            self._live_through_troubles()
        print(f"the long life: {self.round:,} rounds, {self.agent.server.cpu_seconds():.0f} s of CPU", flush=True)
        endings = [self._kill, self._kill_behind_the_books, self._kill_on_a_full_disk, self._kill, self._stop]
        while self.round < self.rounds or self.done["restarts"] < len(endings):
            endings[self.done["restarts"] % len(endings)]()
            off_since = math.ceil(self.agent.now())
            rounds_off = self.chance.choice([0, 0, 1, 3, 12])
            self.agent.stay_off(rounds_off)
            self.round += rounds_off
            self.diary.outages.append(range(max(off_since, self._latest_tick + 1), math.floor(self.agent.now())))
            self.agent.start()
            self.done["restarts"] += 1
            self._live(self.lull // 2)
        self._stop()

    def _live_through_troubles(self) -> None:
        self._live(self.lull)
        self._step_clock(+1)
        self._live(self.lull)
        self._step_clock(-1)
        self._live(self.lull)
        with self._full_disk():
            self._live(self.lull)

    def _live(self, rounds: int) -> None:
        for _ in range(rounds):
            self._ticks += self.agent.live_a_round()
            self.round += 1
            self._ledger_is_down = bool(LEDGER_IS_DOWN.search(self.agent.server.scrape()))
            self.done["scrapes"] += 1
            if self.done["scrapes"] % ROUNDS_BETWEEN_REPORTS == 0:
                self._ask_for_a_report()
            if not self.done["restarts"]:
                self._measure()

    def _ask_for_a_report(self) -> None:
        seconds = self.chance.randint(1, 10 * self.lull * self.agent.round_seconds)
        path = f"/api/v1/report?last={seconds}&by={self.chance.choice(GROUPINGS)}"
        self.broken_identities += audit.broken_identities(json.loads(self.agent.server.get(path)))
        self.done["reports"] += 1

    def _measure(self) -> None:
        server = self.agent.server
        # The kernel may take back pages of code at any time, so those would hide a leak.
        self.footprint["MiB"].append(server.mebibytes("RssAnon") + server.mebibytes("VmSwap"))
        self.footprint["descriptors"].append(server.open_files())
        self.footprint["threads"].append(len(os.listdir(f"/proc/{server.process.pid}/task")))

    def _step_clock(self, way: int) -> None:
        seconds = way * self.chance.randint(5 * self.agent.round_seconds, 20 * self.agent.round_seconds)
        before = self.agent.now()
        self.agent.step_clock(seconds)
        if way > 0:
            self.diary.skips.append(range(math.ceil(self.agent.now() - seconds), math.floor(before + seconds)))
        self.done["steps forward" if way > 0 else "steps back"] += 1

    def _live_until_the_ledger_is(self, down: bool) -> None:
        for _ in range(MOST_ROUNDS_TO_NOTICE):
            self._live(1)
            if self._ledger_is_down == down:
                return
        raise SystemExit("the agent does not tell of the full disk" if down else "the agent does not write again")

    @contextmanager
    def _full_disk(self) -> Iterator[None]:
        # The agent could go on for long within the room that its log already has.
        with closing(sqlite3.connect(self.agent.ledger, timeout=60)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        ballast = self.agent.ledger.with_name("ballast")
        with ballast.open("wb", buffering=0) as file, suppress(OSError):
            while True:
                file.write(bytes(1 << 20))
        self._live_until_the_ledger_is(down=True)
        yield
        ballast.unlink()
        self.done["full disks"] += 1
        if self.agent.server.process.poll() is None:
            self._live_until_the_ledger_is(down=False)

    def _kill(self) -> None:
        # A scrape would let the fast agent finish its write, and a report would hurry the real one's.
        for _ in range(self.chance.randint(12, 17)):
            self._ticks += self.agent.live_a_round()
            self.round += 1
        time.sleep(self.chance.uniform(0, 0.003))
        killed_at = self.agent.now()
        self.agent.kill()
        booked_until = max(span.time.stop for span in audit.spans_in(self.agent.ledger))
        self.losses.append(killed_at - booked_until)
        self._end_life("kills", safe_until=killed_at - self.agent.may_lose)

    def _kill_behind_the_books(self) -> None:
        self._kill()
        self._step_clock(-1)

    def _kill_on_a_full_disk(self) -> None:
        safe_until = self.agent.now() - self.agent.may_lose
        with self._full_disk():
            self._live(5)
            self.agent.kill()
        self._end_life("kills on a full disk", safe_until)

    def _stop(self) -> None:
        self.agent.stop()
        self._end_life("stops", safe_until=math.inf)

    def _end_life(self, how: str, safe_until: float) -> None:
        for before, tick in pairwise(self._ticks):
            is_new = before.time >= self._latest_tick
            if is_new and tick.time - before.time == self.agent.interval and tick.time <= safe_until:
                self.diary.stretches.append((before, tick))
            self._latest_tick = max(self._latest_tick, before.time, tick.time)
        self._ticks = []
        self.done[how] += 1


def report_by(agent: Agent, fields: str) -> audit.Report:
    command = [str(agent.build / "bin" / "gauger"), "report", "--json", "--ledger", str(agent.ledger), "--by", fields]
    return dict(json.loads(subprocess.check_output(command, env=agent.settings())))


def judge(ordeal: Ordeal) -> bool:
    agent = ordeal.agent
    spans = audit.spans_in(agent.ledger)
    watched = audit.watched_times(spans)
    tally = Tally(agent.scenario, ordeal.diary, watched)
    reports = {fields: report_by(agent, fields) for fields in GROUPINGS}
    whole = reports["user"]
    print(f"from {whole['from']} to {whole['to']}: {len(ordeal.diary.stretches):,} ticks, {len(tally.jobs):,} jobs")
    print(", ".join(f"{count:,} {what}" for what, count in ordeal.done.items()))
    for name, amounts in ("total", whole["total"]), ("fleet", whole["fleet"]):
        print(f"{name}:", ", ".join(f"{value:.3f} {key}" for key, value in amounts.items() if value))
    print(f"a kill lost at most {max(ordeal.losses):.1f} s, of {agent.may_lose} s allowed")
    print(f"{audit.doubtful_part(tally, whole):.2%} of the watched time is in doubt")
    for name, series in ordeal.footprint.items():
        print(f"{name}, by quarters of the long life:", ", ".join(f"{each:.4g}" for each in audit.quarters(series)))

    identities = [each for report in reports.values() for each in audit.broken_identities(report)]
    checks = {
        "the identities hold": [*ordeal.broken_identities, *identities, *audit.unequal_totals(reports)],
        "no instant is booked twice": list(audit.double_bookings(spans)),
        "no reading is lost or made up": list(audit.wrong_watches(ordeal.diary, watched)),
        "each job has what it held": list(audit.wrong_jobs(tally, reports["job"])),
        "the amounts are the tally's": list(audit.wrong_amounts(tally, reports["day,device,user"])),
    }
    if ordeal.rounds >= LEAST_ROUNDS_FOR_SIZE:
        checks["memory, descriptors and threads stay flat"] = list(audit.growth(ordeal.footprint))
    else:
        print("not judged: memory, descriptors and threads, as the agent's bounded logs may still be filling")
    for claim, faults in checks.items():
        print(f"FAILED {len(faults)} times: {claim}" if faults else f"ok: {claim}", *faults[:MOST_LINES], sep="\n  ")
    return not any(checks.values())


@contextmanager
def small_disk(folder: Path) -> Iterator[Path]:
    folder.mkdir()
    subprocess.run(["mount", "-n", "-t", "tmpfs", "-o", f"size={DISK_SIZE}", "none", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "-n", "--lazy", folder], check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    length = parser.add_mutually_exclusive_group(required=True)
    length.add_argument("--simulated-days", type=int, metavar="N", help="on a fast clock")
    length.add_argument("--real-minutes", type=int, metavar="N", help="with `gauger agent`")
    parser.add_argument("--seed", type=int, default=1, help="of the troubles' lengths")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="copy the ledger there")
    parser.add_argument("--unshared", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.unshared:
        as_root = ["--map-root-user"] if os.getuid() else []
        os.execvp("unshare", ["unshare", "--mount", *as_root, sys.executable, *sys.argv, "--unshared"])
    is_real = arguments.real_minutes is not None
    rounds = arguments.real_minutes * 60 if is_real else arguments.simulated_days * 24

    with tempfile.TemporaryDirectory() as name, small_disk(Path(name) / "disk") as disk:
        kind = RealAgent if is_real else FastAgent
        with closing(kind(arguments.build.resolve(), Path(name), disk / "ledger.db")) as agent:
            ordeal = Ordeal(agent, rounds, arguments.seed)
            ordeal.play()
            if arguments.keep:
                shutil.copytree(disk, arguments.keep, dirs_exist_ok=True)
            return 0 if judge(ordeal) else 1


if __name__ == "__main__":
    sys.exit(main())
