"""Each release's flags still parse, its variables are still read, and its settings file is still taken."""

import shlex

import pytest
from asking import ask, run
from pins import RELEASES, lines_of, read
from scene import listener, move_in
from support import reserve_port

FAILURE, WRONG_USAGE = 1, 2

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


@pytest.fixture
def places(gauger, release):
    """Two ports of ours: nothing listens at `{closed}`, and a plain web server at `{open}`."""
    move_in(gauger, release)
    with reserve_port() as holder, listener(lambda *_: "") as port:
        yield {"closed": holder.getsockname()[1], "open": port}


def command_lines(release):
    """Yields a command and its flags."""
    for line in lines_of(release / "given/flags.txt"):
        commands, _, flags = line.partition(": ")
        yield from ((command, flags) for command in commands.split(", "))


@each_release
def test_every_flag_parses(gauger, release, places):
    """A command that has understood its flags fails for the missing settings file, and so does nothing."""
    gauger.environment["GAUGER_CONFIG"] = "missing.yaml"
    answers = {line: ask(gauger, " ".join(("gauger", *line)), places) for line in command_lines(release)}
    assert {line: answer.complaint for line, answer in answers.items() if answer.status != FAILURE} == {}


@each_release
def test_a_flag_that_is_gone_would_be_noticed(gauger, release, places):
    gauger.environment["GAUGER_CONFIG"] = "missing.yaml"
    commands = dict(command_lines(release)).keys() - {"dcgm-exporter"}
    statuses = {command: ask(gauger, f"gauger {command} --never-a-flag", places).status for command in commands}
    assert statuses == dict.fromkeys(commands, WRONG_USAGE)


@each_release
def test_the_exporter_knows_its_flags(gauger, release, places):
    """It passes over a flag that it does not know, so the proof is that it refuses a bad value."""
    gauger.environment["GAUGER_CONFIG"] = "missing.yaml"
    words = read(release / "recorded/exporter-refusals.json").values()
    statuses = {word: run(gauger, ["gauger", "dcgm-exporter", word]).status for word in words}
    assert statuses == dict.fromkeys(words, WRONG_USAGE)


def ending_of(answer):
    return answer.status, answer.complaint.splitlines()[-1:]


@each_release
def test_every_variable_is_read(gauger, release, places):
    gauger.write("kubeconfig", (gauger.home / "kubeconfig.template").read_text().format_map(places))
    assert ask(gauger, "gauger import csv jobs.csv --ledger books.db", places).status == 0
    passed_over = []
    for line in lines_of(release / "given/variables.txt"):
        words = shlex.split(line.format(long="x" * 5000, **places))
        first = words.index("gauger")
        variables = dict(word.split("=", 1) for word in words[:first])
        answer = run(gauger, words[first:], **variables)
        name, value = words[0].split("=", 1)
        if not any(sign in answer.text + answer.complaint for sign in (name, value)):
            del variables[name]
            if ending_of(answer) == ending_of(run(gauger, words[first:], **variables)):
                passed_over.append((name, answer.complaint))
    assert passed_over == []


@each_release
def test_every_setting_is_taken_from_the_file_and_from_its_variable(gauger, release, places):
    """An unknown key is an error. Neither command uses an address of the file."""
    for command in ("gauger import csv jobs.csv --dry-run", "gauger profile true"):
        answer = run(gauger, command.split(), GAUGER_CONFIG="every-key.yaml")
        assert answer.status == 0, answer.complaint
    variables = dict(line.split("=", 1) for line in lines_of(release / "given/every-variable.env"))
    answer = run(gauger, ["gauger", "import", "csv", "jobs.csv", "--dry-run"], **variables)
    assert answer.status == 0, answer.complaint
