"""It uses the package as the manual does, and fails unless it finds what steady.yaml and program.yaml say."""

import queue
import time

import gauger


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


with gauger.Profiler(0.05, levels=["process"], config="program.yaml") as profiler:
    with profiler.span("outer", 10, "tokens") as outer, profiler.span("inner", level="process") as inner:
        outer.add(5)
        wait_for(lambda: profiler.summary().samples > 3)
        wait_for(lambda: any(one.spread.highest == 42 for one in profiler.summary().columns))
    before = gauger.set_current_profiler(profiler)
    with gauger.span("shared", work=1) as shared:
        assert gauger.current_profiler() is profiler and before is None

assert (outer.name, outer.work, outer.unit, outer.level, outer.error) == ("outer", 15, "tokens", "process", None)
assert (inner.parent, inner.depth) == (outer, 1) and outer.start <= inner.start < inner.end <= outer.end
assert outer.work_per_second > 0 and outer.summary.cpu_seconds >= 0 and str(outer)
assert profiler.spans == (outer, inner, shared) and list(profiler.span_frame()["name"]) == ["outer", "inner", "shared"]
assert {(one.name, one.kind) for one in outer.summary.columns} == {("own.level", "gauge"), ("own.reads", "counter")}
assert profiler.frame("process")["own_level"].max() == 42 and "wallclock" in profiler.counters()
profiler.save("samples.tsv")
assert gauger.load("samples.tsv").summary().samples == profiler.summary().samples

with gauger.Session(interval=0.1) as session:
    wait_for(lambda: session.snapshot().telemetry("GPU-a")["sm_clock_mhz"] == 1200)
    wait_for(lambda: [one.health for one in session.snapshot().status()][:2] == ["healthy", "failure"])
    snapshot = session.snapshot()
    first, _, _, half = snapshot.devices()
    assert (first.uuid, first.vendor, first.minor, half.parent_uuid) == ("GPU-a", "nvidia", 3, "GPU-c")
    assert snapshot.engine().simulated and "working" in [one.state for one in snapshot.collectors()]
    notices = queue.Queue()
    with session.subscribe(notices.put, ["power"], max_power_watts=350):
        notice = notices.get(timeout=120)
    assert (notice.kind, notice.condition, notice.value, notice.limit) == ("violation", "power", 400, 350)
    try:
        snapshot.status("GPU-z")
    except gauger.NotFoundError as error:
        assert isinstance(error, gauger.GaugerError)
    else:
        raise AssertionError("an unknown device was found")
