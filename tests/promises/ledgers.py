"""The stored ledgers: dumps of what a release wrote, each with what that release said of it."""

import contextlib
import sqlite3
import subprocess
from dataclasses import dataclass
from pathlib import Path

from asking import ask, run
from pins import STORED, differences, read
from scene import move_in, start_hub
from support import postgres_program


@dataclass(frozen=True)
class Stored:
    # NAME.sqlite.sql or NAME.postgresql.sql
    dump: Path

    def __str__(self):
        return f"{self.release.name} {self.dump.stem}"

    @property
    def release(self):
        return self.dump.parents[1]

    @property
    def is_file(self):
        return self.dump.suffixes[0] == ".sqlite"

    @property
    def answers(self):
        return read(self.dump.with_name(f"{self.dump.name.partition('.')[0]}.answers.json"))

    def restore(self, gauger, request, name="ledger.db"):
        """Returns a value for --ledger."""
        if not (gauger.home / "ship-token").exists():
            move_in(gauger, self.release)
        if self.is_file:
            with contextlib.closing(sqlite3.connect(gauger.home / name)) as database:
                database.executescript(f"PRAGMA synchronous = OFF; {self.dump.read_text()}")
            return str(gauger.home / name)
        url = request.getfixturevalue("postgres").database()
        psql(url, "--file", self.dump)
        return url


LEDGERS = [Stored(dump) for dump in sorted(STORED.glob("*/recorded/*.sql"))]
FILES = [stored for stored in LEDGERS if stored.is_file]


def psql_command(url):
    return [postgres_program("psql"), "-XqAt", "--set=ON_ERROR_STOP=1", "--dbname", url]


def psql(url, *arguments):
    done = subprocess.run([*psql_command(url), *arguments], env={"PGCLIENTENCODING": "UTF8"}, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


def format_of(ledger):
    if "://" in ledger:
        return int(psql(ledger, "--command", "SELECT format FROM ledger"))
    with contextlib.closing(sqlite3.connect(f"file:{ledger}?mode=ro", uri=True)) as database:
        return database.execute("SELECT format FROM ledger").fetchone()[0]


def succeed(gauger, *words):
    answer = run(gauger, ["gauger", *words])
    assert answer.status == 0, answer.complaint
    return answer


def import_words(gauger, ledger):
    """A write of one hour, before all that is stored."""
    table = gauger.write("early.csv", "job,user,start,end,gpus\n99,newcomer,1577836800,1577840400,1\n")
    return ["import", "csv", table, "--ledger", ledger]


def newest_format(gauger):
    succeed(gauger, *import_words(gauger, "newest.db"))
    return format_of(str(gauger.home / "newest.db"))


def assert_answers(gauger, answers, **places):
    for question, said in answers.items():
        answer = ask(gauger, question, places)
        assert answer.status in (0, 200), (question, answer.complaint or answer.text)
        assert not (found := differences(said, answer.json())), (question, found)


def assert_reads_whole(gauger, stored, ledger):
    """By commands, which do not write."""
    assert_answers(
        gauger, {key: said for key, said in stored.answers.items() if key.startswith("gauger")}, ledger=ledger
    )


def assert_serves_whole(gauger, stored, ledger):
    """By a hub too, which migrates it."""
    hub = start_hub(gauger, ledger)
    assert_answers(gauger, stored.answers, ledger=ledger, hub=hub.port)
    assert hub.stop() == 0
