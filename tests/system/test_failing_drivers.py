"""A device whose calls all fail, or a driver that hides one, never passes for healthy."""

import json

import pytest
from harness import wait_for
from scenarios import scenario, series

DEVICES = [{"name": "a"}, {"name": "b"}, {"name": "npu", "vendor": "ascend"}]
ERRORS = {"a": 999, "npu": -8005}


def simulate(gauger, *faults):
    return ("--simulate", scenario(gauger, devices=DEVICES, faults=faults))


def error_on(name):
    return {"kind": "error", "code": ERRORS[name], "device": name}


@pytest.mark.parametrize(
    ("fault", "listed"),
    [
        (error_on("a"), [1, 1000]),
        (error_on("npu"), [0, 1]),
        ({"kind": "hang", "device": "a", "call": "nvmlDeviceGetUUID"}, [1, 1000]),
        ({"kind": "not_loaded", "vendor": "nvidia"}, [1000]),
        ({"kind": "mismatch", "vendor": "nvidia"}, [1000]),
    ],
)
def test_health_fails_if_a_device_is_hidden_and_the_rest_keep_their_ids(gauger, fault, listed):
    result = gauger.run("health", "--json", *simulate(gauger, fault), status=1)
    assert [device["gpu"] for device in json.loads(result.stdout)["devices"]] == listed
    assert "not every device can be checked" in result.stderr


def test_the_exporter_names_a_device_that_never_said_who_it_is(gauger):
    exporter = gauger.exporter(*simulate(gauger, error_on("a")), "-c", "100")
    wait_for(lambda: "device 0 has not answered" in exporter.get("/health"), "the complaint")


def test_a_device_whose_calls_begin_to_fail_is_down_until_they_work(gauger):
    def up():
        return series(exporter.get("/metrics"), "gauger_exporter_device_up")

    agent = gauger.agent(*simulate(gauger), "--interval", "100ms")
    exporter = gauger.exporter("-r", f"127.0.0.1:{agent.port}", "-c", "100")
    wait_for(lambda: up() == [1, 1, 1], "the first readings")
    simulate(gauger, error_on("a"), error_on("npu"))
    wait_for(lambda: sorted(up()) == [0, 0, 1], "the two to be down")
    assert exporter.get("/health").startswith("DEGRADED")
    health = gauger.json("health", status=3)["devices"]
    assert [device["health"] for device in health] == ["failure", "healthy", "failure"]
    simulate(gauger)
    wait_for(lambda: up() == [1, 1, 1], "their return")
