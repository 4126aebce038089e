"""The report and the plots in a real JupyterLab. Screenshots go to the folder in GAUGER_TEST_SCREENSHOTS, if any."""

import os
from pathlib import Path

import pytest
from harness import wait_for
from lab import PATIENCE_SECONDS, open_notebook

# Read before the fixtures clear the environment.
SCREENSHOTS = os.environ.get("GAUGER_TEST_SCREENSHOTS")


def until(condition, what):
    return wait_for(condition, what, PATIENCE_SECONDS)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with open_notebook(folder) as notebook:
        notebook.folder = folder
        notebook.run("%load_ext gauger\n%perfmonitor_start 0.05\nimport os, threading, time")
        notebook.run("held = bytearray(100 << 20); time.sleep(0.3)")
        notebook.run("end = time.process_time() + 0.4\nwhile time.process_time() < end: pass")
        yield notebook


@pytest.fixture(autouse=True)
def _nothing_is_fetched_and_nothing_fails(lab):
    yield
    assert lab.foreign_requests == []
    assert lab.page.locator("[data-mime-type='application/vnd.jupyter.stderr']").all_inner_texts() == []


def photograph(lab, outputs, name):
    for theme in ("Dark", "Light") if SCREENSHOTS else ():
        lab.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        lab.page.locator(f"body[data-jp-theme-name='JupyterLab {theme}']").wait_for(state="attached")
        lab.page.locator("#jupyterlab-splash").wait_for(state="detached")
        outputs.screenshot(path=Path(SCREENSHOTS, f"{name}-{theme.lower()}.png"))


def wait_for_text(place, text):
    place.locator(".annotation-text", has_text=text).first.wait_for()


def wait_for_picture(outputs):
    picture = outputs.locator("img:visible")
    until(lambda: picture.evaluate("image => image.naturalWidth") > 500, "a picture")
    return picture


def test_the_report_shows(lab):
    report = lab.run("%perfmonitor_perfreport --cell 1").locator(".gauger")
    assert "Cell 1" in report.inner_text() and report.locator("table").first.is_visible()
    photograph(lab, report, "report")


def test_the_live_plot_changes_in_place_while_a_cell_is_busy_and_leaks_nothing(lab):
    # Any faster, and the browser of a busy machine falls behind.
    live = lab.run("%perfmonitor_plot --live 0.5 10")
    assert live.locator(".gauger-plot").get_attribute("aria-label").startswith("Live")
    live.evaluate("""outputs => {
        window.updates = 0;
        new MutationObserver(() => ++window.updates).observe(outputs, {childList: true, subtree: true});
    }""")

    def after(updates):
        lab.page.wait_for_function(f"window.updates >= {lab.page.evaluate('window.updates') + updates}")

    def line():
        return live.locator("path[fill=none]").first.get_attribute("d")

    def keeps_nothing_of(updates):
        before = lab.held()
        after(updates)
        grown.append({kind: count - before[kind] for kind, count in lab.held().items()})
        # A picture has about 100 nodes, and a few may be on their way out.
        return grown[-1]["nodes"] < 600 and grown[-1]["jsEventListeners"] < 10

    grown = []
    busy = lab.start("while not os.path.exists('enough'): time.sleep(0.02)")
    try:
        first = line()
        until(lambda: line() != first, "another line")
        after(3)
        # A leak shows in every stretch. What JupyterLab sets up late, when it is idle, shows in one.
        assert any(keeps_nothing_of(12) for _ in range(5)), grown
        photograph(lab, live, "live")
    finally:
        (lab.folder / "enough").touch()
    lab.finish()
    assert (live.locator(".jp-OutputArea-child").count(), busy.locator(".jp-OutputArea-child").count()) == (1, 0)

    lab.run("%perfmonitor_stop")
    live.locator("svg[aria-label^=Ended]").wait_for()
    assert "gauger-live" not in lab.run("print(threading.enumerate())").inner_text()


def test_each_backend_has_controls_and_outlives_a_reload(lab):
    plotly = lab.run("%perfmonitor_plot --cell 0:1")
    wait_for_text(plotly, "Cells 0 to 1")
    assert plotly.locator(".scatterlayer .js-line").count() >= 3
    wait_for_text(plotly, "without idle time")
    photograph(lab, plotly, "plotly")
    plotly.get_by_label("Show idle time").check()
    wait_for_text(plotly, "from the start")
    level, _, remove = plotly.locator("select").all()
    remove.select_option(label="Memory")
    plotly.locator(".annotation-text", has_text="GiB").wait_for(state="detached")
    plotly.locator(".noUi-handle-lower").press("ArrowRight")
    wait_for_text(plotly, "Cell 1 ·")
    assert plotly.locator(".plot-container").count() == 1

    matplotlib = lab.run("%perfmonitor_plot --backend matplotlib")
    height = wait_for_picture(matplotlib).evaluate("image => image.naturalHeight")
    photograph(lab, matplotlib, "matplotlib")
    matplotlib.locator("select").nth(1).select_option(label="CPU use by core")
    until(lambda: wait_for_picture(matplotlib).evaluate("image => image.naturalHeight") > height, "one more panel")

    lab.reload()
    assert (lab.folder / "test.ipynb").stat().st_size < 1_500_000
    wait_for_picture(matplotlib)
    # Plotly's renderer shows the picture that it saved, if it did, until the pointer comes.
    plotly.locator(".jp-RenderedPlotly").locator("img[src]:visible, .scatterlayer .js-line").first.wait_for(
        state="attached"
    )
    level.select_option(label="system level")
    wait_for_text(plotly, "system level")
    photograph(lab, plotly, "reloaded")
