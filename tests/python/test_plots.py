"""What plots draw, on made-up recordings."""

import itertools
import json
import math
import os
import pickle
import random
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from gauger import GaugerError, Profiler
from gauger.plots import Cell, Request, figure, show, steps
from gauger.plots.as_svg import svg_of
from gauger.plots.chart import chart_of
from gauger.plots.output import content_of
from PIL import Image
from plot_samples import GIB, START, node_lines, profile_of, usage

BACKENDS = ["plotly", "matplotlib"]
CELLS = [Cell(0, START, START + 10), Cell(1, START + 20, START + 30), Cell(2, START + 50, START + 60)]


@pytest.fixture
def profile():
    """Cell N of CELLS keeps N + 1 of 4 CPUs busy, and all 4 are busy between the cells."""

    def cpus(time):
        return next((cell.index + 1 for cell in CELLS if cell.start < START + time <= cell.end), 4)

    values = usage(cpus) | {"process.read_bytes": lambda _: 3 << 20}
    return profile_of(node_lines("n1", range(61), values))


def drawn(profile, backend, *metrics, **options):
    """The corners of each stretch of each line, by its label, from the library's own figure."""
    made = figure(profile, metrics, backend=backend, **options)
    if backend == "matplotlib":
        lines = [one for axes in made.axes for one in axes.collections if hasattr(one, "get_segments")]
        return {line.get_label(): [segment[::2] for segment in line.get_segments()] for line in lines}
    found = {}
    for trace in filter(lambda trace: trace.name, made.data):
        points = np.array([trace.x, trace.y], dtype=float).T
        parts = np.split(points, np.flatnonzero(np.isnan(points[:, 1])))
        found[trace.name] = [part[~np.isnan(part[:, 1])] for part in parts if len(part)]
    return found


def height_at(stretches, x):
    inside = [points for points in stretches if points[0, 0] < x <= points[-1, 0]]
    return inside[0][np.searchsorted(inside[0][:, 0], x), 1] if inside else None


def keys(profile, *metrics):
    return [panel.key for panel in chart_of(profile, CELLS, Request(metrics=metrics)).panels]


@pytest.mark.parametrize("backend", BACKENDS)
def test_idle_time_is_cut_out_or_shown(profile, backend):
    cut = drawn(profile, backend, "cpu", spans=CELLS, show_idle=False)["mean"]
    assert [height_at(cut, x) for x in (0.1, 9.9, 10.1, 19.9, 20.1, 30, 30.1)] == [25, 25, 50, 50, 75, 75, None]
    whole = drawn(profile, backend, "cpu", spans=CELLS)["mean"]
    assert [height_at(whole, x) for x in (9.9, 10.1, 19.9, 20.1, 40, 59)] == [25, 100, 100, 50, 100, 75]


@pytest.mark.parametrize("backend", BACKENDS)
def test_values_are_in_the_panels_units(profile, backend):
    lines = drawn(profile, backend, "memory", "io_read")
    assert {name: height_at(line, 5) for name, line in lines.items()} == {"Memory": 2, "Read from storage": 3}


def test_a_range_has_only_its_cells(profile):
    chart = chart_of(profile, CELLS, Request(first_cell=1, last_cell=2))
    assert [(mark.label, mark.left, mark.right) for mark in chart.marks] == [("#1", 0, 10), ("#2", 10, 20)]
    assert set(chart.panels[0].series[0].line[0].y) == {50, 75}
    assert chart.heading == "Cells 1 to 2 · process level · n1"


def test_a_cell_between_two_samples_has_the_later_ones_values(profile):
    (path,) = chart_of(profile, [Cell(0, START + 20.4, START + 20.42)], Request()).panels[0].series[0].line
    assert path.x == pytest.approx([0, 0.02]) and list(path.y) == [50, 50]


def test_a_row_that_is_mostly_our_own_work_is_not_drawn():
    profile = profile_of(node_lines("n1", range(4), usage(cpus=lambda time: 4 if time == 2 else 1)))
    cells = [Cell(0, START, START + 3, own_times=[(START + 1.005, START + 2)])]
    (path,) = chart_of(profile, cells, Request()).panels[0].series[0].line
    assert path.x[-1] == pytest.approx(2.005) and set(path.y) == {25}
    (path,) = chart_of(profile, cells, Request(show_idle=True)).panels[0].series[0].line
    assert path.x[-1] == pytest.approx(3) and set(path.y) == {25, 100}


def test_metrics_are_keys_or_subsets(profile):
    assert keys(profile) == ["cpu_summary", "memory", "io_read"]
    assert keys(profile, "io_read", "mem", "cpu", "cpu_all", "memory") == ["io_read", "memory", "cpu_summary", "cpu"]


def test_own_collectors_and_plots_appear(home):
    series = [{"column": "memory", "color": "teal", "width": 3}, {"column": "queue_depth", "color": "nosuchcolour"}]
    both = {"series": series, "title": "Both", "ylim": [0, 9]}
    section = {"collectors": {"queue": {"python": "lab:Queue"}}, "plots": {"subsets": {"mine": {"both": both}}}}
    (home / "gauger.yaml").write_text(json.dumps({"profile": section}))
    values = usage() | {"queue.depth": lambda _: 7, "queue.age": lambda _: -5}
    profile = profile_of(node_lines("n1", range(9), values, collector="queue"))
    assert keys(profile)[-1] == "queue_age"
    for backend in BACKENDS:
        lines = drawn(profile, backend, "mine", "queue")
        assert {name: height_at(line, 1) for name, line in lines.items()} == {"memory": 2, "queue_depth": 7, "age": -5}
    line = figure(profile, "both").data[1].line
    assert (line.color, line.width) == ("teal", 3)


@pytest.mark.parametrize("backend", BACKENDS)
def test_each_node_has_its_line_with_its_own_gaps(backend):
    times = {"whole": range(100), "died": range(41), "paused": [*range(21), *range(60, 100)]}
    nodes = [node_lines(name, times[name], usage(gib=lambda _, n=n: n + 1)) for n, name in enumerate(times)]
    lines = drawn(profile_of(*nodes), backend, "mem")
    heights = {name: [height_at(line, x) for x in (10, 30, 50, 80)] for name, line in lines.items()}
    assert heights == {"whole": [1, 1, 1, 1], "died": [2, 2, None, None], "paused": [3, None, None, 3]}


def test_an_unknown_value_is_not_drawn_as_zero():
    values = usage() | {"process.rss_bytes": lambda _: "-"}
    (panel,) = chart_of(profile_of(node_lines("n1", range(9), values)), [], Request(metrics=["mem"])).panels
    assert (panel.series[0].line, panel.series[0].fill, panel.note) == ([], [], "not known in this time")


@pytest.mark.parametrize("seed", range(20))
def test_thinning_keeps_every_peak_dip_and_gap_near_its_place(seed):
    numbers = np.random.default_rng(seed)
    edges = np.cumsum(numbers.choice([0.01, 1, 900], 20001, p=[0.3, 0.699, 0.001]))
    values, bucket = numbers.normal(size=20000), edges[-1] / 100
    gaps = numbers.integers(20000, size=5)
    for start in gaps:
        values[start : start + numbers.choice([1, 2000])] = math.nan
    paths = steps.line(edges, values, bucket)
    left, right, heights = (
        np.concatenate(part) for part in zip(*((x[:-1], x[1:], y[1:]) for x, y in paths), strict=True)
    )
    assert len(heights) <= 400
    gap_starts, gap_ends = np.append(edges[0], right), np.append(left, edges[-1])
    for row in [*numbers.integers(20000, size=300), *gaps]:
        start, end = edges[row] - bucket, edges[row + 1] + bucket
        if math.isnan(values[row]):
            assert np.any((gap_starts < gap_ends) & (gap_ends >= start) & (gap_starts <= end))
        else:
            near = heights[(right >= start) & (left <= end)]
            assert near.min() <= values[row] <= near.max()


def test_a_long_recording_of_many_cells_and_devices_stays_small_and_keeps_its_peak():
    noise = random.Random(1).random
    values = usage(lambda _: 4 * noise(), lambda time: 50 if time == 4321 else 1 + noise())
    for gpu in range(8):
        values[f"process.gpu{gpu}.utilization_ratio"] = lambda _: noise()
        values[f"process.gpu{gpu}.memory_bytes"] = lambda _: noise() * GIB
    profile = profile_of(node_lines("n1", range(6001), values, gpus=8))
    chart = chart_of(profile, [Cell(n, START + 3 * n, START + 3 * n + 2) for n in range(2000)], Request())
    assert max(chart.panels[1].series[0].line[0].y) == 50
    assert (chart.marks[0].first, chart.marks[-1].last) == ("#0", "#1999") and len(chart.marks) < 500
    places = sorted((chart.across(place), len(text)) for place, _, text in chart.labels())
    assert len(places) >= 5 and all(b - a > 3.5 * (m + n) for (a, m), (b, n) in itertools.pairwise(places))
    for backend in BACKENDS:
        assert len(json.dumps(content_of(chart, backend))) < 700_000


def test_very_many_lines_become_a_band():
    values = usage() | {f"process.gpu{n}.memory_bytes": lambda _, n=n: n * GIB for n in range(101)}
    (series,) = (
        chart_of(profile_of(node_lines("n", range(5), values, gpus=101)), [], Request(["gpu_mem"])).panels[0].series
    )
    assert (set(series.line[0].y), set(series.fill[0].y)) == ({50}, {0, 100})


def test_nested_spans_have_a_lane_each():
    with Profiler(0.01) as profiler, profiler.span("outer") as outer:
        time.sleep(0.03)
        with profiler.span("inner") as inner:
            time.sleep(0.03)
    ruler = figure(profiler, "cpu,mem", spans=[inner, outer]).data[0]
    assert ruler.hovertext == ("outer", "inner") and ruler.y[0] < ruler.y[1]
    assert ruler.base[1] == pytest.approx(inner.start - outer.start, abs=1e-4)


def test_users_text_stays_text_and_simulation_is_named(capsys):
    label = "<b>$\\bad{$</b>&\x1b"
    profile = profile_of(node_lines('<a>"n"', range(9), usage(), simulated=True))
    cells = [Cell(0, START, START + 8, label)]
    texts = list(ElementTree.fromstring(svg_of(chart_of(profile, cells, Request()))).itertext())
    assert {label[:-1] + " ", 'process level · <a>"n"', "Simulated devices"} <= set(texts)
    notes = "\n".join(note.text for note in figure(profile, spans=cells).layout.annotations)
    assert "&lt;b&gt;&#36;\\bad{&#36;&lt;/b&gt;&amp;" in notes and "Simulated devices" in notes
    show(profile, lambda: cells, Request(jpeg_file="as TeX it would fail"))
    printed = capsys.readouterr().out
    assert label[:-1] in printed and "\x1b" not in printed and "simulated devices" in printed


def test_outside_a_notebook_it_is_text(profile, capsys):
    show(profile, lambda: CELLS, Request(metrics=["cpu"]))
    assert capsys.readouterr().out.splitlines() == [
        "Cells 0 to 2 · process level · n1 · 30 seconds without idle time",
        "  " + "|#0".ljust(20) + "|#1".ljust(20) + "|#2",
        "CPU use (%)",
        "  " + "▃" * 20 + "▅" * 20 + "▆" * 20 + "  peak 75",
    ]
    with Profiler(0.01) as profiler:
        assert show(profiler, list, Request(live_every=1)) is None
    assert "only in a notebook" in capsys.readouterr().out


@pytest.mark.parametrize("backend", BACKENDS)
def test_files_have_jumpers_names_and_keys(profile, backend):
    with matplotlib.rc_context({"savefig.facecolor": "black", "savefig.bbox": "tight", "figure.autolayout": True}):
        show(profile, lambda: CELLS, Request(["mem"], first_cell=1, backend=backend, jpeg_file="a", pickle_file="b"))
    with Image.open("a.jpg") as image:
        assert (image.format, image.width, image.getpixel((0, 0))) == ("JPEG", 1800, (255, 255, 255))
        assert image.convert("HSV").getextrema()[1][1] > 100
    content = Path("b.pkl").read_bytes()
    data = pickle.loads(content)
    assert b"gauger" not in content
    assert list(data.pop("processed_data")["time"]) == list(range(1, 21))
    if backend == "plotly":
        assert data.pop("figure_dict")["data"][-1]["name"] == "Memory"
    else:
        assert data.pop("figure").axes[1:] == data.pop("axes")
    expected = {"metrics": ["memory"], "metric_subsets": ("mem",), "cell_range": (1, 2), "level": "process"}
    assert data == expected | {"show_idle": False}


def test_the_users_own_plotting_is_left_alone(profile):
    script = """
import sys, gauger, gauger.plots as plots
assert not {"numpy", "plotly", "matplotlib"} & set(sys.modules)
import matplotlib, plotly.io
plotly.io.templates.default = "plotly_dark"
def state():
    return list(dict.items(matplotlib.rcParams)), plotly.io.templates.default, plotly.io.renderers.default
before, profile = state(), gauger.load("samples.tsv")
for backend in "plotly", "matplotlib":
    plots.figure(profile, backend=backend)
    plots.show(profile, list, plots.Request(backend=backend, jpeg_file="a", pickle_file="b"))
assert state() == before and "matplotlib.pyplot" not in sys.modules
"""
    # matplotlib would otherwise list the system's fonts again, in the private home.
    environment = os.environ | {"MPLCONFIGDIR": matplotlib.get_cachedir()}
    subprocess.run([sys.executable, "-c", script], check=True, env=environment)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metrics": ["gpu\n"]}, r"no metric 'gpu\\n' here; the subsets are cpu, cpu_all, mem, io; .* io_read$"),
        ({"level": "user"}, "'user' was not sampled; there is process$"),
        ({"first_cell": 7, "last_cell": 7}, "no samples of cell 7; there are some of cells 0:2$"),
        ({"backend": "bokeh"}, "use plotly or matplotlib"),
        ({"jpeg_file": "absent/a.jpeg"}, "cannot write 'absent/a.jpeg': No such file"),
        ({"pickle_file": "a\0"}, "cannot write"),
        ({"live_every": 1}, "needs a running monitor"),
        ({"live_every": 0}, "above 0"),
        ({"live_every": 1, "live_window": math.nan}, "above 0"),
        ({"live_every": 1, "jpeg_file": "a"}, "writes no file"),
    ],
)
def test_a_mistake_is_one_line(profile, arguments, message):
    with pytest.raises(GaugerError, match=message) as raised:
        show(profile, lambda: CELLS, Request(**arguments))
    assert "\n" not in str(raised.value)


def test_the_manuals_example_runs():
    manual = (Path(__file__).resolve().parents[2] / "docs/plots.md").read_text()
    exec(manual.split("```python")[1].split("```")[0], {})
    assert '"hovertext":["wait"]' in Path("run.html").read_text()
    assert Path("system.png").read_bytes().startswith(b"\x89PNG")
