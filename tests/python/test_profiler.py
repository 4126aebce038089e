"""A profiler's answers, its errors, and its end."""

import copy
import dataclasses
import json
import os
import subprocess
import sys

import gauger
import pandas as pd
import pytest
from harness import PROGRAM, wait_for
from programs import burn, is_gone, run_code


@pytest.fixture(scope="module")
def stopped():
    with gauger.Profiler(0.02) as profiler:
        burn(0.2)
    return profiler


def test_counters_rates_and_the_summary_agree(stopped):
    counters, rates, summary = stopped.counters(), stopped.frame(), stopped.summary()
    assert (stopped.running, stopped.levels) == (False, ("process", "user", "system"))
    assert stopped.nodes[0].pid == os.getpid()
    assert stopped.extent == (counters["time"].iloc[0], counters["time"].iloc[-1])
    assert counters["process.cpu_seconds"].iloc[-1] == pytest.approx(summary.cpu_seconds)
    assert rates["memory"].max() * 2**30 == pytest.approx(summary.peak_rss_bytes, rel=0.05)
    assert "cpu_summary" in [plot.key for plot in stopped.plots().plots]
    start, end = counters["time"].iloc[[2, 4]]
    assert list(stopped.counters(start, end)["time"]) == list(counters["time"].iloc[2:5])


def test_a_saved_profile_gives_the_same_answers(stopped, home):
    stopped.save(home)
    loaded = gauger.load("~")
    assert loaded.nodes == stopped.nodes
    assert loaded.summary().cpu_seconds == pytest.approx(stopped.summary().cpu_seconds)
    pd.testing.assert_frame_equal(loaded.counters(), stopped.counters())


def test_frames_come_back_as_they_were_given_and_can_be_summed_up(stopped):
    given = stopped.frame().assign(comment="text")
    profile = gauger.Profile.from_frames(stopped.nodes[0], {"process": given})
    pd.testing.assert_frame_equal(profile.frame(), given)
    assert profile.summary().peak_rss_bytes == pytest.approx(given["memory"].max() * 2**30)


def test_the_output_of_the_command_loads(home):
    command = [PROGRAM, "profile", "--output", "out", "--summary", "summary.json", "--", sys.executable, "-c"]
    subprocess.run([*command, "import time\nwhile time.process_time() < 0.2: pass"], check=True, capture_output=True)
    expected = json.loads((home / "summary.json").read_text())
    summary = gauger.load("out").summary()
    # The command corrects its own total by wait4, and the samples know a child that has ended in steps of 10 ms.
    assert summary.cpu_seconds == pytest.approx(expected["cpu_seconds"], abs=0.03)
    assert summary.cpu_seconds > 0.15
    # A member that the core gains must not be dropped here.
    assert {field.name for field in dataclasses.fields(summary)} >= expected.keys() - {"exit_code"}


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (lambda _: gauger.Profiler(0), "from 10ms to 1m"),
        (lambda _: gauger.Profiler(1e300), "from 10ms to 1m"),
        (lambda _: gauger.Profiler(float("nan")), "not a number"),
        (lambda _: gauger.Profiler("fast"), "not a number"),
        (lambda _: gauger.Profiler([1]), "not a number"),
        (lambda _: gauger.Profiler(monitor="native\n"), "native_c"),
        (lambda _: gauger.Profiler(levels=[]), "levels is empty"),
        (lambda _: gauger.Profiler(levels=["node"]), "system"),
        (lambda _: gauger.Profiler(levels=["slurm"]), "job"),
        (lambda _: gauger.load("absent\n.tsv"), "No such file"),
        (lambda _: gauger.load("gauger.yaml"), "gauger.yaml"),
        (lambda _: gauger.load("a\0b"), "NUL"),
        (lambda profile: profile.save("absent/samples.tsv"), "absent"),
        (lambda profile: profile.summary("slurm"), "slurm"),
        (lambda profile: profile.summary(windows=(1, 2)), "list of pairs"),
        (lambda profile: profile.summary(windows=[(1, 3), (2, 4)]), "overlap"),
        (lambda profile: profile.frame(start=2, end=1), "in order"),
        (lambda profile: profile.frame(start=float("nan")), "not a stretch of time"),
        (lambda profile: profile.counters(node="elsewhere"), "there is no node"),
        (copy.deepcopy, "cannot be pickled"),
    ],
)
def test_a_mistake_gets_one_line(stopped, wrong, words):
    with pytest.raises(gauger.GaugerError, match=words) as raised:
        wrong(stopped)
    assert str(raised.value).isprintable()


def test_it_needs_no_extras_and_says_which_one_a_frame_needs():
    result = run_code("""
        import sys
        with gauger.span("plain") as span:
            pass
        str(span)
        assert not {"pandas", "numpy", "IPython", "plotly", "matplotlib"} & sys.modules.keys()
        sys.modules["pandas"] = None
        try:
            gauger.current_profiler().frame()
        except gauger.GaugerError as error:
            print(error)
    """)
    assert result.stdout == "a DataFrame needs pandas; run: pip install pandas\n"


def test_a_profiler_that_is_dropped_ends_its_sampler():
    sampler = gauger.Profiler().nodes[0].sampler_pid
    assert not os.path.exists(f"/proc/{sampler}")


@pytest.mark.parametrize("monitor", ["native_c", "thread", "subprocess_python"])
@pytest.mark.parametrize(("end", "status"), [("", 0), ("os.kill(os.getpid(), 9)", -9)])
def test_a_program_may_end_at_any_time(monitor, end, status):
    code = f"""
        import os, threading
        profiler = gauger.Profiler(0.01, monitor={monitor!r})
        def ask():
            while True:
                profiler.summary()
        threading.Thread(target=ask, daemon=True).start()
        print(profiler.nodes[0].sampler_pid, flush=True)
        {end}
    """
    result = run_code(code, status=status)
    assert result.stderr == ""
    wait_for(lambda: is_gone(int(result.stdout)), "the sampler to end")


@pytest.mark.parametrize("monitor", ["native_c", "thread"])
def test_a_fork_that_leaves_by_the_usual_way_does_not_disturb_its_parent(monitor):
    result = run_code(f"""
        import os, sys
        with gauger.Profiler(0.01, monitor={monitor!r}) as profiler, profiler.span("both") as span:
            if os.fork() == 0:
                try:
                    profiler.mark()
                except gauger.GaugerError as error:
                    print(profiler.running, error)
                sys.exit(7)
            assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
            assert profiler.running and profiler.mark() > span.start
    """)
    assert result.stdout == "False a profiler does not survive a fork; make another in this process\n"


def test_workers_are_counted_and_can_have_spans_of_their_own():
    result = run_code("""
        import multiprocessing, time
        def work(_):
            with gauger.span("worker") as span:
                end = time.process_time() + 0.15
                while time.process_time() < end:
                    pass
            return span.summary
        with gauger.span("pool") as span, multiprocessing.get_context("fork").Pool(2) as pool:
            summaries = pool.map(work, range(2))
        print(span.summary.cpu_seconds, *(summary.cpu_seconds for summary in summaries))
    """)
    whole, *parts = map(float, result.stdout.split())
    assert parts == pytest.approx([0.15, 0.15], abs=0.03)
    assert whole >= 0.29
    assert result.stderr == ""
