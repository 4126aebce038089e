"""Which NVML calls an agent makes, how often and on which threads, by the stand-in's log of calls."""

from collections import Counter

from harness import wait_for

NODE = "devices: [{nvswitch_links: 12}, {model: NVIDIA H100 80GB HBM3, gpm: true, nvswitch_links: 18}]"
ONCE_A_TICK = "nvmlDeviceGetPowerUsage"
SLOW = {
    "nvmlDeviceGetPcieThroughput",
    "nvmlDeviceValidateInforom",
    "nvmlDeviceGetSerial",
    "nvmlDeviceGetNvLinkState",
    "nvmlDeviceGetTopologyCommonAncestor",
    "nvmlEventSetWait_v2",
}


def test_the_tick_makes_one_batch_and_no_slow_or_hopeless_call(gauger):
    log = gauger.write("calls", "")
    gauger.environment["GAUGER_CALL_LOG"] = str(log)
    agent = gauger.agent("--simulate", gauger.write("node.yaml", NODE), "--interval", "100ms")
    wait_for(lambda: all(name in log.read_text() for name in SLOW), "each slow call")
    wait_for(lambda: log.read_text().count(ONCE_A_TICK) >= 40, "20 ticks")
    agent.stop()

    threads = {}
    for _, thread, name in map(str.split, log.read_text().splitlines()):
        threads.setdefault(thread, Counter())[name] += 1
    ticking = [calls for calls in threads.values() if calls[ONCE_A_TICK]]
    assert len(ticking) == 2
    for calls in ticking:
        assert SLOW.isdisjoint(calls)
        assert calls[ONCE_A_TICK] - calls["nvmlDeviceGetFieldValues"] in (0, 1)
        # Neither has a fan. It is asked for again after 10 s and 50 s, which a loaded machine may reach.
        assert 1 <= calls["nvmlDeviceGetFanSpeed"] <= 3
    assert [calls["nvmlDeviceValidateInforom"] for calls in threads.values() if calls["nvmlDeviceGetSerial"]] == [1, 1]
    assert sum(calls["nvmlDeviceGetPcieThroughput"] > 0 for calls in threads.values()) == 1, "the H100 has GPM"
