"""`gauger agent --slurm-drain` on a real Slurm."""

import pytest
from failing_node import FailingNode, await_detail, collector
from harness import wait_for
from sandbox import Sandbox, as_user, lacks
from scenarios import scenario
from slurm_rig import PROGRAMS, Node, Slurm

LACK = lacks(*PROGRAMS)
pytestmark = pytest.mark.skipif(LACK is not None, reason=str(LACK))

OURS = ("drained", "gauger: device failure (amd 0: double_bit_ecc)")
IN_SERVICE = ("idle", "none")


@pytest.fixture(scope="module")
def cluster():
    nodes = {f"n{n}": Node("gpu:a100:1", [f"Name=gpu Type=a100 File={{dev}}/nvidia{n}"]) for n in (1, 2)}
    with Sandbox() as sandbox:
        yield Slurm(sandbox, nodes, ["nvidia1", "nvidia2"])


@pytest.fixture
def slurm(cluster, gauger):
    cluster.run("scontrol", "update", "NodeName=n1", "State=RESUME", check=False)
    cluster.drain()
    gauger.environment["SLURM_CONF"] = str(cluster.conf)
    return cluster


def start(gauger, slurm, *flags, name="n1", prefix=()):
    """The sandbox has a network of its own, so the agent is asked by its socket."""
    options = ("--node-name", name, "--interval", "200ms", *(flags or ["--slurm-drain"]))
    socket = gauger.environment["GAUGER_SOCKET"]
    return gauger.agent(*options, listen=f"unix:{socket}", prefix=(*slurm.sandbox.prefix, *prefix))


def state(slurm, node="n1"):
    words, reason = slurm.run("sinfo", "-hN", f"-n{node}", "-o%T|%E").strip().split("|", 1)
    return words.rstrip("*"), reason


def test_a_failure_drains_and_a_recovery_lifts_it_even_after_a_restart(gauger, slurm):
    node = FailingNode(gauger)
    agent = start(gauger, slurm)
    await_detail(gauger, "slurm_drain", "is not drained")
    node.fail()
    wait_for(lambda: state(slurm) == OURS, "the drain", timeout=90)
    assert state(slurm, "n2") == IN_SERVICE
    assert agent.stop() == 0

    agent = start(gauger, slurm)
    await_detail(gauger, "slurm_drain", "is drained")
    assert (state(slurm), "with the reason" in agent.log) == (OURS, False)
    slurm.run("scontrol", "update", "NodeName=n1", "State=RESUME")
    wait_for(lambda: state(slurm) == OURS, "the drain to come back", timeout=90)

    assert agent.stop() == 0
    node.recover()
    start(gauger, slurm)
    wait_for(lambda: state(slurm) == IN_SERVICE, "the drain to be lifted", timeout=90)


@pytest.mark.parametrize(
    ("order", "left"),
    [
        ("DRAIN", ("drained", "new fans | on Friday")),
        ("DRAIN", ("drained", f"{OURS[1]}, keep it for the vendor")),
        ("DOWN", ("down", "no power")),
    ],
)
def test_an_operators_reason_is_neither_replaced_nor_lifted(gauger, slurm, order, left):
    node = FailingNode(gauger)
    slurm.run("scontrol", "update", "NodeName=n1", f"State={order}", f"Reason={left[1]}")
    for change, health in ((node.fail, "failure"), (node.recover, "healthy")):
        change()
        agent = start(gauger, slurm)
        wait_for(lambda: gauger.json("ps")["devices"][0]["health"] == health, health)  # noqa: B023
        await_detail(gauger, "slurm_drain", "for another reason")
        assert state(slurm) == left
        assert agent.stop() == 0


def test_made_up_devices_drain_only_by_the_flag_and_lift_only_their_own(gauger, slurm):
    broken = ("--simulate", scenario(gauger, devices=[{}], faults=[{"kind": "lost"}]))
    gauger.environment["GAUGER_SLURM_DRAIN"] = "true"
    agent = start(gauger, slurm, *broken)
    assert "to rehearse, give the flag --slurm-drain" in agent.log
    assert collector(gauger, "slurm_drain") is None
    assert (agent.stop(), state(slurm)) == (0, IN_SERVICE)

    agent = start(gauger, slurm, *broken, "--slurm-drain")
    wait_for(lambda: state(slurm) == ("drained", "gauger: SIMULATED device failure (nvidia 0: lost)"), "the drain")
    assert agent.stop() == 0
    slurm.run("scontrol", "update", "NodeName=n1", "State=DRAIN", f"Reason={OURS[1]}")
    gauger.ledger = gauger.home / "another.db"
    start(gauger, slurm, "--simulate", scenario(gauger, devices=[{}]), "--slurm-drain")
    await_detail(gauger, "slurm_drain", "for another reason")
    assert state(slurm) == OURS


def test_a_name_that_is_a_list_drains_nothing(gauger, slurm):
    FailingNode(gauger).fail()
    start(gauger, slurm, name="n[1-2]")
    assert await_detail(gauger, "slurm_drain", "no Slurm partition has a node 'n[1-2]'")["state"] == "failing"
    assert state(slurm) == state(slurm, "n2") == IN_SERVICE


def test_a_user_who_may_not_drain_is_told(gauger, slurm):
    FailingNode(gauger).fail()
    gauger.home.chmod(0o777)
    # The build may be in a folder that only root may enter.
    start(gauger, slurm, prefix=(*as_user("user1"), "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"))
    assert await_detail(gauger, "slurm_drain", "Invalid user id")["state"] == "failing"
    assert state(slurm) == IN_SERVICE
