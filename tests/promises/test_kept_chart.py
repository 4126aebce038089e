"""The Helm chart still takes each release's values, and they still do something."""

import copy
import json
import re

import pytest
from pins import RELEASES, read
from support import CHART, helm

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def render(gauger, values):
    done = helm(gauger, "template", "gauger", CHART, "--values", gauger.write("values.json", json.dumps(values)))
    assert done.returncode == 0, done.stderr
    return done.stdout


def with_flipped(values, path):
    values = inner = copy.deepcopy(values)
    *parents, name = path.split(".")
    for parent in parents:
        inner = inner[parent]
    inner[name] = not inner[name]
    return values


def kept_objects(objects):
    """Under another name, an upgrade would lose the hub's books, its tokens or its address."""
    found = []
    for one in objects.split("\n---"):
        kind = re.search(r"^kind: (PersistentVolumeClaim|Secret|Service)$", one, re.MULTILINE)
        found += [f"{kind[1]} {re.search(r'name: [^a-z]?([a-z0-9-]+)', one)[1]}"] if kind else []
    return found


def test_each_text_and_number_reaches_the_objects(gauger, release):
    for name, recorded in read(release / "recorded/chart.json").items():
        objects = render(gauger, read(release / "given" / name))
        assert [text for text in recorded["texts"] if text not in objects] == [], name
        assert set(recorded["kept"]) <= set(kept_objects(objects)), name


def test_each_switch_changes_the_objects(gauger, release):
    for name, recorded in read(release / "recorded/chart.json").items():
        values = read(release / "given" / name)
        objects = render(gauger, values)
        if recorded["switches"]:
            assert render(gauger, values) == objects
        assert [path for path in recorded["switches"] if render(gauger, with_flipped(values, path)) == objects] == []
