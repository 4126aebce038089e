"""A real Slurm with accounting, in a sandbox. Its GPUs are device files that no driver answers to."""

import os
import secrets
import stat
from dataclasses import dataclass

from harness import wait_for
from sandbox import HOST_NAME, as_user

PROGRAMS = ("slurmctld", "slurmd", "slurmdbd", "sbatch", "munged", "mariadbd", "mariadb-install-db")
CLUSTER = "rig"
# Linux sets it aside for local use, and never gives it to a driver that asks for any number.
MAJOR = 60

BY_CGROUP = "ProctrackType=proctrack/cgroup\nTaskPlugin=task/cgroup"
BY_DESCENT = "ProctrackType=proctrack/linuxproc"

SLURM_CONF = """\
ClusterName={cluster}
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.sock,cred_expire=20
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
MailProg=/bin/true
MpiDefault=none
{tracking}
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1
ReturnToService=2
GresTypes=gpu,shard,mps
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePass={folder}/munge.sock
AccountingStorageTRES=gres/gpu,gres/shard,gres/mps,{typed}
PartitionName=gpu Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""

SLURMDBD_CONF = """\
AuthInfo=socket={folder}/munge.sock
DbdHost={host}
DbdAddr=127.0.0.1
SlurmUser=root
PidFile={folder}/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
"""

# It writes down its PID and the device files that the kernel lets it read, and then waits to be told to end.
TASK = """\
#!/bin/sh
note=tasks/$SLURM_JOB_ID-${SLURM_RESTART_COUNT:-0}-$SLURMD_NODENAME
for file in dev/*; do [ ! -r "$file" ] || files="$files ${file#dev/}"; done
echo "$$ $files" > "$note.new"
mv "$note.new" "$note"
while [ ! -e "tasks/$SLURM_JOB_ID-end" ]; do sleep 0.2; done
"""


@dataclass
class Node:
    # As in slurm.conf.
    gres: str
    # Its lines of gres.conf, where {dev} is the folder of device files.
    lines: list
    # The start of its slurmd's command.
    prefix: tuple = ()


@dataclass
class Task:
    pid: int
    files: set


@dataclass
class Record:
    """One run in Slurm's accounts."""

    job: str
    state: str
    start: int
    end: int
    tres: dict


class Slurm:
    def __init__(self, sandbox, nodes, device_files, tracking=BY_CGROUP):
        self.sandbox = sandbox
        self.conf = sandbox.folder / "slurm.conf"
        self.run = sandbox.run
        self._nodes = nodes
        self._daemons = {}
        sandbox.environment |= {"SLURM_CONF": str(self.conf), "SLURM_TIME_FORMAT": "%s"}
        self._configure(device_files, tracking)
        self._start_accounts()
        self.start_controller()
        for node in nodes:
            self.start_node(node)
        self.drain()

    def _configure(self, device_files, tracking):
        folder, write = self.sandbox.folder, self.sandbox.write
        for name, mode in {"dev": 0o755, "state": 0o700, "tasks": 0o777}.items():
            (folder / name).mkdir()
            (folder / name).chmod(mode)
        for minor, name in enumerate(device_files):
            os.mknod(folder / "dev" / name, stat.S_IFCHR, os.makedev(MAJOR, minor))
            (folder / "dev" / name).chmod(0o444)

        kinds = [gres.split(":") for node in self._nodes.values() for gres in node.gres.split(",")]
        typed = ",".join(sorted({f"gres/gpu:{kind[1]}" for kind in kinds if kind[0] == "gpu" and len(kind) == 3}))
        slurm_conf = SLURM_CONF.format(cluster=CLUSTER, host=HOST_NAME, folder=folder, typed=typed, tracking=tracking)
        gres_conf = "AutoDetect=off\n"
        for port, (name, node) in enumerate(self._nodes.items(), 17001):
            address = f"NodeHostname={HOST_NAME} NodeAddr=127.0.0.1 Port={port}"
            slurm_conf += f"NodeName={name} {address} CPUs=16 Gres={node.gres}\n"
            gres_conf += "".join(f"NodeName={name} {line.format(dev=folder / 'dev')}\n" for line in node.lines)
        write("slurm.conf", slurm_conf)
        write("gres.conf", gres_conf)
        write("cgroup.conf", "CgroupPlugin=cgroup/v1\nConstrainDevices=yes\n")
        write("slurmdbd.conf", SLURMDBD_CONF.format(host=HOST_NAME, folder=folder), 0o600)
        write("munge.key", secrets.token_hex(64), 0o600)
        self.task_script = write("task", TASK, 0o755)

    def _start_accounts(self):
        folder = self.sandbox.folder
        files = {"socket": "sock", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        self._start("munged", "munged", "-F", "-f", *(f"--{key}={folder}/munge.{end}" for key, end in files.items()))
        database = ("--no-defaults", "--user=root", f"--datadir={folder}/db", "--innodb-log-file-size=8M")
        database += ("--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync")
        self.run("mariadb-install-db", *database, "--skip-test-db")
        self._start("mariadbd", "mariadbd", *database, f"--socket={folder}/db.sock", "--skip-grant-tables")
        self._await("mariadb-admin", "--no-defaults", f"--socket={folder}/db.sock", "ping")
        self._start("slurmdbd", "slurmdbd", "-D")
        self._await("sacctmgr", "list", "cluster")

    def _start(self, name, *command):
        with (self.sandbox.folder / f"{name}.log").open("a") as log:
            self._daemons[name] = self.sandbox.start(*command, stdout=log, stderr=log)

    def _await(self, *command, until=lambda output: True):
        def succeeds():
            for name, daemon in self._daemons.items():
                assert daemon.poll() is None, (self.sandbox.folder / f"{name}.log").read_text()
            output = self.run(*command, check=False)
            return output is not None and until(output)

        wait_for(succeeds, " ".join(command), timeout=90)

    def start_controller(self):
        self._start("slurmctld", "slurmctld", "-D")
        self._await("scontrol", "ping")

    def start_node(self, node):
        self._start(node, *self._nodes[node].prefix, "slurmd", "-D", "-N", node)

    def kill_node(self, node):
        """Kills the first program of the node's command."""
        daemon = self._daemons.pop(node)
        daemon.kill()
        daemon.wait()

    def stop_controller(self):
        controller = self._daemons.pop("slurmctld")
        controller.terminate()
        controller.wait(timeout=60)

    def drain(self):
        """Leaves every node idle."""
        if "slurmctld" not in self._daemons:
            self.start_controller()
        self.run("scancel", "--partition=gpu")
        self._await("sinfo", "-hN", "-o%t", until=lambda states: states.split() == ["idle"] * len(self._nodes))

    def await_idle_queue(self):
        self._await("squeue", "-h", "--states=PENDING,CONFIGURING,RUNNING", until=lambda jobs: not jobs)

    def submit(self, *options, user="user1", script=None):
        """Returns the job's id."""
        command = ("sbatch", "--parsable", "--output=/dev/null", *options)
        command += (self.task_script,) if script is None else script
        return self.run(*as_user(user), *command).strip()

    def task(self, job, node, attempt=0):
        """Waits for a job's task to start."""
        note = self.sandbox.folder / "tasks" / f"{job}-{attempt}-{node}"
        wait_for(note.exists, f"job {job} to start on {node}", timeout=60)
        pid, *files = note.read_text().split()
        return Task(int(pid), set(files))

    def end(self, *jobs):
        for job in jobs:
            self.sandbox.write(f"tasks/{job}-end", "")

    def records(self, *jobs):
        """Waits for the jobs to be over, and returns their runs, oldest first."""

        def finished():
            text = self.run("sacct", "-aXDPn", "-oJobIDRaw,State,Start,End,AllocTRES", "-j", ",".join(jobs))
            rows = [line.split("|") for line in text.splitlines()]
            over = {row[0] for row in rows if row[1] not in ("REQUEUED", "RESIZING")} >= set(jobs)
            return over and all(row[3].isdigit() for row in rows) and rows

        return [
            Record(job, state, int(start), int(end), dict(item.split("=") for item in tres.split(",")))
            for job, state, start, end, tres in wait_for(finished, f"the accounts of jobs {jobs}", timeout=60)
            if job in jobs
        ]
