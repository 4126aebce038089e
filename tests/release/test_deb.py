"""The .deb and the tarball in a clean root, without systemd."""

import json
import re

import pytest
from clean_root import CleanRoot
from harness import ROOT
from installed import MAIN_JOB, check_main_job, make_packages
from next_release import next_release

JOBS = "job,user,start,end,gpus\n1,u1,2026-01-05T00:00:00Z,2026-01-05T03:00:00Z,2\n"
PRICES = "prices: [{per_hour: 2}]\n"


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    (package,) = make_packages(tmp_path_factory.mktemp("deb"), "deb")
    return package


@pytest.fixture
def machine(deb):
    """It has the package, and what that declares."""
    with CleanRoot() as root:
        root.apt("update")
        root.apt("install", root.copy_in(deb, "/tmp"))
        yield root


def test_the_declared_dependencies_are_enough_for_root_and_for_a_user(machine):
    assert machine.shell("command -v python3 cc systemctl", status=1).stdout == ""
    assert machine.run("dpkg", "--verify", "gauger").stdout == ""
    machine.add_user("u1")
    for user in ("root", "u1"):
        check_main_job(machine.shell(MAIN_JOB, user=user).stdout)
    assert "vision" in machine.run("gauger", "demo", user="u1").stdout
    machine.run("gauger", "profile", "--", "true", user="u1")
    machine.run("gauger", "report", "--ledger", "books.db", "--timezone", "Europe/Oslo")

    # A C program needs only a compiler more.
    machine.apt("install", "gcc", "libc6-dev", "pkgconf")
    build = "cc /usr/share/doc/gauger/examples/watch.c $(pkg-config --cflags --libs gauger) -o watch"
    assert "nvidia 0, NVIDIA H100" in machine.shell(f"{build}; ./watch child demo", user="u1").stdout


def test_an_upgrade_a_removal_and_a_purge_keep_the_ledger(machine, deb, tmp_path):
    def books():
        total = json.loads(machine.run("gauger", "report", "--json").stdout)["total"]
        return total["allocated_hours"], total["cost"]

    def ledger():
        return machine.path("/var/lib/gauger/ledger.db").read_bytes()

    machine.write("/root/jobs.csv", JOBS)
    machine.run("gauger", "import", "csv", "jobs.csv", "--map", "job=job,user=user,start=start,end=end,gpus=gpus")
    machine.shell(f"printf '{PRICES}' >>/etc/gauger/gauger.yaml")
    assert books() == (6, 12)
    stored = ledger()
    files = machine.run("dpkg", "--listfiles", "gauger").stdout.splitlines()

    machine.apt("install", machine.copy_in(next_release(deb, tmp_path), "/tmp"))
    assert machine.run("dpkg-query", "-W", "gauger").stdout.endswith("+next\n")
    assert (ledger(), books()) == (stored, (6, 12))

    machine.apt("remove", "gauger")
    assert not machine.path("/usr/bin/gauger").exists()
    assert machine.path("/etc/gauger/gauger.yaml").read_text().endswith(PRICES)
    assert ledger() == stored

    assert "the books in /var/lib/gauger are kept" in machine.apt("purge", "gauger").stdout
    assert [name for name in files if "gauger" in name and machine.path(name).exists()] == []
    assert machine.shell("find /etc /usr /var/lib/systemd -name '*gauger*' || true").stdout == ""
    assert ledger() == stored

    machine.apt("install", f"/tmp/{deb.name}")
    assert books() == (6, None)


def test_beside_the_packaged_hubs_books_no_month_is_closed_by_default(machine):
    machine.write("/root/jobs.csv", JOBS)
    machine.run("gauger", "import", "csv", "jobs.csv")
    machine.shell("mkdir /var/lib/gauger-hub; gauger import csv jobs.csv --config /etc/gauger/hub.yaml")
    advice = "--config /etc/gauger/hub.yaml"
    assert advice in machine.run("gauger", "report").stderr
    assert advice in machine.run("gauger", "ledger", "close", "2026-01", status=2).stderr
    machine.shell(f"gauger ledger close 2026-01 --dry-run {advice}")


def test_the_tarball_needs_no_package_at_all(tmp_path):
    (archive,) = make_packages(tmp_path, "tarball")
    steps = re.search(
        r"## The tarball\n.*?\n\n((?:    .*?\n)+)\n", (ROOT / "docs/installing.md").read_text(), re.DOTALL
    )[1]
    with CleanRoot() as machine:
        machine.copy_in(archive, "/root")
        machine.shell(steps.replace("sudo ", ""))
        machine.add_user("u1")
        check_main_job(machine.shell(MAIN_JOB, user="u1").stdout)
