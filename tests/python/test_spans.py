"""Spans: what they measure, and how they nest and end."""

import asyncio
import dataclasses
import json
import pickle
import threading
import time

import gauger
import pytest
from programs import EXAMPLES, burn, cpu_seconds, run_code, run_python


@pytest.fixture
def profiler():
    with gauger.Profiler(60, levels=["process", "system"]) as running:
        yield running


@pytest.mark.parametrize("monitor", ["native_c", "thread", "subprocess_python"])
def test_a_span_far_shorter_than_the_interval_has_its_own_cpu_seconds(monitor):
    with gauger.Profiler(60, monitor=monitor, levels="process") as profiler:
        burn(0.1)
        before = cpu_seconds()
        with profiler.span("short") as span:
            burn(0.05)
        most = cpu_seconds() - before
        burn(0.1)
    assert profiler.monitor == monitor
    # Another process sees a running one's clock as of the last scheduler tick.
    assert 0.05 - 0.011 <= span.summary.cpu_seconds <= most + 0.011
    assert span.summary.wall_seconds == pytest.approx(span.end - span.start)


def test_work_is_given_set_or_added_and_is_unknown_without_a_count(profiler):
    with profiler.span("given", work=1000, unit="tokens") as given, profiler.span("none") as none:
        time.sleep(0.01)
    with profiler.span("set") as later:
        later.work = 7
        later.add(3)
    assert given.work_per_second == pytest.approx(1000 / (given.end - given.start))
    assert (later.work, none.work, none.work_per_second, given.work_per_joule) == (10, None, None, None)
    assert "1,000 tokens" in str(given)
    assert "per joule" not in str(given)


@pytest.mark.parametrize("work", [-1, float("nan"), float("inf"), "12"])
def test_a_count_that_is_none_is_refused(profiler, work):
    with pytest.raises(gauger.GaugerError, match="give a number"), profiler.span("bad", work=work):
        pass


def test_work_per_joule_is_by_the_energy_of_its_devices(simulate):
    simulate("devices: []")
    device = {"idle_watts": 200, "busy_watts": 200}
    result = run_code(f"""
        import json, os, time
        process = {{"device": "0", "pid": os.getpid(), "memory": "1GiB", "load": 1}}
        with open(os.environ["GAUGER_SCENARIO"], "w") as file:
            json.dump({{"devices": [{device}], "processes": [process]}}, file)
        with gauger.Profiler(0.1) as profiler:
            while not any(device.used for device in profiler.summary().devices):
                time.sleep(0.05)
            with profiler.span("train", work=600, unit="tokens") as span:
                time.sleep(2)
        print(json.dumps([span.summary.wall_seconds, span.summary.energy_joules, span.work_per_joule, str(span)]))
    """)
    seconds, joules, per_joule, report = json.loads(result.stdout)
    assert joules == pytest.approx(200 * seconds, rel=0.3)
    assert per_joule == 600 / joules
    assert all(words in report for words in ("per joule", "GPU 0", "simulated"))


def test_a_report_calls_an_npu_one(profiler):
    chip = gauger.summary.DeviceSummary("n", "u", 3, "ascend", "910B3", None, True, False, 0.5, None, None, None)
    assert "NPU 3" in str(dataclasses.replace(profiler.summary(), devices=(chip,)))


def test_an_exception_ends_the_span_and_goes_on(profiler):
    with pytest.raises(KeyboardInterrupt), profiler.span("outer"), profiler.span("inner"):
        raise KeyboardInterrupt
    with profiler.span("next"):
        pass
    seen = [(span.name, span.depth, span.error) for span in profiler.spans]
    assert seen == [("outer", 0, "KeyboardInterrupt"), ("inner", 1, "KeyboardInterrupt"), ("next", 0, None)]


def test_threads_nest_apart_and_add_to_one_count(profiler):
    together = threading.Barrier(4)

    def work(name):
        with profiler.span(name), profiler.span(f"{name} inner"):
            together.wait()
            for _ in range(1000):
                whole.add()

    with profiler.span("whole") as whole:
        threads = [threading.Thread(target=work, args=(str(number),)) for number in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert whole.work == 4000
    inner = {span.name: span.parent.name for span in profiler.spans if "inner" in span.name}
    assert inner == {f"{number} inner": str(number) for number in range(4)}


def test_tasks_nest_apart(profiler):
    async def task(name):
        with profiler.span(name):
            await asyncio.sleep(0)

    async def both():
        with profiler.span("both"):
            await asyncio.gather(task("a"), task("b"))

    asyncio.run(both())
    assert [(span.name, span.depth) for span in profiler.spans] == [("both", 0), ("a", 1), ("b", 1)]


def test_a_decorated_function_has_a_span_for_each_call_and_only_the_newest_are_kept(monkeypatch):
    monkeypatch.setattr(gauger.profiler, "MOST_SPANS", 3)
    with gauger.Profiler(60) as profiler:
        step = profiler.span("step", work=2)(time.perf_counter)
        times = [step() for _ in range(5)]
    assert [span.start < at < span.end for span, at in zip(profiler.spans, times[2:], strict=True)] == [True] * 3
    frame = profiler.span_frame()
    assert list(frame["work"]) == [2, 2, 2]
    assert list(frame["cpu_seconds"]) == [span.summary.cpu_seconds for span in profiler.spans]
    assert frame["work_per_joule"].dtype == float
    assert frame["work_per_joule"].isna().all()


def test_a_summary_can_be_had_inside_the_block_and_after_a_stop_there(profiler):
    assert profiler.span_frame().empty
    with profiler.span("long", level="system") as span:
        so_far = span.summary
        profiler.stop()
    assert span.summary.level == "system"
    assert 0 < so_far.wall_seconds < span.summary.wall_seconds
    assert pickle.loads(pickle.dumps(span.summary)) == span.summary
    with pytest.raises(gauger.GaugerError, match="has stopped"), profiler.span("late"):
        pass


def test_a_level_that_is_not_sampled_is_refused_before_the_block(profiler):
    with pytest.raises(gauger.GaugerError, match="has process, system"), profiler.span("x", level="user"):
        pytest.fail("the block ran")


def test_a_name_cannot_steer_the_terminal(profiler):
    with profiler.span("a\x1b[2J\nb") as span:
        pass
    assert str(span).startswith("a?[2J?b: ")


def test_the_shared_profiler_starts_on_demand_and_gives_way_to_one_that_is_set(profiler):
    before = gauger.set_current_profiler(None)
    try:
        with gauger.span("first"), gauger.span("second"):
            started = gauger.current_profiler()
        assert gauger.set_current_profiler(profiler) is started
        with gauger.span("third"):
            pass
        profiler.stop()
        with gauger.span("fourth"):
            pass
        names = [[span.name for span in one.spans] for one in (started, profiler, gauger.current_profiler())]
        assert names == [["first", "second"], ["third"], ["fourth"]]
    finally:
        gauger.set_current_profiler(before)


def test_the_example_prints_a_report_and_a_table():
    output = run_python(EXAMPLES / "spans.py").stdout
    assert output.startswith("hash: ")
    assert all(words in output for words in ("128 MiB, ", "per second", "CPU time", "prepare"))
