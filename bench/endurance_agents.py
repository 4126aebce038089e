"""The two agents of an endurance run, which live by rounds: an hour on a fast clock, or a real second."""

import ctypes
import json
import math
import mmap
import os
import subprocess
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from endurance_scenario import ORIGIN, Scenario
from rig import PATIENCE_SECONDS, Server, free_port, require, wait_until


@dataclass(frozen=True)
class Tick:
    time: int
    # For each device that is listed: `fresh` if it was surely read at `time`, else `silent` or `stale`.
    readings: dict[str, str]


class Agent(ABC):
    interval: int
    round_seconds: int
    # The seconds of readings that a kill may lose.
    may_lose: int
    scenario: Scenario
    server: Server

    def __init__(self, build: Path, folder: Path, ledger: Path, beat: int) -> None:
        self.build = build
        self.folder = folder
        self.ledger = ledger
        self.scenario = Scenario(folder / "scenario.yaml", beat)

    @abstractmethod
    def now(self) -> float:
        """By the agent's wall clock."""

    @abstractmethod
    def step_clock(self, seconds: int) -> None: ...

    @abstractmethod
    def stay_off(self, rounds: int) -> None: ...

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def live_a_round(self) -> list[Tick]:
        """Returns the ticks that were seen."""

    @abstractmethod
    def ask_to_stop(self) -> None: ...

    def stop(self) -> None:
        self.ask_to_stop()
        require(self.server.process.wait(PATIENCE_SECONDS) == 0, f"a stop failed:\n{self.last_words()}")

    def kill(self) -> None:
        self.server.process.kill()
        self.server.process.wait()

    def close(self) -> None:
        if hasattr(self, "server"):
            self.kill()
        self.scenario.end_real_processes()

    def last_words(self) -> str:
        return "\n".join(self.server.log.read_text().splitlines()[-10:])

    def settings(self) -> dict[str, str]:
        return {
            "GAUGER_CONFIG": os.devnull,
            "GAUGER_LEDGER": str(self.ledger),
            "GAUGER_SOCKET": str(self.folder / "agent.sock"),
            "GAUGER_INTERVAL": str(self.interval),
            "GAUGER_TIMEZONE": "UTC",
        }

    def _launch(self, command: list[str | Path], **variables: str) -> None:
        port = free_port()
        environment = self.settings() | {"GAUGER_LISTEN": f"127.0.0.1:{port}"} | variables
        log = self.folder / "log"
        with log.open("w") as errors:
            pipe = subprocess.PIPE
            process = subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=errors)
        self.server = Server("the agent", process, port, log)
        wait_until(self.server.listens, "the agent listens")


class FastAgent(Agent):
    interval = 600
    round_seconds = 3600
    # It writes once a round.
    may_lose = round_seconds

    def __init__(self, build: Path, folder: Path, ledger: Path) -> None:
        # Jobs start and end between ticks.
        super().__init__(build, folder, ledger, beat=self.interval - 7)
        self.scenario.add_unlike_events()
        self._now = ORIGIN
        self._step = 0

    def now(self) -> float:
        return self._now + self._step

    def step_clock(self, seconds: int) -> None:
        self._step += seconds

    def stay_off(self, rounds: int) -> None:
        self._now += rounds * self.round_seconds

    def start(self) -> None:
        self._now, self._step = self._now + self._step, 0
        self._launch([self.build / "bench" / "fast_agent", self.scenario.file, str(self._now)])

    def live_a_round(self) -> list[Tick]:
        orders, answers = self.server.process.stdin, self.server.process.stdout
        assert orders and answers
        count = self.round_seconds // self.interval
        orders.write(f"{self._step} {count}\n".encode())
        orders.flush()
        lines = [answers.readline().decode().split() for _ in range(count)]
        if not all(lines):
            raise SystemExit(f"the agent has ended:\n{self.last_words()}")
        ticks = [Tick(int(words[0]), dict(zip(words[1::2], words[2::2], strict=True))) for words in lines]
        self._now, self._step = ticks[-1].time, 0
        return ticks

    def ask_to_stop(self) -> None:
        assert self.server.process.stdin
        self.server.process.stdin.close()


class RealAgent(Agent):
    interval = 1
    round_seconds = 1
    # As docs/books.md promises.
    may_lose = 10

    def __init__(self, build: Path, folder: Path, ledger: Path) -> None:
        super().__init__(build, folder, ledger, beat=self.interval)
        self.scenario.add_real_processes()
        self._shift_file = folder / "clock-shift"
        self._shift_file.write_bytes(bytes(8))
        with self._shift_file.open("r+b") as file:
            self._shift = ctypes.c_int64.from_buffer(mmap.mmap(file.fileno(), 0))
        self._shift.value = ORIGIN - int(time.time())

    def now(self) -> float:
        return time.time() + self._shift.value

    def step_clock(self, seconds: int) -> None:
        self._shift.value += seconds

    def stay_off(self, rounds: int) -> None:
        time.sleep(rounds)

    def start(self) -> None:
        self._launch(
            [self.build / "bin" / "gauger", "agent", "--simulate", self.scenario.file],
            LD_PRELOAD=str(self.build / "bench" / "libshifted_clock.so"),
            CLOCK_SHIFT_FILE=str(self._shift_file),
        )

    def live_a_round(self) -> list[Tick]:
        # Halfway between two ticks.
        time.sleep((0.5 - time.time()) % 1)
        snapshot = json.loads(self.server.get("/api/v1/ps"))
        second = math.floor(datetime.fromisoformat(snapshot["time"].replace("Z", "+00:00")).timestamp())
        is_prompt = math.floor(self.now()) == second
        readings = {}
        for device in snapshot["devices"]:
            age = device["sample_age_seconds"]
            is_fresh = is_prompt and age is not None and age < 0.9
            readings[device["uuid"]] = "fresh" if is_fresh else "silent" if device["silent"] else "stale"
        self.scenario.replace_a_real_process()
        return [Tick(second, readings)]

    def ask_to_stop(self) -> None:
        self.server.process.terminate()
