"""Runs the examples of the manual and of the help, with stand-ins for the files and the machines that they name."""

import contextlib
import fcntl
import os
import pty
import re
import select
import shutil
import socket
import struct
import subprocess
import termios
import time

from harness import BUILD, PROGRAM, ROOT, Gauger, wait_for
from manual import words_of
from scenarios import A100, booked, scenario

# An example that matches one of these is only parsed. All others are run.
NEEDS = {
    "Kubernetes": r"^gauger (gangs|scheduler|device-plugin)| --kubernetes| -k\b",
    "Slurm": r"^gauger import sacct(?! [^-])| --slurm-drain| --all-nodes",
    "PostgreSQL": r"postgresql://",
    "Prometheus": r"^gauger import prometheus",
    "a mail relay": r"^(?!.* --dry-run).* --send",
    "time (test_demo_cluster.py runs it)": r"^gauger demo --serve",
    "a value for a word in capitals": r" [A-Z]{2,}\b",
}
# One that matches goes on until it is stopped, and has then printed this.
ENDLESS = {
    r"^gauger (agent|hub(?! --forget)|dcgm-exporter)|^dcgm-exporter": "gauger: ready",
    r"^gauger top\b": "A100",
    r"^gauger dmon": "gpu",
    r"^gauger health --watch": "Healthy",
    r"^gauger policy": "listening for violations",
    r"^gauger process .* --duration": "watching process",
    r"^gauger-sampler --pid": '"ticks"',
}
PARSED = r"gauger: (GAUGER_SEND_ATTEMPTS: |--all-nodes needs a Slurm allocation)"
# The exporter goes on after an unknown flag, and the sampler after a collector that fails.
ONLY_WARNED_OF = r"gauger: warning: (?!DCGM_\w+ is left out)|gauger-sampler: the collector"
# Other programs' lines, which make what the next example needs.
PREPARES = r"(openssl |cc |mkdir \w+$)"
ASKS_THE_AGENT = r"gauger (ps|top|info|dmon|health|status|policy|process|topology|doctor)(?!.* --config)"
LISTENS = ("--listen", "-a", "--address", "--hami-metrics")
ANY_PORT = "127.0.0.1:0"

SETTINGS = """\
ledger: ledger.db
kernel_log: off
prices: [{per_hour: 2}]
smtp_url: smtp://{nowhere}
mail_from: gpu-ops@example.org
mail_to: [finance@example.org]
notice_domain: example.org
"""
FILES = {
    "token": "t0ken",
    "read-token": "r3ad",
    "ship-token": "sh1p",
    "hub.yaml": "currency: EUR\n",
    "counters.csv": "DCGM_FI_DEV_GPU_TEMP, gauge, How hot it is.\n",
    "jobs.csv": "id,owner,began,ended,duration,cards\n1,speech,2026-01-05 08:00,2026-01-05 12:00,4h,2\n",
    "tasks.csv": "user,start,end,gpus\nspeech,2026-01-06 08:00,2026-01-06 12:00,1\n",
    "nodes.csv": "node,gpus\ngpu01,8\n",
    "january.txt": "JobID|User|Account|Submit|Start|End|AllocTRES\n"
    "4200|vision|research|2026-01-10T08:00:00|2026-01-10T09:00:00|2026-01-11T09:00:00|gres/gpu=4\n",
    "train.py": "print(sum(range(1000)))\n",
    "make": "#!/bin/sh\n",
}


def need_of(words):
    """What keeps an example from being run; None if nothing does."""
    return next((need for need, pattern in NEEDS.items() if re.search(pattern, " ".join(words))), None)


def describe(block):
    """For a test's name."""
    needs = [need_of(words) for words in map(words_of, block.lines) if words]
    parsed = ", ".join(f"parses {needs.count(need)} for lack of {need}" for need in NEEDS if need in needs)
    return f"{block.place} runs {needs.count(None)}" + (f", {parsed}" if parsed else "")


def run_until(sign, command, **popen):
    """Runs a command on a terminal until it has printed `sign`, and stops it. Returns its status and its output."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 160, 0, 0))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    output, deadline, is_stopped = b"", time.monotonic() + 120, False
    with open(ours, "rb", 0) as terminal, subprocess.Popen(command, **streams, **popen) as process:
        os.close(theirs)
        try:
            # Reading fails once nobody has the other end.
            with contextlib.suppress(OSError):
                while select.select([terminal], [], [], max(deadline - time.monotonic(), 0))[0]:
                    output += terminal.read(1 << 16)
                    if not is_stopped and (is_stopped := sign.encode() in output):
                        process.terminate()
            assert is_stopped, f"{command} did not print {sign!r}:\n{output.decode(errors='replace')}"
            return process.wait(timeout=30), output.decode(errors="replace")
        finally:
            process.kill()


class Rig:
    """A simulated node with its agent, a hub, and the files that each example finds in a home of its own."""

    def __init__(self, stack):
        self._site = site = stack.enter_context(Gauger())
        self._files = site.home / "files"
        self._done = set()
        # A port of our own on which nothing listens.
        refuser = stack.enter_context(socket.socket())
        refuser.bind(("127.0.0.1", 0))
        self._nowhere = f"127.0.0.1:{refuser.getsockname()[1]}"
        self._worker = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        work = {"device": "0", "pid": self._worker.pid, "memory": "1GiB", "load": 0.5}
        self._scenario = scenario(site, node="gpu01", devices=[A100, A100], processes=[work])
        self._make_files()
        self._start_servers()
        self._make_ledgers()

    def _make_files(self):
        self._files.mkdir()
        for name, text in {**FILES, "gauger.yaml": SETTINGS.replace("{nowhere}", self._nowhere)}.items():
            (self._files / name).write_text(text)
        (self._files / "make").chmod(0o755)
        (self._files / "inbox").mkdir()
        for name in ("node.yaml", "fault.yaml"):
            shutil.copy(self._scenario, self._files / name)
        for name in ("README.md", "docs", "examples", "include"):
            (self._files / name).symlink_to(ROOT / name)
        (self._files / "dcgm-exporter").symlink_to(PROGRAM)
        for line in (
            "cc -shared -fPIC -Iinclude examples/spool_collector.c -o libspool.so",
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=hub"
            " -addext subjectAltName=IP:127.0.0.1 -keyout hub.key -out hub.crt",
        ):
            subprocess.run(line.split(), cwd=self._files, check=True, capture_output=True)

    def _start_servers(self):
        site, files = self._site, self._files
        ship = ("--ship-token-file", files / "ship-token")
        tls = ("--tls-certificate-file", files / "hub.crt", "--tls-key-file", files / "hub.key")
        self._hub = f"https://127.0.0.1:{site.hub('--token-file', files / 'read-token', *ship, *tls).port}"
        trust = ("--tls-authority-file", files / "hub.crt")
        self._agent = site.agent("--simulate", self._scenario, "--hub", self._hub, *ship, *trust)
        ask = ("ps", "--connect", self._hub, "--token-file", files / "read-token", *trust)
        wait_for(lambda: site.json(*ask)["devices"], "the agent's snapshot")
        wait_for(lambda: booked(self._agent) >= 1, "the agent's books")

    def _make_ledgers(self):
        """Each has January's job, and what the hub and the agent know of the node."""
        books = ("--ledger", self._site.hub_ledger)
        self._site.run("import", "sacct", self._files / "january.txt", "--cluster", "north", *books)
        self._site.run("ledger", "merge", self._site.ledger, *books)
        self._site.run("ledger", "backup", self._files / "ledger.db", *books)
        for name in ("hub.db", "node7.db"):
            shutil.copy(self._files / "ledger.db", self._files / name)

    def _private(self, flag, word):
        """No example reaches a host, a port or a path that is not the rig's."""
        if flag in LISTENS:
            return "unix:own.sock" if word.startswith("unix:") else ANY_PORT
        if word.startswith("unix:"):
            return "unix://" + self._site.environment["GAUGER_SOCKET"]
        known = {
            "https://hub:9456": self._hub,
            "gpu01:9455": f"127.0.0.1:{self._agent.port}",
            "gpu07": "gpu01",
            "4711": str(self._worker.pid),
            "$$": str(self._worker.pid),
        }
        if word in known:
            return known[word]
        if "://" in word:
            return f"{word.partition('://')[0]}://{self._nowhere}/"
        if flag in ("--connect", "-r"):
            return self._nowhere
        return os.path.basename(word) if word.startswith("/") else word

    def _environment(self, home, text):
        variables = {
            **home.environment,
            "PATH": f"{home.home}:{PROGRAM.parent}:{home.environment['PATH']}",
            "TERM": "xterm",
            "GAUGER_LISTEN": ANY_PORT,
            "DCGM_EXPORTER_LISTEN": ANY_PORT,
        }
        if re.match(ASKS_THE_AGENT, text):
            variables["GAUGER_SOCKET"] = self._site.environment["GAUGER_SOCKET"]
        else:
            variables["GAUGER_LEDGER"] = str(home.ledger)
        if "--simulate" not in text and not text.startswith("gauger demo"):
            variables |= {"LD_LIBRARY_PATH": str(BUILD / "lib/gauger/sim"), "GAUGER_SCENARIO": str(self._scenario)}
        return variables

    def _try(self, home, words):
        text = " ".join(words)
        words = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
        command = [self._private(flag, word) for flag, word in zip(["", *words], words, strict=False)]
        if text.startswith("gauger demo --serve"):
            command += ["--listen", ANY_PORT]
        where = {"env": self._environment(home, text), "cwd": home.home}
        sign = next((sign for pattern, sign in ENDLESS.items() if re.search(pattern, text)), None)
        if need_of(words):
            # A command reads its flags, and then stops at this bad setting before it has done anything.
            where["env"] |= {"GAUGER_SEND_ATTEMPTS": "stop here", "PATH": f"{home.home}:{PROGRAM.parent}"}
            result = subprocess.run(command, capture_output=True, text=True, timeout=120, **where)
            assert re.match(PARSED, result.stderr), f"{text}\n{result.stderr}"
            return
        # These are slow, and depend on no earlier line.
        if sign or text == "gauger demo":
            if text in self._done:
                return
            self._done.add(text)
        if sign:
            status, output = run_until(sign, command, **where)
        else:
            streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            result = subprocess.run(command, text=True, timeout=120, **streams, **where)
            status, output = result.returncode, result.stdout
        assert status == 0, f"{text}: exit status {status}\n{output}"
        assert not re.search(ONLY_WARNED_OF, output), f"{text}\n{output}"

    def follow(self, lines):
        """Types the lines in a new home. Those of other programs are passed over, unless they prepare something."""
        with Gauger() as home:
            shutil.copytree(self._files, home.home, symlinks=True, dirs_exist_ok=True)
            for line in lines:
                if words := words_of(line):
                    self._try(home, words)
                elif re.match(PREPARES, line):
                    subprocess.run(line, shell=True, env=home.environment, cwd=home.home, check=True)
