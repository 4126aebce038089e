"""The table of docs/limits.md, and the program under caps on memory and CPU time."""

import contextlib
import http.server
import re
import subprocess
import threading
from dataclasses import dataclass

import pytest
from harness import PROGRAM, ROOT, Gauger

# In bytes, or in milliseconds.
SIZES = {"": 1, " KiB": 1 << 10, " MiB": 1 << 20, " GiB": 1 << 30}
TIMES = {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}
TESTED = set()


def number_in(text):
    digits, power, unit = re.fullmatch(r"([\d,]+)(?:\^(\d+))?(.*)", text).groups()
    return int(digits.replace(",", "")) ** int(power or 1) * (SIZES | TIMES)[unit]


@dataclass(frozen=True)
class Limit:
    subject: str
    what: str
    ends: tuple

    def __str__(self):
        return f"{self.subject}: {self.what}"

    @property
    def most(self):
        return number_in(self.ends[-1])

    @property
    def names(self):
        """The keys or flags that share the row."""
        return re.findall(r"`(.+?)`", self.what)

    def assert_named_in(self, message):
        spellings = "|".join(re.escape(one) for one in (self.ends[-1], str(self.most), f"{self.most:,}"))
        assert re.search(rf"(?<![\w,:.])({spellings})(?!\w|,\d)", message), f"{self} is not named in {message[:400]!r}"

    def check(self, attempt, accept=True, step=1):
        """`attempt` takes an amount, with its unit if it is a time, and returns the complaint about it, or ""."""
        unit = "ms" if self.ends[-1][-1] in "smhd" else ""

        def complaint_of(amount):
            return attempt(f"{amount}{unit}" if unit else amount)

        self.assert_named_in(complaint_of(self.most + step))
        if accept:
            assert not (said := complaint_of(self.most)), said
        if len(self.ends) == 2:
            least = number_in(self.ends[0])
            assert not (said := complaint_of(least)), said
            assert complaint_of(least - step) != ""


def read_table():
    rows = [line.strip("| ").split(" | ") for line in (ROOT / "docs/limits.md").read_text().splitlines()]
    return [
        Limit(re.sub(r"\[(.+)\].*", r"\1", cells[0]), cells[1], tuple(cells[2].split(" to ")))
        for cells in rows
        if len(cells) > 1
    ][1:]


TABLE = read_table()


def limit_of(subject, start):
    """The one row of `subject` that begins so."""
    found = [one for one in TABLE if one.subject == subject and one.what.startswith(start)]
    assert len(found) == 1, f"docs/limits.md has {len(found)} rows of {subject} that begin with {start!r}"
    (limit,) = found
    return limit


def passes(subject, *starts):
    """Runs a test for each of these rows, as `limit`."""
    limits = [limit_of(subject, start) for start in starts]
    TESTED.update(limits)
    return pytest.mark.parametrize("limit", limits, ids=starts)


def passes_each(subject, makers):
    """The same for a map from rows to the functions that make their input, as `limit` and `make`."""
    cases = [(limit_of(subject, start), make) for start, make in makers.items()]
    TESTED.update(limit for limit, _ in cases)
    return pytest.mark.parametrize(("limit", "make"), cases, ids=list(makers))


def padded(text, size):
    """With a comment, to `size` bytes."""
    return f"{text}\n#".ljust(size, "x")


def listed(item, count):
    """A list in YAML or JSON. A `#` in `item` stands for its place."""
    return "[" + ",".join(item.replace("#", str(place)) for place in range(count)) + "]"


def nested(depth):
    return "[" * depth + "0" + "]" * depth


class Capped(Gauger):
    """The kernel ends a program that passes the caps. CPU time, unlike the clock, is the same on a busy machine."""

    mebibytes, cpu_seconds = 512, 5

    @property
    def caps(self):
        # Each thread's whole stack counts as data, used or not.
        return [
            "prlimit",
            f"--data={self.mebibytes << 20}",
            f"--stack={1 << 20}",
            f"--cpu={self.cpu_seconds}",
            "--core=0",
        ]

    def serve(self, command, **popen):
        return super().serve((*self.caps, *command), **popen)

    def complaint(self, *arguments, then=None, stdin=subprocess.DEVNULL):
        """The one line of a refusal, or "" if the command succeeds or gets as far as the later failure `then`."""
        command = [*self.caps, PROGRAM, *map(str, arguments)]
        options = {
            "env": self.environment,
            "cwd": self.home,
            "stdin": stdin,
            "errors": "replace",
            "timeout": 24 * self.cpu_seconds,
        }
        result = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)
        said = result.stderr.replace(f"{self.home}/", "")
        if result.returncode == 0 or (then and then in said):
            return ""
        assert result.returncode in (1, 2), f"exit status {result.returncode}: {said[:400]}"
        assert "bad_alloc" not in said and "out of memory" not in said, said[:400]
        last = said.splitlines()[-1]
        assert len(last) < 2000, last[:400]
        return last

    def sparse(self, name, size):
        path = self.write(name, "")
        with path.open("r+b") as file:
            file.truncate(size)
        return path


@pytest.fixture(name="capped")
def capped_fixture():
    with Capped() as private:
        yield private


@contextlib.contextmanager
def answering(blocks_for, status=200):
    """Gives the URL of a server on loopback, which answers any request with the blocks of `blocks_for(path)`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                for block in blocks_for(self.path):
                    self.wfile.write(block)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
