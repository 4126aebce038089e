"""The Python package as a release records it: its names with their signatures, and what it makes of stored files."""

import dataclasses
import importlib
import inspect
import json

import gauger
from gauger.notebook import build_perfmonitor_service

Parameter = inspect.Parameter
BY_PLACE = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
REST = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def find(name):
    """Of `MODULE:NAME.MEMBER`. None if it is gone, and True for a member that only instances have."""
    module, _, path = name.partition(":")
    found = importlib.import_module(module)
    for part in path.split("."):
        if not hasattr(found, part):
            return any(part in getattr(one, "__annotations__", ()) for one in getattr(found, "__mro__", ())) or None
        found = getattr(found, part)
    return True if found is None else found


def parameters_of(function):
    """Such as `name`, `level='process'`, `*monitor='default'` for one that is given by name alone, and `**`."""
    words = []
    for one in inspect.signature(function).parameters.values():
        if one.kind in REST:
            words.append("*" if one.kind == Parameter.VAR_POSITIONAL else "**")
        else:
            default = "" if one.default is Parameter.empty else f"={one.default!r}"
            words.append(f"{'' if one.kind in BY_PLACE else '*'}{one.name}{default}")
    return words


def broken_calls(old, new):
    """How a call that suited the old parameters may fail, or mean something else, with the new ones."""
    for place, word in enumerate(old):
        name, has_default, _ = word.partition("=")
        places = new if name.startswith("*") else new[place : place + 1]
        now = [one if has_default else one.partition("=")[0] for one in places]
        if word not in now and word.lstrip("*") not in now:
            yield f"{word} is gone, has moved or has another default"
    known = {word.partition("=")[0].lstrip("*") for word in old}
    yield from (
        f"{word} is new and required" for word in new if "=" not in word and word.lstrip("*") not in {"", *known}
    )


def plain(frame):
    return json.loads(frame.to_json(orient="index", double_precision=6))


def said_of_profile(path):
    """Verdicts and notes are advice, which may improve."""
    profile = gauger.load(path)
    said = {"nodes": [dataclasses.asdict(node) for node in profile.nodes], "extent": profile.extent}
    for level in profile.levels:
        summary = dataclasses.asdict(profile.summary(level))
        said[f"{level} summary"] = {name: one for name, one in summary.items() if name not in ("verdicts", "notes")}
        said[f"{level} frame"] = plain(profile.frame(level))
    return json.loads(json.dumps(said | {"counters": plain(profile.counters())}))


def said_of_session(path):
    service = build_perfmonitor_service()
    service.import_session(path)
    return {name: plain(one) for name, one in (service.export_perfdata() | service.export_cell_history()).items()}


def said_of_table(path):
    service = build_perfmonitor_service()
    load = service.load_cell_history if path.stem == "cells" else service.load_perfdata
    return {name: plain(one) for name, one in load(path).items()}


def said_of(path):
    return {"": said_of_profile, ".zip": said_of_session}.get(path.suffix, said_of_table)(path)
