"""The CPU time of children that have ended, which /proc rounds down to hundredths of a second."""

import subprocess

import gauger
import pytest
from programs import cpu_seconds

MONITORS = ["native_c", "thread", "subprocess_python"]
MANY = "for i in $(seq 300); do /bin/true; done"
PIPELINE = "seq 20000 | sort | uniq | wc -l"


def shell(script):
    subprocess.run(script, shell=True, check=True, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize("interval", [0.01, 60])
@pytest.mark.parametrize("monitor", MONITORS)
def test_a_span_around_a_shell_is_within_two_percent_of_getrusage(monitor, interval):
    with gauger.Profiler(interval, monitor=monitor, levels="process") as profiler:
        for script in (MANY, PIPELINE, PIPELINE, PIPELINE):
            outside = cpu_seconds()
            with profiler.span("shell") as span:
                inside = cpu_seconds()
                shell(script)
                least = cpu_seconds() - inside
            most = cpu_seconds() - outside
            assert 0.98 * least <= span.summary.cpu_seconds <= 1.02 * most


@pytest.mark.parametrize("monitor", MONITORS)
def test_the_first_and_the_last_row_are_exact_too(monitor):
    for _ in range(3):
        shell(PIPELINE)
        with gauger.Profiler(60, monitor=monitor, levels="process") as idle:
            pass
        with gauger.Profiler(60, monitor=monitor, levels="process") as busy:
            before = cpu_seconds()
            shell(PIPELINE)
            used = cpu_seconds() - before
        # Starting and stopping cost this process a little.
        assert idle.summary().cpu_seconds < 0.003
        assert 0.98 * used <= busy.summary().cpu_seconds < used + 0.003
