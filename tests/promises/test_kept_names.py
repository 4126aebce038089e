"""Routes and their parameters, JSON fields, CSV columns and metrics: each release's questions are asked again."""

import contextlib
import re
import time

import jsonschema
import pytest
from asking import PATIENCE, note_names
from pins import RELEASES, Names, read
from scene import Scene
from support import Gauger

QUESTIONS = [
    pytest.param(release, question, recorded, id=f"{release.name} {question}")
    for release in RELEASES
    for question, recorded in read(release / "recorded/names.json").items()
]


@pytest.fixture(scope="module")
def scenes():
    """Gives a release's scene, and the time by which that will have shown all that it has."""
    made = {}

    def scene_of(release):
        if release not in made:
            made.clear()
            stack.close()
            try:
                scene = Scene(stack.enter_context(Gauger()), release, stack)
                made[release] = (scene, time.monotonic() + PATIENCE)
            except (Exception, pytest.skip.Exception) as hindrance:
                # So that a scene which cannot be set up is not tried for each question.
                made[release] = hindrance
        if isinstance(made[release], BaseException):
            raise made[release].with_traceback(None)
        return made[release]

    with contextlib.ExitStack() as stack:
        yield scene_of


def open_ended(node):
    """The schema, in which a field that has one of some words may have a later one."""
    if isinstance(node, list):
        return list(map(open_ended, node))
    if not isinstance(node, dict):
        return node
    return {key: open_ended(one) for key, one in node.items() if not (key == "enum" and isinstance(one, list))}


def breaches(release, question, answer):
    """Where a route's JSON is not as the release described it, which also tells integers and what is never null."""
    asked = re.match(r"\w+ GET (/api[^? ]+)", question)
    if not asked or (answer.status, answer.kind) != (200, "application/json"):
        return []
    document = open_ended(read(release / "recorded/openapi.json"))
    (path,) = (one for one in document["paths"] if re.fullmatch(re.sub(r"{\w+}", "[^/]+", one), asked[1]))
    schema = document["paths"][path]["get"]["responses"]["200"]["content"][answer.kind]["schema"]
    validator = jsonschema.Draft202012Validator(schema | {"components": document["components"]})
    return [f"{list(error.absolute_path)}: {error.message[:200]}" for error in validator.iter_errors(answer.json())]


@pytest.mark.parametrize(("release", "question", "recorded"), QUESTIONS)
def test_the_answer_has_all_its_names(scenes, release, question, recorded):
    scene, deadline = scenes(release)
    names = Names()
    # A reading may not have been taken or shipped yet.
    while True:
        answer = scene.ask(question)
        if f"status:{answer.status}" in recorded["answer"].split():
            note_names(names, question, answer)
        if not names.lacking(recorded) or time.monotonic() > deadline:
            break
        time.sleep(0.2)
    assert names.lacking(recorded) == [], (answer.status, answer.complaint or answer.text[:500])
    assert breaches(release, question, answer) == []
