"""`gauger top` in a real terminal."""

import os
import re
import shutil
import signal
import unicodedata
from pathlib import Path

import pytest
from harness import wait_for
from scenarios import A100, job, scenario
from terminal import Terminal

FAST = ("--interval", "200ms")
COLOUR = r"\x1b\[(\d+;)*[349][0-7][;m]"
NODE = {
    "devices": [A100, A100, {**A100, "slices": [{"profile": "3g.40gb"}]}, {"vendor": "ascend", "model": "910B3"}],
    "jobs": [
        job(1, "vision", [0], load=0.9, name="train"),
        job(2, "speech", [1]),
        job(3, "sliced", ["2/0"], load=0.5),
        job(4, "language", [3], load=0.6),
    ],
}


@pytest.fixture
def terminal(gauger):
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")
    private = Terminal(gauger)
    yield private
    private.close()


def test_a_node_live_with_its_holders_and_incidents(gauger, terminal):
    terminal.start_top("--simulate", scenario(gauger, **NODE), *FAST)
    terminal.wait(r"SIMULATED +n1 +4 devices, 1 slice, 1 idle holder")
    terminal.wait(r"^>nvidia 0 +A100.* healthy +90% +▆{5,} .*GiB +\d+ W +\d+ C vision")
    terminal.wait(r"^ nvidia 2 .*\n nvidia 2/\d+ +└ 3g.* N/A +[\d.]+/[\d.]+ GiB +sliced\n ascend 0 +910B3")
    terminal.wait(r"nvidia 0 +vision +job 1 train +100% +90% +1.0 GiB +\d+s +1 busy")
    terminal.wait(r"speech .* 0 idle [1-9]\d*s\+")
    terminal.wait(r"sliced .* N/A .* unmeasured")
    assert re.search(COLOUR, terminal.screen("-e"))

    terminal.press("p")
    terminal.wait("PAUSED")
    scenario(gauger, **NODE, faults=[{"kind": "lost", "device": 0}, {"kind": "hang", "device": 1}])
    terminal.press("?")
    terminal.wait("Pause the screen")
    terminal.press("?")
    terminal.wait(r"^>nvidia 0 .* healthy +90%")
    terminal.press("p", "4")
    terminal.wait(r"nvidia 0 .* lost \d+s +N/A")
    assert "idle" not in terminal.wait(r"nvidia 1 .* silent \d+s +N/A").string
    terminal.wait(r"nvidia 0 +failure +lost .*\n +└ \w+")
    terminal.press("Enter")
    terminal.wait(r"^ clears +\w+")
    terminal.press("q")
    assert terminal.status() == 0
    terminal.wait_until_restored()


def test_16_devices_and_256_processes_at_any_size(gauger, terminal):
    processes = [{"device": n % 16, "user": f"u{n}", "memory": f"{n + 1}MiB", "load": 0.05} for n in range(256)]
    terminal.start_top("--simulate", scenario(gauger, devices=[A100] * 16, processes=processes), *FAST)
    terminal.wait(r"(^.nvidia \d+ .* healthy +80% .*\n){16}.*Processes \(256\)")
    terminal.press("3")
    terminal.wait(r"^>nvidia 15 .* u255 .* 256 MiB")
    terminal.press("End", "Up")
    terminal.wait(r"^>nvidia 1 .* u1 .* 2 MiB")
    terminal.press("r")
    terminal.wait(r"memory ▲.*\n.*\n>nvidia 0 .* u0 ")
    terminal.enter("/U25")
    terminal.wait(r"Processes \(7/256\)")
    terminal.press("Escape")
    terminal.wait(r"Processes \(256\)")

    for width, height in ((1, 1), (5, 40), (200, 2)):
        terminal.resize(width, height)
        terminal.press("Down")
    terminal.resize(30, 6)
    terminal.wait(r"\A SIMULATED .*\n─\[3 Processes \(256\)\].*\n.*PID.*\n(.*\n){2} q quit")
    terminal.resize(200, 60)
    terminal.wait(r"(?s)CLOCK.*use 80%.*heat \d+ C.*Holders \(256\).*SHARE.*Processes \(256\).*PID.*q quit")
    terminal.wait(r"^.{191}\d\d:\d\d:\d\d$")
    terminal.press("g")
    terminal.wait(r"(?s)use by device.*nvidia 0 80%.*nvidia 15 80%")


def places(text):
    return sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in text)


def test_no_name_steers_the_terminal_or_moves_a_column(gauger, terminal):
    names = ["plain", "\x1b]2;taken\x07\x1b[2J", "训练" * 30, "a\r\nb\tc", "\u202eevil\u009b2J"]
    processes = [{"device": 0, "user": name, "name": name, "memory": "1GiB", "load": 0.1} for name in names]
    terminal.start_top("--simulate", scenario(gauger, devices=[A100], processes=processes), *FAST)
    terminal.wait("Processes")
    terminal.press("3")
    rows = terminal.wait(r"PID.*\n((.*1\.0 GiB.*\n){5})")[1]
    assert len({places(row[: row.index("1.0 GiB")]) for row in rows.splitlines()}) == 1
    assert all(shown in rows for shown in (r"\x1b]2;taken", "训练训练", r"a\x0d\x0ab", r"\u202eevil"))
    assert terminal.ask("pane_title") != "taken"
    terminal.enter("/训练")
    terminal.wait(r"Processes \(1/5\)")


@pytest.mark.parametrize("variables", [{"NO_COLOR": 1, "LC_ALL": "C"}, {"TERM": "vt100", "LC_ALL": "POSIX"}], ids=str)
def test_words_and_ascii_say_it_all_on_a_plain_terminal(gauger, terminal, variables):
    terminal.start_top("--simulate", scenario(gauger, **NODE), *FAST, **variables)
    screen = terminal.wait(r"^>nvidia 0 .* 90% +\+{3,} (?s:.*)speech .* idle \d+s\+").string
    assert screen.isascii()
    assert "[1 Devices (5)]" in screen
    assert not re.search(COLOUR, terminal.screen("-e"))


def test_the_terminal_is_given_back_on_ctrl_z_and_at_every_end(gauger, terminal):
    file = scenario(gauger, devices=[A100])
    terminal.start_top("--simulate", file, "--child")
    terminal.wait("healthy")
    assert terminal.state() != terminal.state_at_first
    terminal.press("C-z")
    terminal.wait("Stopped")
    terminal.wait_until_restored()
    terminal.resize(100, 30)
    terminal.enter("fg")
    terminal.wait(r"^.{91}\d\d:\d\d:\d\d$")
    terminal.press("?")
    terminal.wait("This help")
    terminal.press("C-c")
    assert terminal.status() == 0
    terminal.wait_until_restored()

    for how, status in ((signal.SIGTERM, 0), (signal.SIGHUP, 0), (signal.SIGQUIT, 131), (signal.SIGABRT, 134)):
        pid = terminal.start_top("--simulate", file)
        terminal.wait("healthy")
        os.kill(pid, how)
        assert terminal.status() == status
        terminal.wait_until_restored()


def test_it_ends_with_its_terminal_even_under_nohup(gauger, terminal):
    terminal.enter("trap '' HUP")
    pid = terminal.start_top("--simulate", scenario(gauger, devices=[A100]))
    terminal.wait("healthy")
    terminal.tmux("new-window", "cat")
    terminal.tmux("kill-window", "-t", 0)
    wait_for(lambda: not Path(f"/proc/{pid}/exe").exists(), "top to end")


def test_an_agent_that_hangs_or_goes_away_is_shown_and_picked_up_again(gauger, terminal):
    address = f"unix:{gauger.home}/other.sock"
    arguments = ("--simulate", scenario(gauger, **NODE), *FAST)
    agent = gauger.agent(*arguments, listen=address)
    terminal.start_top("--connect", address, *FAST)
    terminal.wait(r"SIMULATED(?s:.*)vision +job 1 train")

    agent.process.send_signal(signal.SIGSTOP)
    terminal.wait(r"NO NEW READINGS for \d+s +waiting for an answer")
    terminal.press("3")
    terminal.wait(r"waiting for an answer(?s:.*)\[3 Processes")
    agent.stop(signal.SIGKILL)
    terminal.wait(r"NO NEW READINGS for \d+s(?s:.*)other\.sock")

    terminal.resize(160, 40)
    agent = gauger.agent(*arguments, listen=address)
    terminal.wait(r"\A.*\n─ 1 Devices.*\n.*\n nvidia 0 .*▆ {4,}▆")
    agent.process.send_signal(signal.SIGSTOP)
    terminal.wait("waiting for an answer")
    terminal.press("q")
    assert terminal.status() == 0


def test_what_keeps_it_from_starting_is_one_line(gauger, terminal):
    [line] = gauger.run("top", "--simulate", "demo", status=1).stderr.splitlines()
    assert "needs a terminal" in line
    assert "`gauger ps`" in line
    for name in ("dumb", "no-such-terminal"):
        terminal.start_top("--simulate", "demo", TERM=name)
        terminal.wait(f"cannot draw on the terminal '{name}'")
        assert terminal.status() == 1
    terminal.start_top("--connect", "unix:absent.sock")
    terminal.wait(r"gauger: .*absent\.sock")
    assert terminal.status() == 1
    assert terminal.state() == terminal.state_at_first
