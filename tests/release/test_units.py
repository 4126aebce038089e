"""The package's units under a real systemd, set up as docs/installing.md says."""

import json
import re

import pytest
from booted_root import BootedRoot
from harness import ROOT, wait_for
from installed import make_packages
from next_release import next_release

MANUAL = (ROOT / "docs/installing.md").read_text()
UNITS = ("gauger-agent.service", "gauger-hub.service", "gauger-report.service", "gauger-report.timer")
# The unit's own command line, on the stand-ins as if they were the machine's drivers.
STAND_INS = """\
[Service]
Environment=LD_LIBRARY_PATH=/usr/lib/gauger/sim GAUGER_SCENARIO=/etc/gauger/node.yaml GAUGER_PROC_ROOT=/outer/proc
"""
SLURM_CONF = """\
ClusterName=north
SlurmctldHost=node1(127.0.0.1)
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmctldPidFile=/run/slurmctld.pid
MailProg=/bin/true
NodeName=node1 NodeAddr=127.0.0.1 State=UNKNOWN
PartitionName=all Nodes=ALL Default=YES
"""
# No driver has these numbers, so an open that is allowed fails with "No such device or address".
DEVICES = """
mknod -m 600 /dev/kmsg c 1 11
mknod -m 660 /dev/davinci0 c 120 0 && chown u1:u1 /dev/davinci0
mknod -m 600 /dev/disk0 b 120 0
"""
PROBES = """
try() { echo "$1: $(eval "$2" 2>&1 >/dev/null | sed 's/.*: //')"; }
pid=$(systemctl show --value --property=MainPID work)
try exe "readlink -v /proc/$pid/exe"
try descriptors "ls /proc/$pid/fd && cat /proc/$pid/fdinfo/0"
try cgroups "cat /proc/$pid/cgroup /sys/fs/cgroup/system.slice/work.service/cgroup.procs"
try kmsg "head -c 0 /dev/kmsg"
try nvidia "mknod /dev/nvidia0 c 121 0 && chown u1 /dev/nvidia0 && dd if=/dev/nvidia0 count=0; rm /dev/nvidia0"
try davinci "dd of=/dev/davinci0 count=0"
try drain "scontrol update nodename=node1 state=drain reason=probe"
try disk "dd if=/dev/disk0 count=0"
try signal "kill -0 $pid"
try mount "unshare --mount true"
"""


def from_manual(pattern):
    """The first block of commands or of a unit's lines that has this."""
    blocks = re.findall(r"(?<=\n\n)(?:    .*\n)+|(?<=```ini\n)[^`]+", MANUAL)
    return next(block for block in blocks if pattern in block)


def follow(machine, pattern):
    return machine.shell(from_manual(pattern).replace("sudo -u gauger", "runuser -u gauger --").replace("sudo ", ""))


def uncomment(machine, file, heading):
    before, lines, after = re.split(rf"(## {heading}.*\n(?:#.*\n)+)", machine.path(file).read_text())
    machine.write(file, before + re.sub(r"(?m)^#(?!#)", "", lines) + after)


def ask(machine, *words, **options):
    return json.loads(machine.run("gauger", *words, "--json", **options).stdout)


def hours(machine, *words, **options):
    rows = ask(machine, "report", "--by", "user", *words, **options)["rows"]
    return sum(row["allocated_hours"] for row in rows if row["user"] == "u1")


def start_work(machine):
    """A process of the user u1 on the node's GPU."""
    machine.add_user("u1")
    machine.run("systemd-run", "--unit=work", "--uid=u1", "--service-type=exec", "sleep", "infinity")
    work = {"device": "gpu", "pid": machine.outer_pid("work"), "memory": "1GiB", "load": 0.5}
    machine.write("/etc/gauger/node.yaml", json.dumps({"devices": [{"name": "gpu"}], "processes": [work]}))
    machine.mount_outer_proc("/outer/proc")
    machine.edit("gauger-agent", STAND_INS)


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    (package,) = make_packages(tmp_path_factory.mktemp("deb"), "deb")
    return package


@pytest.fixture
def booted():
    with BootedRoot() as root:
        root.shell("hostname node1; echo node1 >/etc/hostname; echo 127.0.0.1 node1 hub >>/etc/hosts")
        root.apt("update")
        root.boot()
        yield root


@pytest.fixture
def machine(booted, deb):
    booted.apt("install", booted.copy_in(deb, "/tmp"))
    start_work(booted)
    return booted


def test_the_agent_books_another_users_work_through_an_upgrade_a_crash_and_a_purge(machine, deb, tmp_path):
    verified = machine.run("systemd-analyze", "verify", "--man=no", *UNITS)
    assert verified.stdout + verified.stderr == ""
    for unit, most in {"gauger-agent": 50, "gauger-hub": 20, "gauger-report": 25}.items():
        machine.run("systemd-analyze", "security", "--offline=true", f"--threshold={most}", f"{unit}.service")
    assert machine.systemctl("is-active", *UNITS, status=3).split() == ["inactive"] * 4

    machine.systemctl("enable", "--now", "gauger-agent", "gauger-report.timer")
    machine.await_ready("gauger-agent")
    machine.add_user("u2")
    (device,) = ask(machine, "ps", user="u2")["devices"]
    assert [(process["name"], process["owner"]["user"]) for process in device["processes"]] == [("sleep", "u1")]
    booked = wait_for(lambda: hours(machine, user="u2"), "the books")
    assert "Permission denied" in machine.run("ls", "/var/lib/gauger", user="u2", status=2).stderr

    first = machine.show("gauger-agent", "MainPID")
    machine.apt("install", machine.copy_in(next_release(deb, tmp_path), "/tmp"))
    machine.await_ready("gauger-agent")
    assert machine.show("gauger-agent", "MainPID") != first
    assert machine.show("gauger-hub", "ActiveState") == "inactive"
    assert hours(machine) >= booked

    machine.systemctl("kill", "--signal=KILL", "gauger-agent")
    wait_for(lambda: machine.show("gauger-agent", "NRestarts") == "1", "a restart")
    wait_for(lambda: machine.show("gauger-agent", "SubState") == "running", "a restart")
    machine.await_ready("gauger-agent")
    booked = hours(machine)

    machine.apt("purge", "gauger")
    assert machine.systemctl("is-active", *UNITS, status=3).split() == ["inactive"] * 4
    assert machine.shell("find /etc/systemd -type l -name 'gauger*'").stdout == ""
    machine.apt("install", f"/tmp/{deb.name}")
    assert hours(machine, "--ledger", "/var/lib/gauger/simulated.db") >= booked


def test_the_agents_limits_leave_it_all_that_it_reads(machine):
    machine.apt("install", "munge", "slurmctld", "slurm-client")
    machine.write("/etc/slurm/slurm.conf", SLURM_CONF)
    machine.systemctl("restart", "munge", "slurmctld")
    wait_for(lambda: "UP" in machine.run("scontrol", "ping", status=None).stdout, "slurmctld")
    machine.shell(DEVICES + "mount -o remount,hidepid=2 /proc")
    machine.write("/usr/local/bin/probes", f"#!/bin/bash\n{PROBES}", 0o755)
    allowed = dict.fromkeys(("exe", "descriptors", "cgroups", "kmsg", "drain"), "")
    reached = dict.fromkeys(("nvidia", "davinci"), "No such device or address")
    refused = dict.fromkeys(("disk", "mount"), "Operation not permitted") | {"signal": "Operation not permitted"}

    for stricter in ("", from_manual("ProtectSystem")):
        machine.edit("gauger-agent", f"{STAND_INS}ExecStartPre=probes\n{stricter}")
        machine.systemctl("restart", "gauger-agent")
        machine.await_ready("gauger-agent")
        found = dict(re.findall(r"^(?!gauger)(\w+): ?(?:.* - )?(.*)", machine.log("gauger-agent"), re.MULTILINE))
        assert found == allowed | reached | refused

        checks = {check["name"]: check["status"] for check in ask(machine, "doctor")["checks"]}
        assert [checks[name] for name in ("agent", "nvml", "slurm", "kernel_log", "processes")] == ["ok"] * 5
        (device,) = ask(machine, "ps")["devices"]
        assert [(each["owner"]["cluster"], each["owner"]["user"]) for each in device["holdings"]] == [("north", "u1")]
        # Ascend's driver compares these.
        own, hosts = (f"/proc/{pid}/ns/mnt" for pid in (machine.show("gauger-agent", "MainPID"), 1))
        assert len(set(machine.run("readlink", own, hosts).stdout.split())) == (2 if stricter else 1)


def test_the_hub_takes_a_nodes_books_and_the_timer_sends_them(machine):
    machine.systemctl("start", "gauger-hub")
    machine.await_ready("gauger-hub")
    assert "listening on 127.0.0.1:9456" in machine.log("gauger-hub")
    machine.systemctl("stop", "gauger-hub")

    secrets = (
        "umask 077; for name in read ship; do openssl rand -hex 32 >$name-token; done; openssl req -x509 -newkey rsa "
        "-noenc -subj /CN=hub -addext subjectAltName=DNS:hub -keyout hub.key -out hub.crt"
    )
    machine.shell(secrets, cwd="/etc/gauger")
    uncomment(machine, "/etc/gauger/hub.yaml", "To serve other machines")
    uncomment(machine, "/etc/gauger/gauger.yaml", "To ship")
    machine.shell("echo 'ship_interval: 1s' >>/etc/gauger/gauger.yaml")
    follow(machine, "enable --now gauger-hub")
    machine.await_ready("gauger-hub")
    machine.systemctl("start", "gauger-agent")
    machine.await_ready("gauger-agent")
    wait_for(lambda: hours(machine, user="u1"), "the books")
    machine.systemctl("stop", "gauger-agent")
    assert hours(machine, "--connect=https://hub:9456", "--token-file=/etc/gauger/read-token") > 0
    assert re.search(r"^u1 ", follow(machine, "sudo -u gauger").stdout, re.MULTILINE)

    machine.apt("install", "python3-aiosmtpd")
    relay = ("python3", "-um", "aiosmtpd", "--nosetuid", "--listen=127.0.0.1:25")
    machine.run("systemd-run", "--unit=relay", *relay)
    wait_for(lambda: machine.shell(": </dev/tcp/127.0.0.1/25", status=None).returncode == 0, "the mail relay")
    mail = "smtp_url: smtp://127.0.0.1\nsmtp_tls: optional\nmail_from: gauger@example.org\nmail_to: [{}@example.org]\n"
    for name, file, edit in (("node", "gauger.yaml", ""), ("cluster", "hub.yaml", from_manual("GAUGER_CONFIG"))):
        ledger = "ledger: /var/lib/gauger/simulated.db\n" if name == "node" else ""
        machine.write(
            f"/etc/gauger/{file}", machine.path(f"/etc/gauger/{file}").read_text() + mail.format(name) + ledger
        )
        machine.edit("gauger-report", edit)
        machine.systemctl("start", "gauger-report")
        wait_for(lambda name=name: f"To: {name}@example.org" in machine.log("relay"), f"the {name}'s report")


def test_the_tarballs_units_run_too(booted, tmp_path):
    (archive,) = make_packages(tmp_path, "tarball")
    booted.copy_in(archive, "/root")
    follow(booted, "tar -xf")
    follow(booted, "useradd")
    booted.systemctl("start", "gauger-hub")
    for unit in ("gauger-agent", "gauger-hub"):
        booted.await_ready(unit)
    assert "it answers at unix:/run/gauger/agent.sock" in booted.run("gauger", "doctor").stdout
