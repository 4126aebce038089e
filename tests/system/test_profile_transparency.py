"""A command under `gauger profile`, and whoever started it, find what they would without it."""

import json
import os
import resource
import select
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from harness import PROGRAM, wait_for
from terminal import Terminal

# It says which signals it gets, each time, and ends with 7 at SIGRTMAX.
LISTENER = """
import os, signal, sys
if "--own-group" in sys.argv:
    os.setpgid(0, 0)
wanted = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGWINCH,
          signal.SIGRTMIN, signal.SIGRTMAX}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("listening", os.getpid(), os.getppid(), flush=True)
while (number := signal.sigwait(wanted)) != signal.SIGRTMAX:
    print("got", signal.Signals(number).name, flush=True)
sys.exit(7)
"""


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]


def children_of(pid):
    return [int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()]


def has_ended(pid):
    try:
        return state_of(pid) == "Z"
    except OSError:
        return True


@pytest.fixture
def listen(gauger):
    """Starts the listener under gauger, in a session of their own, and returns gauger's process."""
    started = []

    def start(*flags, prefix=()):
        command = [*prefix, PROGRAM, "profile", sys.executable, "-c", LISTENER, *flags]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(command, env=gauger.environment, text=True, start_new_session=True, **pipes)
        process.command = int(process.stdout.readline().split()[1])
        started.append(process)
        return process

    yield start
    for process in started:
        if not has_ended(process.command):
            os.kill(process.command, signal.SIGKILL)
        process.kill()
        process.communicate()


def rest_heard_by(process):
    process.send_signal(signal.SIGRTMAX)
    heard = process.stdout.read()
    assert process.wait(timeout=30) == 7
    return heard


@pytest.fixture
def terminal(gauger):
    shell = Terminal(gauger)
    yield shell
    shell.close()


def typed(*command):
    return shlex.join(str(word) for word in (PROGRAM, "profile", *command))


@pytest.mark.parametrize("flags, prefix", [((), ()), ((), ("nohup",)), (("--own-group",), ())])
def test_a_signal_to_us_or_to_the_group_arrives_once(listen, flags, prefix):
    process = listen(*flags, prefix=prefix)
    for name in ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGWINCH", "SIGRTMIN"):
        for send in (os.kill, os.killpg):
            send(process.pid, getattr(signal, name))
            assert process.stdout.readline() == f"got {name}\n"
    assert rest_heard_by(process) == ""


def test_signals_are_still_passed_on_when_our_helpers_are_killed(listen):
    process = listen()
    helpers = set(children_of(process.pid)) - {process.command}
    assert helpers
    for helper in helpers:
        os.kill(helper, signal.SIGKILL)
    process.terminate()
    assert process.stdout.readline() == "got SIGTERM\n"
    assert rest_heard_by(process) == ""
    assert "exited with status 7" in process.stderr.read()


def test_our_helpers_end_when_we_are_killed(listen):
    process = listen()
    helpers = set(children_of(process.pid)) - {process.command}
    assert helpers
    process.kill()
    wait_for(lambda: all(has_ended(helper) for helper in helpers), "the helpers to end")


def test_a_command_that_alone_is_stopped_and_continued_does_not_leave_us_stopped(listen):
    process = listen()
    os.kill(process.command, signal.SIGSTOP)
    wait_for(lambda: state_of(process.command) == "T", "the stop")
    process.send_signal(signal.SIGUSR1)
    os.kill(process.command, signal.SIGCONT)
    assert process.stdout.readline() == "got SIGUSR1\n"
    assert rest_heard_by(process) == ""


def test_a_hang_up_reaches_it_where_we_lead_the_session(gauger):
    outer, inner = os.openpty()
    # The tests may run under nohup.
    leader = ["env", "--default-signal=HUP", "setsid", "--ctty"]
    command = [*leader, PROGRAM, "profile", "sh", "-c", "echo running; exec sleep 600"]
    with subprocess.Popen(command, env=gauger.environment, stdin=inner, stdout=inner, stderr=inner) as process:
        os.close(inner)
        assert os.read(outer, 7) == b"running"
        os.close(outer)
        assert process.wait(timeout=30) == 128 + signal.SIGHUP


def test_a_reader_of_the_summary_that_has_gone_does_not_cost_the_status(gauger):
    with gauger.start("profile", "sh", "-c", "sleep 0.1; exit 3") as process:
        process.stderr.close()
        assert process.wait(timeout=30) == 3


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 200", 200), ("kill -9 $$", 137), ("kill -2 $$", 130)])
def test_its_status_is_ours(gauger, script, status):
    file = gauger.home / "summary.json"
    # A shell that runs the tests in the background leaves SIGINT ignored.
    gauger.run("profile", "--summary", file, "sh", "-c", script, status=status, prefix=("env", "--default-signal=INT"))
    assert json.loads(file.read_text())["exit_code"] == status


def test_what_cannot_run_ends_as_in_a_shell(gauger):
    missing = gauger.run("profile", "no-such-program", status=127)
    assert missing.stderr == "gauger: cannot run 'no-such-program': No such file or directory\n"
    script = gauger.write("script", "exit 5")
    assert "Permission denied" in gauger.run("profile", script, status=126).stderr
    script.chmod(0o755)
    gauger.run("profile", script, status=5)


@pytest.mark.parametrize("ours", [("profile",), ("profile", "--"), ("--interval", "1", "profile", "--level=user")])
def test_its_words_are_never_ours(gauger, ours):
    words = ["--help", "-pid", "--output", "x", "--", "[a,b]", "", "--json", "++", "-h"]
    assert gauger.run(*ours, "printf", "%s\n", *words).stdout.splitlines() == words


def unusual_state():
    os.nice(3)
    os.umask(0o027)
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    resource.setrlimit(resource.RLIMIT_NOFILE, (200, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR2, signal.SIGTERM})
    for ignored in (signal.SIGHUP, signal.SIGINT, signal.SIGXFSZ, signal.SIGCHLD):
        signal.signal(ignored, signal.SIG_IGN)
    os.close(0)


@pytest.mark.parametrize("prepare", [None, unusual_state])
def test_it_inherits_what_we_did(gauger, prepare):
    looks = [
        ["grep", "-hE", "^(Sig(Blk|Ign|Cgt)|Umask|Cpus_allowed|Max )", "/proc/self/status", "/proc/self/limits"],
        ["cut", "-d", " ", "-f", "5,6,18,19,40,41", "/proc/self/stat"],
        ["ls", "/proc/self/fd"],
        ["env"],
    ]
    with open(os.devnull) as extra:
        options = {"preexec_fn": prepare, "pass_fds": [extra.fileno()], "stdin": subprocess.DEVNULL}
        for look in looks:
            alone = subprocess.run(look, env=gauger.environment, capture_output=True, text=True, **options)
            assert alone.stdout
            assert gauger.run("profile", "--simulate", "demo", *look, **options).stdout == alone.stdout


def test_its_streams_are_its_own(gauger):
    result = gauger.run("profile", "sh", "-c", "cat; echo complaint >&2", input="a\nb")
    assert result.stdout == "a\nb"
    assert result.stderr.startswith("complaint\n\ngauger: sh exited with status 0\n")


def test_a_pipe_ends_when_the_command_closes_it(gauger):
    reader, writer = os.pipe()
    command = [PROGRAM, "profile", sys.executable, "-c", f"import os; os.close(1); os.close({writer}); os.read(0, 1)"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=gauger.environment, pass_fds=[writer], **pipes) as process:
        os.close(writer)
        for pipe in (reader, process.stdout):
            assert select.select([pipe], [], [], 30)[0]
        assert process.poll() is None
    os.close(reader)
    assert process.returncode == 0


def test_we_do_not_wait_for_a_daemon_and_leave_it_running(gauger):
    daemon = int(gauger.run("profile", "sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $!").stdout)
    assert not has_ended(daemon)
    os.kill(daemon, signal.SIGKILL)


def test_the_terminals_keys_and_size_reach_it_once(gauger, terminal):
    terminal.enter(typed(sys.executable, gauger.write("listener.py", LISTENER)))
    command, ours = map(int, terminal.wait(r"listening (\d+) (\d+)").groups())
    terminal.press("C-z")
    terminal.wait("Stopped")
    assert (state_of(command), state_of(ours)) == ("T", "T")
    terminal.enter("clear; fg")
    wait_for(lambda: state_of(command) != "T", "the command to go on")
    terminal.press("C-c")
    terminal.wait("got SIGINT")
    terminal.press("C-\\")
    terminal.wait("got SIGQUIT")
    terminal.resize(100, 40)
    terminal.wait("got SIGWINCH")
    os.kill(ours, signal.SIGRTMAX)
    assert terminal.wait("exited with status 7").string.count("got SIG") == 3
    assert terminal.status() == 7


def test_it_reads_the_terminal_only_in_the_foreground(terminal):
    terminal.enter(typed("sh", "-c", 'read line; echo "heard $line"') + " & echo job $!")
    ours = int(terminal.wait(r"job (\d+)")[1])
    wait_for(lambda: state_of(ours) == "T", "us to stop with it")
    terminal.enter("fg")
    terminal.enter("hello")
    terminal.wait("heard hello")
    assert terminal.status() == 0


def test_a_shell_with_job_control_can_be_profiled_and_suspended(terminal):
    terminal.enter("PS1='inner> ' " + typed("bash", "--norc"))
    terminal.wait("^inner>")
    terminal.enter("clear; suspend")
    terminal.wait("Stopped")
    terminal.enter("clear; fg")
    terminal.wait("^inner>")
    terminal.enter("exit 4")
    terminal.wait("bash exited with status 4")
    assert terminal.status() == 4


def test_ctrl_c_gives_a_summary_and_ends_the_script_around_us(gauger, terminal):
    script = gauger.write("script", typed("sh", "-c", "echo running; exec sleep 600") + "\necho went on")
    terminal.enter(f"bash {script}")
    terminal.wait("running")
    terminal.press("C-c")
    terminal.wait("sh was ended by SIGINT")
    assert terminal.status() == 130
    assert "went on" not in terminal.screen()
