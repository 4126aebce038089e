"""`gauger profile --all-nodes` on a real Slurm of two nodes, without root."""

import json
import os
import shutil
import signal
import subprocess
from dataclasses import dataclass, field

import pytest
from harness import BUILD, wait_for
from sandbox import as_user
from slurm_pair import LACK, burn_script, new_folder, sampler_on, two_nodes

needs_slurm = pytest.mark.skipif(LACK is not None, reason=str(LACK))
# It says that it runs, and waits to be told to end.
PAUSE = ("sh", "-c", 'touch "$0/runs"; until [ -e "$0/end" ]; do sleep 0.1; done')


@dataclass
class StoredNode:
    columns: list = field(default_factory=lambda: ["time", "monotonic", "ticks", "missed", "marks"])
    rows: list = field(default_factory=list)
    notes: list = field(default_factory=list)

    def values(self, column):
        return [float(row[column]) for row in self.rows if row[column] != "-"]


class Run:
    """A job that runs `gauger profile --all-nodes`."""

    def __init__(self, slurm):
        self.slurm = slurm
        self.folder = new_folder(slurm)
        self.log = self.folder / "log"

    def start(self, launcher, *arguments):
        gauger = self.slurm.sandbox.folder / "bin/gauger"
        words = [gauger, "profile", "--all-nodes", "--output", self.folder, "--summary", self.folder / "job.json"]
        if launcher[0] == "sbatch":
            script = self.slurm.sandbox.write("job.sh", '#!/bin/sh\nexec "$@"\n')
            launcher = (*launcher, f"--output={self.log}", script)
        self.log.touch()
        self.log.chmod(0o666)
        with self.log.open("a") as log:
            self.process = self.slurm.sandbox.start(
                *as_user("user1"), *launcher, *words, *arguments, stdout=log, stderr=subprocess.STDOUT
            )

    def pause(self, *launcher):
        self.start(launcher, "--", *PAUSE, self.folder)
        wait_for((self.folder / "runs").exists, "the command to start", timeout=90)

    def finish(self):
        """Returns the summary, and the stored nodes by name."""
        (self.folder / "end").touch()
        assert self.process.wait(timeout=120) == 0, self.log.read_text()
        self.slurm.await_idle_queue()
        assert (self.folder / "job.json").exists(), self.log.read_text()
        nodes = {}
        for kind, *fields in (line.split("\t") for line in (self.folder / "samples.tsv").read_text().splitlines()):
            if kind == "node":
                node = nodes[fields[0]] = StoredNode()
            elif kind == "column":
                node.columns.append(fields[0])
            elif kind == "note":
                node.notes.append(fields[0])
            elif kind == "row":
                node.rows.append(dict(zip(node.columns, fields, strict=True)))
        return json.loads((self.folder / "job.json").read_text()), nodes


@pytest.fixture(scope="module")
def slurm():
    with two_nodes() as cluster:
        # Where any user can run them.
        shutil.copytree(BUILD / "lib/gauger/sim", cluster.sandbox.folder / "lib/gauger/sim")
        (cluster.sandbox.folder / "bin").mkdir()
        for program in ("gauger", "gauger-sampler"):
            shutil.copy(BUILD / "bin" / program, cluster.sandbox.folder / "bin")
        yield cluster


@pytest.fixture
def run(slurm):
    slurm.drain()
    return Run(slurm)


def many_devices(slurm):
    return slurm.sandbox.write("devices.yaml", json.dumps({"devices": [{"load": 0.37}] * 32}))


def notes_on_samplers(summary):
    return [note for note in summary["notes"] if "sampler" in note]


@needs_slurm
def test_uneven_ranks_of_a_batch_job_whose_step_takes_all_it_has(slurm, run):
    step = ("srun", "--exclusive", "--immediate=20", "python3", burn_script(slurm), run.folder, "1.5", "0.2")
    # On a loaded machine no rank gets a whole CPU.
    settings = slurm.sandbox.write("loaded.yaml", "profile: {thresholds: {one_thread_ratio: 0.02}}")
    flags = ("--config", settings, "--simulate", many_devices(slurm))
    run.start(("sbatch", "-N2", "-n2", "--gpus-per-task=1"), *flags, "--", *step)
    summary, nodes = run.finish()

    assert list(nodes) == ["n1", "n2"]
    assert notes_on_samplers(summary) == []
    assert [device["node"] for device in summary["devices"]] == ["n1", "n2"]
    burnt = {name: float((run.folder / name).read_text()) for name in nodes}
    seen = {node["node"]: node["cpu_seconds"] for node in summary["nodes"]}
    assert seen["n2"] == pytest.approx(burnt["n2"], abs=0.03)
    # The job's own srun is there too.
    assert burnt["n1"] - 0.03 < seen["n1"] < burnt["n1"] + 0.5
    assert "uneven-ranks" in [verdict["tag"] for verdict in summary["verdicts"]]
    assert min(node["covered_ratio"] for node in summary["nodes"]) > 0.8
    # The nodes' clocks are days apart.
    assert nodes["n2"].values("monotonic")[-1] == pytest.approx(nodes["n1"].values("monotonic")[-1], abs=1)


@needs_slurm
def test_neither_srun_nor_a_sampler_is_counted(slurm, run):
    settings = slurm.sandbox.write("levels.yaml", "profile: {levels: [process]}")
    run.start(("sbatch", "-N2"), "--config", settings, "--", "sleep", "1")
    _, nodes = run.finish()
    assert [max(node.values("process.count")) for node in nodes.values()] == [1, 0]
    assert max(nodes["n2"].values("slurm.count")) == 0


@needs_slurm
def test_rows_longer_than_srun_passes_on_in_one_piece_arrive_whole(slurm, run):
    run.start(("salloc", "-N2"), "--simulate", many_devices(slurm), "--", "sleep", "0.5")
    summary, nodes = run.finish()
    assert notes_on_samplers(summary) == []
    for node in nodes.values():
        assert len("\t".join(node.rows[-1].values())) > 1024
        assert node.values("gpu31.utilization_ratio")[-1] == 0.37


@needs_slurm
def test_a_killed_sampler_leaves_a_gap_and_the_rest_go_on(slurm, run):
    run.pause("salloc", "-N2", "-n5", "env", "SLURM_STDOUTMODE=none", "SLURM_UNBUFFEREDIO=1")
    os.kill(sampler_on(slurm, "n1"), signal.SIGKILL)
    # Longer than this cluster lets a step outlive a task, and on the job's other node.
    job = slurm.run("squeue", "-h", "-o%A").strip()
    slurm.run(*as_user("user1"), "srun", f"--jobid={job}", "-N1", "-n1", "-wn2", "sleep", "2.5")
    summary, nodes = run.finish()

    [note] = notes_on_samplers(summary)
    assert note == "n1: the sampler ended early (Killed), so the time after its last row is missing"
    assert any("on none of the job's nodes" in note for note in summary["notes"])
    assert nodes["n2"].values("monotonic")[-1] - nodes["n1"].values("monotonic")[-1] > 2
    assert max(nodes["n2"].values("slurm.count")) == 1
    covered = {node["node"]: node["covered_ratio"] for node in summary["nodes"]}
    assert covered["n1"] < 0.7 < covered["n2"]


@needs_slurm
def test_a_crash_is_laid_to_the_collectors_in_c(slurm, run):
    settings = slurm.sandbox.write("fans.yaml", "profile: {collectors: {fans: {library: /dev/null}}}")
    run.start(("sbatch", "-N2"), "--config", settings, "--", *PAUSE, run.folder)
    wait_for((run.folder / "runs").exists, "the command to start", timeout=90)
    os.kill(sampler_on(slurm, "n2"), signal.SIGABRT)
    # Once it is asked to end, what srun says is no longer heard.
    job = slurm.run("squeue", "-h", "-o%A").strip()
    slurm.run(*as_user("user1"), "srun", f"--jobid={job}", "--overlap", "-N1", "-n1", "-wn2", "sleep", "1")
    summary, _ = run.finish()
    [note] = notes_on_samplers(summary)
    assert note.startswith("n2: the sampler ended early (Aborted")
    assert note.endswith("; the likely cause is your collector 'fans'")


@needs_slurm
def test_the_children_that_gauger_waits_for_count_exactly_and_only_at_home(slurm, run):
    burn = "import os, time\nwhile time.process_time() < 0.1: pass\nos._exit(0)"
    run.start(("sbatch", "-N2"), "--interval", "1m", "--", "python3", "-SIc", burn)
    summary, _ = run.finish()
    seen = {node["node"]: node["cpu_seconds"] for node in summary["nodes"]}
    assert seen["n2"] == 0
    assert 0.1 <= seen["n1"] < 0.105


@needs_slurm
def test_a_sampler_that_cannot_start_is_quoted(slurm, run):
    real = run.folder / "real"
    (slurm.sandbox.folder / "bin/gauger-sampler").rename(real)
    script = f'#!/bin/sh\n[ "$SLURMD_NODENAME" = n2 ] || exec {real} "$@"\necho "no libfans" >&2\nexit 1\n'
    wrapper = slurm.sandbox.write("bin/gauger-sampler", script, 0o755)
    try:
        run.start(("sbatch", "-N2"), "--", "sleep", "0.3")
        summary, nodes = run.finish()
    finally:
        real.replace(wrapper)
    assert notes_on_samplers(summary) == ["n2: the sampler did not start: no libfans"]
    assert nodes["n1"].rows and not nodes["n2"].rows


@needs_slurm
def test_the_step_ends_when_gauger_is_killed(slurm, run):
    run.pause("salloc", "-N2", "sh", "-c", '"$@" & echo $! > "$0"; sleep 600', run.folder / "pid")
    assert slurm.run("squeue", "-hs", "-o%j").split() == ["gauger"]
    os.kill(int((run.folder / "pid").read_text()), signal.SIGKILL)
    wait_for(lambda: not slurm.run("squeue", "-hs"), "the step to end")
    (run.folder / "end").touch()


@needs_slurm
def test_a_node_that_dies_costs_only_its_own_rows(slurm, run):
    run.pause("salloc", "-N2", "--no-kill")
    slurm.kill_node("n2")
    slurm.run("scontrol", "update", "NodeName=n2", "State=DOWN", "Reason=test")
    summary, nodes = run.finish()
    assert {note.split(":")[0] for note in notes_on_samplers(summary)} == {"n2"}
    assert nodes["n1"].values("monotonic")[-1] > nodes["n2"].values("monotonic")[-1]


def test_without_an_allocation_or_srun_it_says_so(gauger):
    def complaint(**variables):
        gauger.environment |= variables
        return gauger.run("profile", "--all-nodes", "--", "/bin/true", status=1).stderr

    assert complaint(SLURM_JOB_ID="7") == (
        "gauger: sampling every node needs a Slurm allocation, and this is not in one; run it under sbatch or salloc\n"
    )
    assert complaint(SLURM_JOB_NODELIST="n[1-2]", PATH=str(gauger.home)) == (
        "gauger: sampling every node needs srun, which is not on PATH\n"
    )
