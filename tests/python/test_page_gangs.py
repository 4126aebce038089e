"""The page's view of gangs, against a hub that watches a real API server."""

# ruff: noqa: F811 (fixtures are imported, and then named as parameters)

import pytest
from control_plane import ControlPlane
from gang_scene import BIG_WAITS, HOSTILE_GANG, stage_gangs, wait_until_watching, watcher_flags
from harness import Gauger
from page_rig import PHONE, browser, gauger, tabs  # noqa: F401


@pytest.fixture(scope="module")
def hub():
    with ControlPlane() as plane, Gauger() as own:
        stage_gangs(plane)
        yield wait_until_watching(own.hub(*watcher_flags(plane)))


def test_each_gang_says_why_it_waits_and_opens_to_its_pods(tabs, hub):
    with tabs(hub) as tab:
        tab.open()
        tab.follow("Gangs")
        assert tab.title == "2 half-started gangs hold 5 devices"
        assert tab.figures() == {"Partial": "2", "Waiting": "1", "Incomplete": "1", "Whole": "1"}
        names = ["ml/Job/half", "ml/train", "ml/big", f"other/{HOSTILE_GANG}", "ml/serve"]
        assert tab.texts(".gangs h3 bdi") == names
        assert tab.page.locator("img").count() == 0

        tab.page.get_by_role("button", name="Show its 6 pods").click()
        tab.page.reload()
        tab.settled()
        assert tab.column("State") == ["Running", "Running", "Bound", "Pending", "Pending", "Pending"]
        tab.follow("Waiting")
        assert tab.texts(".gangs .reason") == [f"N{BIG_WAITS[1:]}."]


def test_it_fits_a_phone(tabs, hub):
    with tabs(hub, **PHONE) as tab:
        tab.open("gangs?gang=ml/train")
        assert len(tab.column("Pod")) == 6
        assert tab.page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_a_hub_that_watches_none_says_how_to(tabs, gauger):
    with tabs(gauger.hub()) as tab:
        tab.open("gangs")
        assert tab.texts(".state h2, .state code") == ["Gangs are not watched here", "gauger hub --kubernetes"]
