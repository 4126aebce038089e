"""The package finds and reads the settings file as the command does."""

import re
import subprocess

import gauger
import pytest
from harness import PROGRAM

LAUGHS = "profile:\n  a: &a0 [x, x]\n" + "".join(f"  a{n}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))


def chosen(**arguments):
    with gauger.Profiler(**arguments) as profiler:
        return profiler.nodes[0].interval_seconds, profiler.levels, profiler.thresholds["cpu_ratio"]


def test_the_first_file_of_the_usual_order_is_read(home, monkeypatch):
    for seconds, name in enumerate([".config/gauger/gauger.yaml", "xdg/gauger/gauger.yaml", "named", "given"], 2):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(f"profile: {{interval: {seconds}s}}")
    monkeypatch.setenv("GAUGER_CONFIG", "")
    monkeypatch.setenv("XDG_CONFIG_HOME", "")
    assert chosen()[0] == 2
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "xdg"))
    assert chosen()[0] == 3
    monkeypatch.setenv("GAUGER_CONFIG", "named")
    assert chosen()[0] == 4
    assert chosen(config="~/given")[0] == 5
    assert chosen(config="given", interval=6)[0] == 6


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_aliases_and_the_agents_keys_may_be_there(home, encoding, newline):
    text = "---\ninterval: &pace 250ms\nprofile:\n  interval: *pace\n  levels: system\n  thresholds: {cpu_ratio: 0.5}\n"
    (home / "gauger.yaml").write_bytes(text.replace("\n", newline).encode(encoding))
    assert chosen() == (0.25, ("system",), 0.5)


def test_no_key_of_the_commands_is_taken_for_a_mistake(home):
    (home / "gauger.yaml").write_text("unheard_of: 1")
    complaint = subprocess.run([PROGRAM, "ps"], capture_output=True, text=True).stderr
    keys = complaint.partition("the keys here are ")[2].strip().split(", ")
    assert {"proc_root", "prices", "profile"} < set(keys)
    (home / "gauger.yaml").write_text("".join(f"{key}:\n" for key in keys))
    assert chosen()[0] == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nprofile:\n  intervall: 1s", ":3: .*intervall"),
        ("profile:\n  interval:\n\n\n  levels: [user]", ":2: interval"),
        ("profile:\n  interval: 1s\n  interval: 2s", ":3: .*twice"),
        ("profile:\nprofile: {interval: 2s}", ":2: profile: it is given twice"),
        ("\ncollectors: {network: off}", ":2: collectors: it belongs in the `profile` section"),
        ("profile:\ninterval: 2s", ":2: interval: .*indent it"),
        ("profiel: {interval: 2s}", ":1: unknown key 'profiel'"),
        ("Profiler:\n  interval: 2s", ":1: unknown key 'Profiler'"),
        ("profile.interval: 2s", ":1: unknown key 'profile.interval'"),
        ("jumper: {interval: 2s}", ":1: unknown key 'jumper'"),
        ("- profile", ":1: write `key: value`"),
        ("profile:\n  [a]: b", ":2: a key is a single word"),
        ("profile: {}\n---\nprofile: {}", ":3: a second document"),
        ("profile:\n\tinterval: 1s", ":2: this is not YAML"),
        ("profile: *absent", ":1: this is not YAML"),
        ("profile: {interval: 1\0s}", ": this is not YAML"),
        ('profile: {interval: "1\\0s"}', ":1: .*NUL"),
        ('profile: {interval: "\\UFFFFFFFF"}', ": this is not YAML"),
        ("profile: &self {plots: *self}", ":1: .*16 deep"),
        pytest.param(LAUGHS, ":1: .*10000 values", id="aliases"),
        pytest.param("profile: " + "[" * 100_000, ":1: .*deep", id="brackets"),
        pytest.param("#" * (2**20 + 1), ": it is longer than 1 MiB", id="long"),
    ],
)
def test_a_bad_file_gets_one_line_with_the_place(home, text, message):
    (home / "gauger.yaml").write_text(text)
    with pytest.raises(gauger.GaugerError, match=re.escape(str(home / "gauger.yaml")) + message) as raised:
        gauger.Profiler()
    assert str(raised.value).isprintable()


@pytest.mark.parametrize(("config", "cause"), [("absent", "No such file"), (".", "directory"), ("", "is empty")])
def test_a_file_that_was_named_must_be_there(config, cause):
    with pytest.raises(gauger.GaugerError, match=cause):
        gauger.Profiler(config=config)
