"""Records the names in the scene's answers, the exporter's flags, and what the chart's values do."""

import contextlib
import json
import re
import time

from asking import note_names, run
from pins import Names, lines_of, read
from scene import Scene
from support import CHART, Gauger, helm
from test_kept_chart import kept_objects, render, with_flipped
from writing import write_json

# Long enough for every device of the scene to have had its faults, and for all of that to be shipped.
SETTLING_SECONDS = 10


def names_in_a_scene(release, draft):
    with Gauger() as gauger, contextlib.ExitStack() as stack:
        scene = Scene(gauger, release, stack)
        time.sleep(SETTLING_SECONDS)
        found = {question: Names() for question in lines_of(release / "given/questions.txt")}
        for question, names in found.items():
            answer = scene.ask(question)
            assert answer.status not in (2, 400, 405, 500, 503), (question, answer)
            note_names(names, question, answer)
        write_json(draft / "openapi.json", without_prose(scene.ask("hub GET /api/v1/openapi.json").json()), 3)
    return found


def without_prose(node):
    if isinstance(node, list):
        return list(map(without_prose, node))
    if not isinstance(node, dict):
        return node
    prose = [key for key in ("description", "summary") if isinstance(node.get(key), str)]
    return {key: without_prose(one) for key, one in node.items() if key not in prose}


def written(question, names):
    """Another machine may not tell the profiler all that this one does, and may have no cause for a note."""
    groups = names.written()
    if not question.startswith(("gauger profile", "gauger-sampler")):
        return groups
    return {group: re.sub(r":number\b", ":number?", words) for group, words in groups.items() if group != ".notes"}


def record_names(release, draft):
    """What only one of two scenes has is chance, and no promise."""
    first, second = (names_in_a_scene(release, draft) for _ in range(2))
    for question, names in first.items():
        other = second[question].kinds
        assert names.kinds["answer", "status"] == other["answer", "status"], question
        names.kinds = {
            key: kinds if kinds == other[key] else set() for key, kinds in names.kinds.items() if key in other
        }
    write_json(draft / "names.json", {question: written(question, names) for question, names in first.items()})


def record_exporter(draft):
    with Gauger() as gauger:
        flags = re.findall(r"(?<![\w-])--?[a-z][a-z-]*", run(gauger, ["gauger", "dcgm-exporter", "--help"]).text)

        def is_refused(word):
            return run(gauger, ["gauger", "dcgm-exporter", word], GAUGER_CONFIG="missing.yaml").status == 2

        # A flag that takes a value lacks it, and a switch gets one that is neither true nor false.
        words = (word for flag in sorted(set(flags)) for word in (flag, f"{flag}=perhaps"))
        write_json(
            draft / "exporter-refusals.json", {word.partition("=")[0]: word for word in words if is_refused(word)}
        )


def leaves(value, path=""):
    if isinstance(value, dict):
        for name, member in value.items():
            yield from leaves(member, f"{path}.{name}".lstrip("."))
    elif isinstance(value, list):
        for member in value:
            yield from leaves(member, f"{path}[]")
    else:
        yield path, value


def record_chart(release, draft):
    recorded = {}
    with Gauger() as gauger:
        for file in sorted(release.glob("given/values-*.json")):
            values = read(file)
            objects = render(gauger, values)
            texts = {str(value) for _, value in leaves(values) if not isinstance(value, bool)}
            assert all(text in objects for text in texts), [text for text in texts if text not in objects]

            def is_allowed(changed):
                own = gauger.write("changed.json", json.dumps(changed))
                return helm(gauger, "template", "gauger", CHART, "--values", own).returncode == 0

            # A Secret that the chart makes is new each time, which would hide whether a switch did anything.
            switches = [path for path, value in leaves(values) if value is True and "[]" not in path]
            switches = [path for path in switches if is_allowed(with_flipped(values, path))]
            recorded[file.name] = {
                "texts": sorted(texts),
                "switches": switches if render(gauger, values) == objects else [],
                "kept": kept_objects(objects),
            }
    write_json(draft / "chart.json", recorded)
