"""A migration that is killed half way leaves the old ledger whole, and the next one succeeds."""

import signal
import struct
import subprocess
from pathlib import Path

import pytest
from asking import run
from ledgers import (
    FILES,
    LEDGERS,
    assert_reads_whole,
    assert_serves_whole,
    format_of,
    import_words,
    newest_format,
    psql,
    psql_command,
    succeed,
)
from support import BUILD, Gauger, wait_for

# A session that waits for the table `ledger`, and has changed other tables in its open transaction.
HALF_WAY = """
SELECT DISTINCT pid FROM pg_locks waiting JOIN pg_locks held USING (pid, database) JOIN pg_stat_activity USING (pid)
WHERE NOT waiting.granted AND waiting.relation = 'ledger'::regclass AND datname = current_database()
  AND held.granted AND held.relation <> waiting.relation AND held.mode LIKE '%Exclusive%' AND backend_xid IS NOT NULL
"""


@pytest.fixture(scope="module")
def killer(tmp_path_factory):
    library = tmp_path_factory.mktemp("killer") / "kill_at_write.so"
    subprocess.run(["cc", "-shared", "-fPIC", Path(__file__).with_name("kill_at_write.c"), "-o", library], check=True)
    return str(library)


def older(request, among):
    """Yields a private home, a stored ledger and its restored copy, for each that this release has to migrate."""
    count = 0
    for stored in among:
        with Gauger() as gauger:
            ledger = stored.restore(gauger, request)
            if format_of(ledger) < newest_format(gauger):
                count += 1
                yield gauger, stored, ledger
    assert count > 0


def uncommitted_pages(ledger):
    """Those at the end of SQLite's write-ahead log. The frame that commits has the database's size in its header."""
    log = Path(f"{ledger}-wal").read_bytes()
    frame_size = 24 + struct.unpack_from(">I", log, 8)[0]
    count = 0
    for start in range(32, len(log) - frame_size + 1, frame_size):
        count = 0 if struct.unpack_from(">I", log, start + 4)[0] else count + 1
    return count


def test_on_sqlite(request, killer):
    for gauger, stored, original in older(request, FILES):
        write = 4
        while True:
            ledger = stored.restore(gauger, request, f"killed-{write}.db")
            words = ["gauger", *import_words(gauger, ledger)]
            status = run(gauger, words, LD_PRELOAD=killer, KILL_AT_WRITE=str(write)).status
            pages = uncommitted_pages(ledger) if status else 0
            if format_of(ledger) != format_of(original):
                break
            # Nothing else is written before the format is raised, so these pages are the migration's.
            assert (status, pages > 0) == (-signal.SIGKILL, True), (stored, write)
            assert_reads_whole(gauger, stored, ledger)
            assert_serves_whole(gauger, stored, ledger)
            assert format_of(ledger) > format_of(original)
            write *= 3
        assert write > 4, f"no kill fell within the migration of {stored}"


def test_on_postgresql(request, postgres):
    for gauger, stored, ledger in older(request, LEDGERS):
        if stored.is_file:
            file, ledger = ledger, postgres.database()
            succeed(gauger, "ledger", "backup", ledger, "--ledger", file)
        before = format_of(ledger)
        kill_half_way(gauger, ledger)
        assert format_of(ledger) == before
        assert_reads_whole(gauger, stored, ledger)
        assert_serves_whole(gauger, stored, ledger)
        assert format_of(ledger) > before


def kill_half_way(gauger, url):
    """A step of a migration ends by noting its format, and a lock of ours keeps it there."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(psql_command(url), env={}, **pipes) as holder:
        print("BEGIN; LOCK TABLE ledger IN SHARE MODE; SELECT 'held';", file=holder.stdin, flush=True)
        assert holder.stdout.readline() == "held\n"
        command = [BUILD / "bin/gauger", *import_words(gauger, url)]
        with subprocess.Popen(command, env=gauger.environment, stdin=subprocess.DEVNULL) as writer:
            try:
                session = wait_for(lambda: psql(url, "--command", HALF_WAY), "the migration to be half way")
            finally:
                writer.kill()
        assert writer.returncode == -signal.SIGKILL
    is_there = f"SELECT pid FROM pg_stat_activity WHERE pid = {session}"
    wait_for(lambda: not psql(url, "--command", is_there), "the server to notice", timeout=120)
