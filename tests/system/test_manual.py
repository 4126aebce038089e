"""The manual's examples work, and its links lead somewhere. `pytest -v` tells which examples are only parsed."""

import ast
import contextlib
import re
import textwrap

import pytest
from chart import CHART, helm
from example_rig import Rig, describe
from harness import Gauger
from manual import PAGES, README, anchors_of, blocks_of, fenced, helps, links_of, without_fences

BLOCKS = [block for page in PAGES for block in blocks_of(page)]

# A YAML block is gauger's settings, unless its first key is one of these.
KINDS_OF_YAML = {
    "scenario": {"devices"},
    "values": {"image"},
    "another program's": {"apiVersion", "metadata", "rules", "vnpus", "nodes", "route", "rule_files"},
}


def yaml_of(kind):
    def kind_of(text):
        first = re.search(r"^\w+", text, re.MULTILINE)[0]
        return next((kind for kind, keys in KINDS_OF_YAML.items() if first in keys), "settings")

    blocks = [pytest.param(text, id=place) for place, text in fenced("yaml").items() if kind_of(text) == kind]
    assert blocks
    return blocks


def load_settings(gauger, text):
    table = "user,start,end,gpus\nvision,2026-01-05,2026-01-06,1\n"
    gauger.import_("csv", "-", "--dry-run", "--config", gauger.write("example.yaml", text), input=table)


@pytest.fixture(scope="module")
def rig():
    with contextlib.ExitStack() as stack:
        yield Rig(stack)


@pytest.fixture(scope="module")
def texts():
    with Gauger() as gauger:
        return helps(gauger)


@pytest.mark.parametrize("block", BLOCKS, ids=describe)
def test_commands(rig, block):
    rig.follow(block.lines)


@pytest.mark.parametrize(
    "line",
    [
        "gauger report --lsat 7d",
        "gauger job 99",
        "sudo gauger agent --interval soon",
        "gauger dcgm-exporter --newer-flag",
        "gauger-sampler --pid $$ --library spool=./absent.so",
        "kubectl exec deployment/gauger-hub -- gauger gangs --names ml",
    ],
)
def test_a_wrong_example_would_fail(rig, line):
    with pytest.raises(AssertionError):
        rig.follow([line])


def test_commands_in_sentences_have_the_flags_that_they_are_given(texts):
    mentions = [
        found for page in PAGES for found in re.findall(r"`(?:sudo )?gauger\s([a-z][^`]*)`", without_fences(page))
    ]
    assert len(mentions) > 50
    for mention in mentions:
        words = tuple(mention.split())
        text = texts.get(words[:2]) or texts.get(words[:1])
        assert text, f"gauger {mention}"
        assert set(re.findall(r"--[\w-]+", mention)) <= set(re.findall(r"--[\w-]+", text)), f"gauger {mention}"


def test_every_command_is_listed(texts):
    listed = re.findall(r"`([a-z -]+)", (README.parent / "docs/commands.md").read_text().split("\n## ")[0])
    commands = {" ".join(words) for words, text in texts.items() if "\nCommands:\n" not in text}
    assert commands - {name.strip(" -") for name in listed} == set()


@pytest.mark.parametrize("text", yaml_of("settings"))
def test_settings_load(gauger, text):
    load_settings(gauger, text)


@pytest.mark.parametrize("text", yaml_of("scenario"))
def test_scenarios_play(gauger, text):
    assert gauger.json("ps", "--simulate", gauger.write("example.yaml", text))["devices"]


@pytest.mark.parametrize("text", yaml_of("values"))
def test_the_chart_takes_its_values_and_gauger_the_settings_in_them(gauger, text):
    load_settings(gauger, textwrap.dedent(re.search(r"^settings:\n((?:  .*\n)+)", text, re.MULTILINE)[1]))
    assert "kind: DaemonSet" in helm("template", "gauger", CHART, "--values", gauger.write("values.yaml", text)).stdout


def test_python_is_well_formed():
    blocks = fenced("python")
    assert blocks
    for place, text in blocks.items():
        ast.parse(text, place)


def test_links_lead_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for link in links_of(page):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {(README.parent / link.partition("#")[0]).resolve() for link in links_of(README)}
    assert [page.name for page in PAGES if page not in (README, *linked)] == []
