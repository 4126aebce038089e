"""What the books of an endurance run must hold, worked out from the scenario by the rules of docs/books.md."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from endurance_agents import Tick
from endurance_scenario import BUSY_WATTS, IDLE_WATTS, Scenario, Work

DAY = 86_400
# For so long the stand-in scheduler tells of a job that has ended.
REMEMBERED_SECONDS = 600

# The day's first second, the device, the user and the column.
Cell = tuple[int, str, str, str]


@dataclass
class Diary:
    """What was done to the agent and seen of it, by its own wall clock."""

    interval: int
    # Two ticks in a row that were seen, and that no kill was allowed to lose.
    stretches: list[tuple[Tick, Tick]] = field(default_factory=list)
    outages: list[range] = field(default_factory=list)
    # What forward steps of the clock left out.
    skips: list[range] = field(default_factory=list)


def overlap(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))


def by_day(time: range) -> Iterator[tuple[int, int]]:
    for day in range(time.start - time.start % DAY, time.stop, DAY):
        yield day, len(overlap(time, range(day, day + DAY)))


class Tally:
    """In device-seconds. Where a tick was not seen, or its readings may be old, they are in doubt instead."""

    def __init__(self, scenario: Scenario, diary: Diary, watched: dict[str, list[range]]) -> None:
        """`watched` is the ledger's own word on when it watched each device, which the audit checks apart."""
        self.scenario = scenario
        self.diary = diary
        self.cells: dict[Cell, float] = defaultdict(float)
        self.jobs: dict[str, float] = defaultdict(float)
        # By day and device.
        self.doubt: dict[tuple[int, str], int] = defaultdict(int)
        self.down = self.joules = 0.0
        for device, times in watched.items():
            work = [each for each in scenario.work if each.device == device]
            gaps = [range(one.stop, other.start) for one, other in pairwise(times)]
            for time in times:
                self._doubt(device, time, +1)
            for before, tick in diary.stretches:
                self._add_stretch(device, work, before, tick)
            for each in work:
                if each.job:
                    self._add_jobs(each, gaps, times[-1].stop)
                else:
                    self._add_survivals(each, work, gaps)

    def _doubt(self, device: str, time: range, sign: int) -> None:
        for day, seconds in by_day(time):
            self.doubt[day, device] += sign * seconds

    def _add(self, work: Work, column: str, time: range, rate: float) -> None:
        for day, seconds in by_day(time):
            self.cells[day, work.device, work.user, column] += rate * seconds

    def _add_jobs(self, work: Work, gaps: list[range], end: int) -> None:
        assert work.job
        for job, spell in enumerate(work.rhythm.spells_before(end), work.job):
            unheard = (gap.start for gap in gaps if gap.start < spell.stop <= gap.stop - REMEMBERED_SECONDS)
            held = overlap(spell, range(next(unheard, end)))
            self.jobs[str(job)] += work.share * len(held)
            self._add(work, "allocated", held, work.share)

    def _add_survivals(self, work: Work, neighbours: list[Work], gaps: list[range]) -> None:
        for gap in gaps:
            spell = work.rhythm.spell_at(gap.start)
            first_booking = gap.stop - gap.stop % self.diary.interval + self.diary.interval
            if spell and first_booking in spell and not any(overlap(gap, skip) for skip in self.diary.skips):
                self._add(work, "allocated", gap, 1 / sum(each.has_process_at(gap.start) for each in neighbours))

    def _is_certain(self, device: str, tick: Tick) -> bool:
        expected = "silent" if self.scenario.is_struck("hang", device, tick.time) else "fresh"
        return tick.readings.get(device) == expected

    def _add_stretch(self, device: str, work: list[Work], before: Tick, tick: Tick) -> None:
        if not (self._is_certain(device, before) and self._is_certain(device, tick)):
            return
        self._doubt(device, range(before.time, tick.time), -1)
        # A job's last seconds have the readings of the last tick that saw it.
        spells = (each.rhythm.spell_at(before.time) for each in work if each.job)
        release = max((spell.stop for spell in spells if spell and spell.stop <= tick.time), default=before.time)
        for time, read_at in (range(before.time, release), before.time), (range(release, tick.time), tick.time):
            if time:
                self._add_readings(device, work, time, read_at)

    def _add_readings(self, device: str, work: list[Work], time: range, read_at: int) -> None:
        present = [(each, spell) for each in work if (spell := each.rhythm.spell_at(read_at))]
        if any(self.scenario.is_struck(kind, device, read_at) for kind in ("lost", "hang")):
            self.down += len(time) - sum(each.share * len(overlap(time, spell)) for each, spell in present)
            return
        load = sum(each.load for each in work if each.has_process_at(read_at))
        self.joules += (IDLE_WATTS + (BUSY_WATTS - IDLE_WATTS) * load) * len(time)
        for each, spell in present:
            held, share = (overlap(time, spell), each.share) if each.job else (time, 1 / len(present))
            if not each.job:
                self._add(each, "allocated", held, share)
            if each.has_process_at(read_at):
                self._add(each, "used", held, each.load)
                self._add(each, "underused", held, share - each.load)
            else:
                self._add(each, "no_process", held, share)
            if self.scenario.is_struck("throttled", device, read_at):
                self._add(each, "throttled", held, share)
