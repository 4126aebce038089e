"""Every command's help ends with examples, and they work."""

import contextlib
import re
import subprocess

import pytest
from example_rig import Rig, need_of
from harness import PROGRAM, Gauger
from manual import helps, lines_of, words_of

# Each of their examples needs Kubernetes or Prometheus.
ONLY_PARSED = {"gauger gangs", "gauger scheduler", "gauger device-plugin", "gauger import prometheus"}


@pytest.fixture(scope="module")
def examples():
    """Each command's, by its name."""
    with Gauger() as gauger:
        texts = {" ".join(("gauger", *words)): text for words, text in helps(gauger).items()}
    texts["gauger-sampler"] = subprocess.check_output([PROGRAM.with_name("gauger-sampler"), "--help"], text=True)
    assert {"gauger ps", "gauger ledger close", "gauger dcgm-exporter"} < set(texts)
    footers = {name: re.search(r"\n\nExamples:\n((?:  .*\n)+)\n?\Z", text) for name, text in texts.items()}
    assert [name for name, footer in footers.items() if not footer] == []
    return {name: lines_of(footer[1]) for name, footer in footers.items()}


def test_each_command_has_examples_of_itself(examples):
    for name, lines in examples.items():
        assert [line for line in lines if not " ".join(words_of(line) or ()).startswith(name)] == []


def test_the_examples_work(examples):
    assert {name for name, lines in examples.items() if all(need_of(words_of(one)) for one in lines)} == ONLY_PARSED
    with contextlib.ExitStack() as stack:
        rig = Rig(stack)
        for lines in examples.values():
            rig.follow(lines)
