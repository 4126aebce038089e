"""An agent on a node of the test cluster, and how its books are compared with Slurm's."""

import json

import pytest
from harness import wait_for
from slurm_nodes import DEVICES, devices_of
from slurm_rig import CLUSTER

INTERVAL = 1
GIB = 1 << 30


class Watch:
    """An agent on one node."""

    def __init__(self, gauger, slurm, node, named=True):
        self._name = ("--node-name", node) if named else ()
        self.gauger, self.slurm, self.node = gauger, slurm, node
        gauger.environment |= {"GAUGER_SLURM": "auto", "SLURM_CONF": str(slurm.conf)}
        self._processes = []
        self._write_scenario()
        self.start()

    def _write_scenario(self):
        scenario = {"devices": DEVICES[self.node], "processes": self._processes}
        self._scenario = self.gauger.write("scenario.yaml", json.dumps(scenario))

    def start(self):
        options = ("--simulate", self._scenario, *self._name, "--interval", INTERVAL)
        socket = f"unix:{self.gauger.environment['GAUGER_SOCKET']}"
        self.agent = self.gauger.agent(*options, listen=socket, prefix=self.slurm.sandbox.prefix)

    def use(self, pid, uuid, load):
        """Has the driver report a real process."""
        self._processes.append({"pid": pid, "device": uuid, "load": load, "memory": GIB})
        self._write_scenario()

    def devices(self, embedded=False):
        options = ("--simulate", self._scenario, *self._name) if embedded else ()
        shown = self.gauger.json("ps", *options, prefix=self.slurm.sandbox.prefix if embedded else ())
        return {device["uuid"]: device for device in shown["devices"]}

    def holdings(self, embedded=False):
        """The share of each device, by job."""
        held = {}
        for uuid, device in self.devices(embedded).items():
            for holding in device["holdings"]:
                held.setdefault(holding["owner"]["job"], {})[uuid] = holding["share"]
        return held

    def expect(self, holdings):
        try:
            wait_for(lambda: self.holdings() == holdings, "the holdings")
        except AssertionError:
            assert self.holdings() == holdings, self.agent.log

    def expect_tasks(self, *jobs, attempt=0):
        """Waits until these jobs alone hold devices, each the whole of those that it may open."""
        held = {job: devices_of(self.slurm.task(job, self.node, attempt), self.node) for job in jobs}
        self.expect({job: dict.fromkeys(uuids, 1) for job, uuids in held.items()})
        return held

    def books(self, by="job"):
        """The rows of the report, by the first of its fields."""
        return {row[by.split(",")[0]]: row for row in self.gauger.json("report", "--by", by)["rows"]}

    def await_seconds(self, job, column, seconds):
        wait_for(lambda: self.books().get(job, {}).get(column, 0) * 3600 >= seconds, f"{column} of job {job}", 60)

    def finish(self, *jobs):
        """Lets the jobs end and the agent close its books. Returns Slurm's records."""
        # A stand-in would go on listing a process that has ended.
        self._processes = []
        self._write_scenario()
        self.slurm.end(*jobs)
        records = self.slurm.records(*jobs)
        self.expect({})
        assert self.agent.stop() == 0
        return records


def booked(gauger, column="allocated_hours"):
    """Device-seconds by job."""
    return {row["job"]: row[column] * 3600 for row in gauger.report("--by", "job")["rows"]}


def assert_agrees_with_sacct(gauger, records, shares=None):
    """Returns Slurm's device-seconds by job. `shares` says how much of a GPU each held, if its count does not."""
    ours, slurms = booked(gauger), {}
    for job in {record.job for record in records}:
        runs = [record for record in records if record.job == job]
        share = shares[job] if shares else int(runs[0].tres["gres/gpu"])
        slurms[job] = share * sum(run.end - run.start for run in runs)
        assert ours[job] == pytest.approx(slurms[job], abs=share * 2 * INTERVAL * len(runs)), (ours, runs)
    return slurms


def import_dump(gauger, slurm, *jobs):
    columns = "JobID,JobIDRaw,User,Account,Partition,State,Submit,Start,End,NodeList,AllocTRES"
    dump = gauger.write("dump.txt", slurm.run("sacct", "-aDP", "-o", columns, "-j", ",".join(jobs)))
    gauger.import_("sacct", dump, "--cluster", CLUSTER)


def import_live(gauger, slurm):
    gauger.run("import", "sacct", "--ledger", gauger.ledger, prefix=slurm.sandbox.prefix)


def assert_imports_double_nothing(gauger, slurm, records, shares=None):
    """An import may only add the last moments of a run, if the agent did not see when it ended."""
    slurms = assert_agrees_with_sacct(gauger, records, shares)
    before, used = booked(gauger), booked(gauger, "used_hours")
    expected = {job: (pytest.approx(max(before[job], slurms[job]), rel=1e-4), used[job]) for job in slurms}
    for do_import in (lambda: import_dump(gauger, slurm, *slurms), lambda: import_live(gauger, slurm)):
        do_import()
        allocated, used = booked(gauger), booked(gauger, "used_hours")
        after = {job: (allocated[job], used[job]) for job in slurms}
        assert after == expected, (after, expected)
    runs = sorted((row["job"], row["state"]) for row in gauger.report("--by", "run")["rows"] if row["job"] in slurms)
    assert runs == sorted((record.job, record.state) for record in records), (runs, records)
