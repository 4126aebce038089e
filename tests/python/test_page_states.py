"""The web page when it has nothing to show: no token, no data, no answer yet, or no server."""

# ruff: noqa: F811 (fixtures are imported, and then named as parameters)

from harness import wait_for
from hub_rig import SHIP_TOKEN, device, ship, snapshot, start_hub
from page_rig import browser, gauger, hub, tabs  # noqa: F401


def test_the_token_is_asked_for_kept_out_of_urls_and_forgotten(tabs, gauger):
    def enter(token):
        tab.page.get_by_label("Token").fill(token)
        return tab.press("Enter").text_content()

    with tabs(start_hub(gauger, "--token-file", gauger.write("read-token", "s3cret"))) as tab:
        urls = []
        tab.page.on("request", lambda request: urls.append(request.url))
        tab.open("books?last=30d")
        assert (tab.title, tab.page.evaluate("document.activeElement.id")) == ("These books need a token", "token")
        for wrong in ("wrong", SHIP_TOKEN):
            assert "That token was refused" in enter(wrong)
        enter("s3cret")
        tab.page.reload()
        tab.settled()
        assert tab.title == "The last 30 days"
        assert tab.download("CSV: download the table").startswith("account,")
        assert "s3cret" not in " ".join([*urls, tab.page.url])

        tab.page.get_by_role("button", name="Forget the token").click()
        tab.settled()
        assert tab.title == "These books need a token"


def test_an_empty_hub_says_so_in_each_view(tabs, gauger):
    with tabs(start_hub(gauger)) as tab:
        for view, said in {
            "fleet": ["No agent has reported yet"],
            "books": ["Nothing is booked in this window", "Nobody held a device"],
            "books?last=all": ["Nothing is booked in this window", "Nobody held a device"],
            "findings": ["No findings in this window"],
            "health": ["Nothing to look at", "No events yet"],
            "job?id=1": ["Not found"],
            "node?name=n1": ["Not found"],
            "constructor": ["There is no such view"],
        }.items():
            tab.open(view)
            assert tab.texts(".state h2") == said, view


def test_a_bad_url_gets_the_servers_reason(tabs, hub):
    with tabs(hub) as tab:
        for view, reason in {"books?by=colour": "Unknown field", "findings?month=soon": "is not a month"}.items():
            assert reason in tab.open(view).get_by_role("alert").text_content()


def test_a_view_that_loads_shows_no_figures_and_one_that_fails_can_be_tried_again(tabs, hub):
    with tabs(hub) as tab:
        tab.open("books")
        waiting = []
        tab.page.route("**/api/v1/report?*", lambda route: waiting.append(route))
        tab.page.get_by_role("link", name="research").click()
        wait_for(lambda: tab.texts(".state.loading") and waiting, "the request")
        assert (tab.figures(), tab.texts("tbody tr")) == ({}, [])

        waiting[0].fulfill(status=502, body="<h1>Bad gateway</h1>")
        assert "status 502" in tab.settled().get_by_role("alert").text_content()
        tab.page.unroute("**/api/v1/report?*")
        tab.page.get_by_role("button", name="Try again").click()
        tab.settled()
        assert tab.figures()["Held"] == "40.0h"


def test_the_fleet_refreshes_itself_and_is_marked_stale_when_the_server_is_gone(tabs, gauger):
    server = start_hub(gauger)
    ship(server, snapshot("n1", device(0)))
    with tabs(server) as tab:
        tab.page.clock.install()
        tab.open()
        tab.page.get_by_label("Filter the devices").fill("n")
        ship(server, snapshot("n2", device(1)))
        tab.page.clock.fast_forward(6000)
        tab.page.get_by_text("of 2 devices").wait_for()
        assert tab.page.locator("input:focus").input_value() == "n"

        server.stop()
        tab.page.clock.fast_forward(6000)
        assert "cannot be reached" in tab.page.locator(".notice.stale").text_content()
        assert tab.title == "0 of 2 devices are held"
        assert "cannot be reached" in tab.follow("Health").get_by_role("alert").text_content()
