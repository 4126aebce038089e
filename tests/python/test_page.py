"""Each view of the web page, in Chromium, against a real hub and a real agent."""

# ruff: noqa: F811 (fixtures are imported, and then named as parameters)

import re
import time

import pytest
from harness import wait_for
from hub_rig import device, ship, snapshot, start_hub
from page_rig import HOSTILE, ODD_USER, PHONE, browser, gauger, held_by, hub, tabs  # noqa: F401
from scenarios import A100, job, scenario

VIEWS = ("fleet", "node?name=n1", "books", "books?by=run", "job?id=8", "findings", "health")


@pytest.fixture
def tab(tabs, hub):
    with tabs(hub) as opened:
        yield opened


def test_the_fleet_shows_each_device_and_leads_to_its_node(tab):
    tab.open()
    assert tab.title == "3 of 6 devices are held"
    assert tab.figures().items() >= {"Free": "1", "Down": "1", "Nodes": "3", "Power": "1.5 kW"}.items()
    assert tab.texts(".cells b") == ["90%", "0%", "Free", "50%", "Down", "N/A"]
    assert tab.texts(".owners a") == ["vision2", "speech1", "vision1"]

    tab.page.get_by_label("Filter the devices").fill("tune")
    assert (tab.view, tab.texts(".node-name bdi")) == ("fleet?filter=tune", ["n2"])
    assert [(row["node"], row["user"], row["model"]) for row in tab.csv("these devices")] == [("n2", "speech", "H100")]

    tab.page.locator("a.node").click()
    assert tab.settled().locator(".tenants p").all_text_contents() == ["tune", "speech · job 9", "unmeasured"]
    assert (tab.title, tab.texts(".device .badge")) == ("n2", ["Healthy", "Failure"])


def test_a_silent_node_has_no_readings_and_health_lists_it(tab):
    text = tab.open("node?name=n3").text_content()
    assert "This node is silent" in text and "50%" not in text and "Held by nobody" not in text
    tab.follow("Health")
    assert tab.title == "1 device and 1 node need a look"
    assert tab.texts(".troubles .badge") == ["Silent", "Failure"]


def test_the_books_drill_from_account_to_run_and_each_step_is_in_the_url(tab):
    tab.open("books")
    expected = {"Held": "60.0h", "Utilisation": "45%", "Idle": "24.0h", "Energy": "N/A", "Cost": "$88.00"}
    assert tab.figures() == expected
    assert tab.column("Account") == ["research", "Unknown account", "product"]
    assert tab.column("Use") == ["45%", "N/A", "50%"]
    assert tab.column("Idle h") == ["22.0", "N/A", "2.0"]

    tab.follow("research")
    assert tab.column("User") == ["vision", "speech"]
    tab.follow("vision")
    assert tab.column("Held h") == ["20.0", "12.0"]
    tab.follow("7")
    assert tab.view == "books?where=account=research&where=user=vision&where=job=7&by=run"
    tab.page.reload()
    tab.settled()
    assert (tab.column("Devices"), tab.column("Cost")) == (["2.0"], ["$40.00"])

    tab.follow("slurm/c/7/1")
    assert (tab.title, tab.figures()["Utilisation"]) == ("Job 7 train", "80%")
    assert tab.column("Held h", "table[aria-label=Devices]") == ["10.0", "10.0"]
    assert tab.page.get_by_role("slider", name="Utilisation").get_attribute("aria-valuetext").endswith("80%")

    for _ in range(3):
        tab.page.go_back()
    tab.settled()
    assert tab.column("User") == ["vision", "speech"]
    tab.follow("Everyone")
    assert tab.figures() == expected


def test_an_unknown_or_odd_name_drills_like_any_other(tab):
    tab.open("books")
    tab.follow("Unknown account")
    assert (tab.column("User"), tab.figures()["Idle"]) == (["imported"], "N/A")
    tab.open("books?by=user")
    tab.follow(ODD_USER)
    tab.page.reload()
    tab.settled()
    assert (tab.title, tab.figures()["Held"]) == (f"The last 7 days of {ODD_USER}", "4.0h")


def imported_hub(gauger, table, settings=""):
    gauger.write("gauger.yaml", settings)
    gauger.import_("csv", gauger.write("jobs.csv", table))
    return start_hub(gauger, ledger=gauger.ledger)


def test_pods_drill_from_namespace_to_run_and_are_drawn_only_where_there_are_books(tabs, gauger):
    rows = [f"r{n},ns{n // 2},p{n},2026-03-10T05:00Z,2026-03-20T00:40Z,{4 - n}\n" for n in range(4)]
    with tabs(imported_hub(gauger, "run,namespace,pod,start,end,gpus\n" + "".join(rows))) as tab:
        tab.open("books?month=2026-03")
        assert tab.texts(".legend li")[-2:] == ["FreeN/A", "DownN/A"]
        # One level line: the first step has an hour of books, and the last 40 minutes.
        edge = tab.page.locator("path.edge.unmeasured").get_attribute("d")
        assert len(set(re.findall(r"[ V](\d+)H", edge))) == 1
        assert tab.page.get_by_role("slider").get_attribute("aria-valuetext").endswith("Outside the books N/A")

        assert tab.column("Namespace") == ["ns0", "ns1"]
        tab.follow("ns0")
        assert tab.column("Pod") == ["p0", "p1"]
        tab.follow("p1")
        assert (tab.view.endswith("where=pod=p1&by=run"), tab.column("Devices")) == (True, ["3.0"])

        tab.open("books?month=2026-03&by=account")
        tab.follow("Unknown account")
        assert tab.column("Namespace") == ["ns0", "ns1"]


def test_a_time_in_which_the_clocks_change_has_both_offsets(tabs, gauger):
    table = "job,start,end,gpus\n2,2025-10-24T00:00Z,2025-10-27T00:00Z,1\n"
    with tabs(imported_hub(gauger, table, "timezone: Europe/Oslo\n")) as tab:
        for view in ("job?id=2", "books?last=all"):
            assert "24 Oct 2025, 02:00 UTC+02:00 \u2013 27 Oct 2025, 01:00 UTC+01:00" in tab.open(view).text_content()
        assert "unmeasured time is never waste" in tab.open("findings?last=all").text_content()


def test_long_names_leave_room_for_the_reports_last_column(browser, gauger):
    names = ("a" * 150, "W" * 24, "short")
    states = ("OUT_OF_MEMORY", "CANCELLED by 1001", "STOPPED_BY_THE_ADMINISTRATOR_FOR_MAINTENANCE")
    rows = [f"{n},{names[n]},{names[n]},{states[n]},2026-03-02,2026-03-20 05:20,512\n" for n in range(3)]
    gauger.write("gauger.yaml", "currency: EUR\nprices: [{per_hour: 2}]\n")
    gauger.import_("csv", gauger.write("jobs.csv", "job,job_name,user,state,start,end,gpus\n" + "".join(rows)))
    report = gauger.run("report", "--ledger", gauger.ledger, "--format", "html", "--by", "state,job_name").stdout
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        page.set_content(report)
        tables = page.locator("div[style='overflow-x:auto']")
        assert tables.evaluate_all("all => all.map(one => one.scrollWidth - one.clientWidth)") == [0] * 4


def test_the_order_and_the_window_are_kept_and_the_downloads_follow_them(tab):
    tab.open("books?by=user")
    tab.page.get_by_role("button", name="Idle h").click()
    tab.page.reload()
    tab.settled()
    assert tab.column("User") == ["vision", "speech", ODD_USER, "imported"]
    assert {row["user"]: float(row["allocated_hours"]) for row in tab.csv("the table")}["vision"] == 32
    assert sum(float(row["used_hours"]) for row in tab.csv("the chart")) == pytest.approx(20)
    assert "speech" in tab.download("Report: download")

    assert "Nobody held a device" in tab.follow("24h").text_content()
    assert "No findings" in tab.follow("Findings").text_content()
    assert tab.view == "findings?last=24h"


def test_a_closed_month_keeps_its_bill_and_the_next_shows_the_adjustment(tabs, gauger):
    def import_job(number):
        table = f"job,account,model,start,end,gpus\n{number},research,H100,2026-01-05,2026-01-06,1\n"
        gauger.import_("csv", gauger.write("jobs.csv", table))

    gauger.write("gauger.yaml", "currency: EUR\nprices: [{per_hour: 2, model: H100}]\n")
    import_job(1)
    gauger.run("ledger", "close", "2026-01", "--ledger", gauger.ledger)
    import_job(2)
    with tabs(start_hub(gauger, ledger=gauger.ledger)) as tab:
        assert "January 2026 is closed" in tab.open("books?month=2026-01").text_content()
        assert tab.texts(".due b") == ["€48.00"]
        tab.open("books?month=2026-02")
        assert tab.column("Cost", "table[aria-label=Adjustments]") == ["+€48.00"]

        tab.page.get_by_role("button", name="Dates").click()
        for label in ("First day", "Last day"):
            tab.page.get_by_label(label).fill("2026-01-05")
        tab.page.get_by_role("button", name="Show").click()
        tab.settled()
        assert (tab.view, tab.figures()["Held"]) == ("books?from=2026-01-05&to=2026-01-06", "24.0h")


def test_findings_are_ranked_and_lead_to_the_job(tab, hub):
    tab.open("findings")
    assert tab.texts(".findings h3") == [one["title"] for one in hub.json("/api/v1/findings?last=7d")["findings"]]
    tab.follow("Never used")
    assert tab.texts(".finding-size") == ["12.0 h$24.00"]
    tab.follow("job 8")
    assert tab.texts(".finding-size") == ["12.0 h$24.00"] and tab.title.startswith("Job 8")


def test_a_hostile_name_stays_text_in_the_page_and_in_each_csv(tab):
    for view in ("node?name=n1", "books?by=job", "books?by=run", "books?by=job_name", "job?id=8", "findings", "health"):
        assert HOSTILE in tab.open(view).text_content(), view
        assert tab.page.locator("img, b:text-is('next')").count() == 0
    tab.open("fleet")
    tab.page.locator(".cells > i").nth(1).hover()
    assert HOSTILE in tab.page.get_by_role("tooltip").text_content()

    for view, what, column in (
        ("fleet", "these devices", "job_name"),
        ("books?by=job", "the table", "job_name"),
        ("job?id=8", "the runs", "job_name"),
        ("findings", "the findings", "job_name"),
        ("health", "the events", "message"),
    ):
        tab.open(view)
        assert f"'{HOSTILE}" in [row[column] for row in tab.csv(what)], view


def test_the_keyboard_reaches_the_map_the_chart_and_the_table(tab):
    def tab_to(selector):
        for _ in range(40):
            tab.page.keyboard.press("Tab")
            if tab.page.locator(f"{selector}:focus").count():
                return tab.page.locator(":focus")
        raise AssertionError(f"Tab never reaches {selector}")

    tab.open()
    tab_to("a.node")
    tab.press("ArrowDown")
    assert "speech tune" in tab.page.get_by_role("tooltip").text_content()
    tab.press("Escape")
    assert tab.page.get_by_role("tooltip").count() == 0
    tab.press("Enter")
    assert tab.title == "n2"

    tab.open("books?last=all")
    chart = tab_to(".chart")
    tab.press("Home")
    assert "Unmeasured 2.0 h" in chart.get_attribute("aria-valuetext")
    tab_to("a.drill")
    tab.press("Enter")
    tab_to("a.drill")
    tab.press("Enter")
    assert tab.view == "books?last=all&where=account=research&where=user=vision&by=job"


def test_the_theme_is_the_systems_until_it_is_chosen(tabs, hub):
    def is_dark():
        colour = tab.page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    with tabs(hub, color_scheme="dark") as tab:
        tab.open()
        assert is_dark()
        tab.page.get_by_label("Use the light theme").click()
        tab.page.reload()
        assert not is_dark()


def test_each_view_fits_a_phone_where_a_first_tap_shows_details(tabs, hub):
    with tabs(hub, **PHONE) as tab:
        for view in VIEWS:
            tab.open(view)
            assert tab.page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"], view
        tab.open("fleet")
        tab.page.locator(".cells > i").first.tap()
        assert tab.view == "fleet"
        tab.page.get_by_role("link", name="Open this node").tap()
        tab.settled()
        assert tab.title == "n1"


def test_a_large_fleet_is_drawn_whole_and_the_filter_brings_back_the_names(tabs, gauger):
    server = start_hub(gauger)
    for node in range(170):
        holder = held_by(f"user{node}", str(node), "train")
        ship(server, snapshot(f"n{node}", *(device(i, holder, uuid=f"GPU-{node}-{i}") for i in range(8))))
    wait_for(lambda: server.json("/api/v1/fleet")["totals"]["nodes"] == 170, "all nodes")
    with tabs(server) as tab:
        tab.open()
        assert tab.page.locator(".dots .cells > i").count() == 1360
        tab.page.get_by_label("Filter the devices").fill("user169")
        assert tab.texts(".node-name") == ["n169"]


def test_jobs_of_one_name_in_two_namespaces_have_a_card_each(tabs, gauger):
    start = int(time.time()) - 24 * 3600
    rows = [f"train,{name},{start},{start + 3600},{gpus}\n" for name, gpus in (("speech", 2), ("vision", 8))]
    gauger.import_("csv", gauger.write("jobs.csv", "job,namespace,start,end,gpus\n" + "".join(rows)))
    with tabs(start_hub(gauger, ledger=gauger.ledger)) as tab:
        for view, link in (
            ("by=job&where=namespace=vision", "Card"),
            ("where=namespace=vision&where=job=train", "The job's card"),
        ):
            tab.open(f"books?last=7d&{view}")
            tab.follow(link)
            assert tab.view == "job?id=train&where=namespace=vision"
            assert tab.column("Devices", "table[aria-label=Runs]") == ["8.0"]
        tab.open("books?last=7d&by=run")
        tab.page.locator("tbody a").first.click()
        assert tab.view == "job?id=train&where=namespace=vision"


def test_an_agent_serves_every_view_and_says_that_it_is_simulated(tabs, gauger):
    cut = {**A100, "slices": [{"profile": "3g.40gb"}]}
    jobs = [job(7, "vision", ["0"], 0.9, name=HOSTILE), job(8, "speech", ["1/0"], 0.5)]
    agent = gauger.agent("--simulate", scenario(gauger, devices=[A100, cut, A100], jobs=jobs), "--interval", "200ms")
    wait_for(lambda: agent.json("/api/v1/report")["total"]["used_hours"], "some use")
    with tabs(agent) as tab:
        for view in VIEWS:
            assert tab.open(view).locator(".state.error").count() == 0, view
            assert tab.texts(".bar .badge") == ["Simulated data"]
        tab.open("fleet")
        assert tab.title == "2 of 3 devices are held"
        assert HOSTILE in tab.open("node?name=n1").text_content()
        assert tab.texts(".slice h3") == ["Slice 3g.40gb"]
