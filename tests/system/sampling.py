"""Runs gauger-sampler beside a test, and reads its lines."""

import contextlib
import json
import subprocess
import tempfile
import time

from harness import BUILD

SAMPLER = BUILD / "bin" / "gauger-sampler"


@contextlib.contextmanager
def running(*command, **popen):
    with subprocess.Popen([str(word) for word in command], **popen) as process:
        try:
            yield process
        finally:
            process.kill()


def sleeper():
    return running("sleep", 300)


class Sampler:
    def __init__(self, process, errors):
        self.process = process
        self._errors = errors
        first = process.stdout.readline()
        assert first, self.notes
        self.description = json.loads(first)

    @property
    def notes(self):
        with open(self._errors) as errors:
            return errors.read().splitlines()

    def row(self, condition=lambda row: True):
        """The next row that meets the condition. The timeout only ends a test that has already failed."""
        deadline = time.monotonic() + 30
        while not condition(row := json.loads(self.process.stdout.readline())):
            assert time.monotonic() < deadline, f"no row was as expected; the last: {row}"
        return row

    def rest(self):
        """The rows until it ends, which it must do with status 0."""
        rows = [json.loads(line) for line in self.process.stdout]
        assert self.process.wait(timeout=30) == 0, self.notes
        return rows

    def stop(self):
        self.process.terminate()
        return self.rest()


@contextlib.contextmanager
def sampler(gauger, pid, *arguments, interval="50ms", prefix=(), stdin=subprocess.DEVNULL):
    command = (*prefix, SAMPLER, "--pid", pid, "--interval", interval, *arguments)
    streams = {"stdin": stdin, "stdout": subprocess.PIPE, "text": True}
    with (
        tempfile.NamedTemporaryFile(dir=gauger.home) as errors,
        running(*command, env=gauger.environment, cwd=gauger.home, stderr=errors, **streams) as process,
    ):
        yield Sampler(process, errors.name)
