"""The agent on a real Slurm. The kernel says which devices a job was given, and sacct says for how long."""

import re
import signal

import pytest
from harness import wait_for
from sandbox import Sandbox, as_user, lacks
from slurm_nodes import DEVICE_FILES, NODES, detected_gpus, devices_of, publish_mig_minors
from slurm_rig import BY_DESCENT, CLUSTER, PROGRAMS, Node, Slurm
from slurm_watch import GIB, Watch, assert_agrees_with_sacct, assert_imports_double_nothing, booked, import_dump

LACK = lacks(*PROGRAMS)
pytestmark = pytest.mark.skipif(LACK is not None, reason=str(LACK))


@pytest.fixture(scope="module")
def cluster():
    with Sandbox() as sandbox:
        publish_mig_minors(sandbox)
        yield Slurm(sandbox, NODES, DEVICE_FILES)


@pytest.fixture
def slurm(cluster):
    cluster.drain()
    return cluster


def test_each_job_gets_its_own_gpus_and_an_idle_one_is_billed(gauger, slurm):
    watch = Watch(gauger, slurm, "whole")
    busy = slurm.submit("-wwhole", "--gres=gpu:v100:1", "--account=vision")
    idle = slurm.submit("-wwhole", "--gres=gpu:a100:2", user="user2")
    slow = slurm.submit("-wwhole", "--gpus=v100:1", user="user2")
    held = watch.expect_tasks(busy, idle, slow)
    # Slurm's first device has minor 5 and is NVML's third.
    assert "gpu:v100:1(IDX:0)" in slurm.run("scontrol", "-d", "show", "job", busy)
    assert (held[busy], watch.devices()["GPU-nvidia5"]["index"]) == (["GPU-nvidia5"], 2)
    assert [len(held[job]) for job in (busy, idle, slow)] == [1, 2, 1]

    for job, load in ((busy, 0.8), (slow, 0.2)):
        watch.use(slurm.task(job, "whole").pid, held[job][0], load)
    [process] = wait_for(lambda: watch.devices()["GPU-nvidia5"]["processes"], "the job's process")
    owner = {"cluster": CLUSTER, "user": "user1", "account": "vision", "job": busy}
    assert owner.items() <= process["owner"].items()
    assert process["memory_bytes"] == GIB
    for uuid in held[idle]:
        device = watch.devices()[uuid]
        assert (device["holdings"][0]["owner"]["user"], device["processes"]) == ("user2", [])
    assert len(re.findall(rf"user2 +job {idle} task +100% +0% .* none$", gauger.run("ps").stdout, re.MULTILINE)) == 2
    wait_for(lambda: watch.holdings(embedded=True) == watch.holdings(), "ps to find the same by itself")

    watch.await_seconds(busy, "used_hours", 4)
    rows = watch.books()
    for job, load in ((busy, 0.8), (slow, 0.2)):
        with_process = rows[job]["used_hours"] + rows[job]["underused_hours"]
        assert rows[job]["used_hours"] / with_process == pytest.approx(load, abs=0.01)
    assert rows[idle]["used_hours"] == 0
    assert rows[idle]["no_process_hours"] == rows[idle]["idle_hours"] >= 2 * 4 / 3600
    assert_imports_double_nothing(gauger, slurm, watch.finish(busy, idle, slow))


def test_an_allocation_holds_without_any_process_on_the_node(gauger, slurm):
    watch = Watch(gauger, slurm, "whole")
    slurm.run(*as_user("user1"), "salloc", "--no-shell", "-wwhole", "--gres=gpu:a100:1")
    job = slurm.run("squeue", "-h", "-o%A").strip()
    wait_for(lambda: job in watch.holdings(), "the allocation")
    before_any_step = watch.holdings()

    slurm.sandbox.start(*as_user("user1"), "srun", f"--jobid={job}", slurm.task_script)
    watch.expect_tasks(job)
    assert watch.holdings() == before_any_step
    slurm.end(job)
    wait_for(lambda: not slurm.run("squeue", "-hs", "-j", job), "the step to end")
    watch.await_seconds(job, "idle_hours", 4)
    assert watch.holdings() == before_any_step

    slurm.run("scancel", job)
    assert_agrees_with_sacct(gauger, watch.finish(job))


@pytest.mark.parametrize(
    ("node", "requests", "parts"),
    [
        ("shards", {"shard:3": 3, "shard:4": 4, "shard:2": 2}, {"GPU-nvidia2": 4, "GPU-nvidia3": 8}),
        ("mps", {"mps:30": 30, "mps:50": 50}, {"GPU-nvidia4": 100, "GPU-nvidia5": 100}),
    ],
)
def test_a_part_of_a_gpu_is_billed_as_that_part(gauger, slurm, node, requests, parts):
    gauger.environment["GAUGER_SHARDS_PER_GPU"] = "4"
    watch = Watch(gauger, slurm, node)
    counts = {slurm.submit(f"-w{node}", f"--gres={gres}"): count for gres, count in requests.items()}
    held = {
        job: {uuid: count / parts[uuid] for uuid in devices_of(slurm.task(job, node), node)}
        for job, count in counts.items()
    }
    watch.expect(held)
    watch.await_seconds(max(held, key=int), "idle_hours", 2)
    shares = {job: sum(devices.values()) for job, devices in held.items()}
    assert_imports_double_nothing(gauger, slurm, watch.finish(*held), shares)


@pytest.mark.parametrize(("node", "instances"), [("mig", 3), ("typed", 2)])
def test_a_mig_instance_is_billed_as_its_part_of_the_gpu(gauger, slurm, node, instances):
    watch = Watch(gauger, slurm, node)
    jobs = [slurm.submit(f"-w{node}", "--gres=gpu:1") for _ in range(instances)]
    shares = {job: 3 / 7 if uuid == "MIG-nvidia-cap426" else 1 / 7 for job, [uuid] in watch.expect_tasks(*jobs).items()}
    watch.await_seconds(jobs[-1], "allocated_hours", 5 * shares[jobs[-1]])
    assert_imports_double_nothing(gauger, slurm, watch.finish(*jobs), shares)


def test_an_array_holds_a_gpu_for_each_running_task_alone(gauger, slurm):
    watch = Watch(gauger, slurm, "whole")
    array = slurm.submit("-wwhole", "--gres=gpu:1", "--array=0-5%3")

    def running(without=()):
        jobs = slurm.run("squeue", "-h", "-tR", "-o%A").split()
        return len(jobs) == 3 and not set(jobs) & set(without) and jobs

    first = wait_for(running, "the first three tasks")
    watch.expect_tasks(*first)
    watch.await_seconds(first[0], "idle_hours", 3)
    assert set(watch.books()) == set(first)
    slurm.end(*first)
    second = wait_for(lambda: running(without=first), "the other three")
    assert array in second
    watch.expect_tasks(*second)
    watch.await_seconds(second[0], "idle_hours", 3)
    assert_imports_double_nothing(gauger, slurm, watch.finish(*first, *second))
    cards = [gauger.json("job", f"{array}_{task}", "--ledger", gauger.ledger) for task in range(6)]
    assert sorted(run["job"] for card in cards for run in card["runs"]) == sorted(first + second)


def test_each_part_of_a_heterogeneous_job_holds_its_own_gpus(gauger, slurm):
    watch = Watch(gauger, slurm, "mps")
    leader = slurm.submit("-wwhole", "--gres=gpu:1", ":", "-wmps", "--gres=gpu:2")
    part = str(int(leader) + 1)
    watch.expect({part: {"GPU-nvidia4": 1, "GPU-nvidia5": 1}})
    watch.await_seconds(part, "idle_hours", 2 * 4)
    records = [record for record in watch.finish(leader, part) if record.job == part]
    assert_imports_double_nothing(gauger, slurm, records)
    assert [run["job"] for run in gauger.json("job", f"{leader}+1", "--ledger", gauger.ledger)["runs"]] == [part]


def test_a_suspended_job_goes_on_holding_and_a_requeued_one_is_a_new_run(gauger, slurm):
    watch = Watch(gauger, slurm, "whole")
    job = slurm.submit("-wwhole", "--gres=gpu:1")
    first = watch.expect_tasks(job)
    slurm.run("scontrol", "suspend", job)
    wait_for(lambda: watch.books("job,state").get(job, {}).get("state") == "SUSPENDED", "the new state")
    watch.await_seconds(job, "idle_hours", 5)
    watch.expect_tasks(job)
    slurm.run("scontrol", "resume", job)

    slurm.run("scontrol", "requeuehold", job)
    watch.expect({})
    wait_for(lambda: slurm.run("squeue", "-h", "-o%T", "-j", job).strip() == "PENDING", "the job to wait")
    usurper = slurm.submit("-wwhole", "--gres=gpu:1")
    assert watch.expect_tasks(usurper)[usurper] == first[job]
    slurm.run("scontrol", "update", f"job={job}", "StartTime=now")
    slurm.run("scontrol", "release", job)
    second = devices_of(slurm.task(job, "whole", attempt=1), "whole")
    assert second != first[job]
    watch.expect({usurper: {first[job][0]: 1}, job: {second[0]: 1}})
    watch.await_seconds(usurper, "idle_hours", 5)
    records = watch.finish(job, usurper)
    assert [record.state for record in records if record.job == job] == ["REQUEUED", "COMPLETED"]
    assert_imports_double_nothing(gauger, slurm, records)


def test_nothing_that_a_job_says_of_itself_decides_what_it_holds(gauger, slurm):
    watch = Watch(gauger, slurm, "whole")
    forged = "\n     Nodes=whole CPU_IDs=0 Mem=0 GRES=gpu:v100:2(IDX:0-1)\n   MinCPUsNode=1\n"
    names = [f"x{forged}", "a|b|1|2\n3|user2|", "'; DROP TABLE runs; -- \"\\ \x1b[2J =1+1 模型"]
    lies = "--export=SLURM_JOB_GPUS=3,CUDA_VISIBLE_DEVICES=3,SLURM_JOB_USER=user2"
    jobs = [
        slurm.submit("-wwhole", "--gres=gpu:1", f"--job-name={name}", f"--comment={forged}", lies) for name in names
    ]
    watch.expect_tasks(*jobs)
    assert "\x1b" not in gauger.run("ps").stdout
    watch.await_seconds(jobs[-1], "idle_hours", 3)
    records = watch.finish(*jobs)

    def named():
        return {
            row["job"]: (row["user"], row["job_name"]) for row in gauger.report("--by", "job,user,job_name")["rows"]
        }

    expected = {job: ("user1", name) for job, name in zip(jobs, names, strict=True)}
    assert named() == expected
    assert_imports_double_nothing(gauger, slurm, records)
    assert {job: named()[job] for job in jobs} == expected


def test_time_without_an_agent_is_unmeasured(gauger, slurm):
    watch = Watch(gauger, slurm, "whole")
    across = slurm.submit("-wwhole", "--gres=gpu:1")
    [uuid] = watch.expect_tasks(across)[across]
    watch.use(slurm.task(across, "whole").pid, uuid, 1)
    watch.await_seconds(across, "used_hours", 2)
    watch.agent.stop(signal.SIGKILL)

    late = slurm.submit("-wwhole", "--gres=gpu:1")
    slurm.task(late, "whole")
    missed = slurm.submit("-wwhole", "--gres=gpu:2", "--wrap=sleep 6", script=())
    [outage] = slurm.records(missed)
    watch.start()
    watch.expect_tasks(across, late)
    watch.await_seconds(late, "idle_hours", 2)
    records = watch.finish(across, late)
    assert_imports_double_nothing(gauger, slurm, records)

    unmeasured = booked(gauger, "unmeasured_hours")
    for job in (across, late):
        assert unmeasured[job] >= outage.end - outage.start - 1e-6
    assert booked(gauger)[missed] == unmeasured[missed] == pytest.approx(2 * (outage.end - outage.start))


def test_an_import_fills_only_the_node_that_had_no_agent(gauger, slurm):
    watch = Watch(gauger, slurm, "shards")
    job = slurm.submit("-wshards,whole", "-N2", "--gres=gpu:1")
    watch.expect_tasks(job)
    watch.await_seconds(job, "idle_hours", 4)
    [record] = watch.finish(job)
    assert_agrees_with_sacct(gauger, [record], {job: 1})

    import_dump(gauger, slurm, job)
    rows = {row["node"]: row for row in gauger.report("--by", "node")["rows"]}
    seconds = pytest.approx(record.end - record.start)
    assert {node: row["allocated_hours"] * 3600 for node, row in rows.items()} == {"shards": seconds, "whole": seconds}
    assert rows["whole"]["unmeasured_hours"] * 3600 == seconds


def test_a_job_that_shrinks_is_not_billed_twice_for_either_record(gauger, slurm):
    watch = Watch(gauger, slurm, "shards")
    job = slurm.submit("-wshards,whole", "-N2", "--gres=gpu:1")
    watch.expect_tasks(job)
    watch.await_seconds(job, "idle_hours", 4)
    slurm.run("scontrol", "update", f"job={job}", "NodeList=shards")
    watch.await_seconds(job, "idle_hours", watch.books()[job]["idle_hours"] * 3600 + 6)
    before, after = watch.finish(job)
    import_dump(gauger, slurm, job)
    seconds = {row["node"]: row["allocated_hours"] * 3600 for row in gauger.report("--by", "node")["rows"]}
    assert seconds == pytest.approx({"shards": after.end - before.start, "whole": before.end - before.start})


def test_an_outage_of_the_controller_loses_no_hours_and_no_names(gauger, slurm):
    watch = Watch(gauger, slurm, "whole")
    job = slurm.submit("-wwhole", "--gres=gpu:2", "--account=vision")
    held = watch.expect_tasks(job)
    watch.use(slurm.task(job, "whole").pid, held[job][0], 1)
    slurm.stop_controller()
    wait_for(lambda: "slurm is failing" in watch.agent.log, "the agent to miss the controller", timeout=60)
    watch.expect_tasks(job)
    assert "controller" in gauger.run("doctor", status=1).stderr

    # A new agent has only the cgroup to go by.
    assert watch.agent.stop() == 0
    watch.start()
    watch.expect({job: {held[job][0]: 1}})
    watch.await_seconds(job, "used_hours", watch.books()[job]["used_hours"] * 3600 + 3)
    slurm.start_controller()
    watch.expect_tasks(job)
    assert_imports_double_nothing(gauger, slurm, watch.finish(job))
    assert [row["account"] for row in gauger.report("--by", "account", "--where", f"job={job}")["rows"]] == ["vision"]


def test_a_node_finds_its_name_and_its_jobs_without_cgroups(gauger):
    with Sandbox() as sandbox:
        slurm = Slurm(sandbox, {"whole": NODES["whole"]}, DEVICE_FILES, BY_DESCENT)
        watch = Watch(gauger, slurm, "whole", named=False)
        job = slurm.submit("--gres=gpu:v100:2")
        watch.expect({job: {"GPU-nvidia5": 1, "GPU-nvidia4": 1}})
        watch.use(slurm.task(job, "whole").pid, "GPU-nvidia4", 1)
        watch.await_seconds(job, "used_hours", 3)
        assert_agrees_with_sacct(gauger, watch.finish(job))
    assert [(row["node"], row["job"]) for row in gauger.report("--by", "node,job")["rows"]] == [("whole", job)]


def test_detected_devices_are_numbered_as_slurmd_numbers_them(gauger):
    with Sandbox() as sandbox:
        publish_mig_minors(sandbox)
        sandbox.write("fake_gpus.conf", detected_gpus("detected", sandbox.folder / "dev"))
        slurm = Slurm(sandbox, {"detected": Node("gpu:6", [])}, DEVICE_FILES)
        # Only now, as a slurmd that was built without NVML would not start with it.
        sandbox.write("gres.conf", "AutoDetect=nvml\n")
        watch = Watch(gauger, slurm, "detected")
        held = watch.expect_tasks(*(slurm.submit("--gres=gpu:1") for _ in range(6)))
        assert len({uuid for [uuid] in held.values()}) == 6
