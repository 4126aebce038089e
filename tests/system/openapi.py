"""Reads web/openapi.json, and holds answers to it more strictly than a client should."""

import json
from datetime import datetime

import jsonschema
from harness import ROOT

DOCUMENT = json.loads((ROOT / "web/openapi.json").read_text())
OPERATIONS = {path: one for path, methods in DOCUMENT["paths"].items() for one in methods.values()}
METHODS = {path: method.upper() for path, methods in DOCUMENT["paths"].items() for method in methods}

FORMATS = jsonschema.FormatChecker(())


@FORMATS.checks("date-time", ValueError)
def is_time(value):
    return not isinstance(value, str) or datetime.fromisoformat(value).tzinfo is not None


def resolved(node):
    if "$ref" not in node:
        return node
    _, _, kind, name = node["$ref"].split("/")
    return DOCUMENT["components"][kind][name]


def parameters_of(path):
    return [resolved(one) for one in OPERATIONS[path].get("parameters", [])]


def objects_in(node):
    if isinstance(node, dict):
        yield node
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from objects_in(child)


def closed(schema):
    """The schema without references, in which no object may have a member that is not described."""
    schema = dict(resolved(schema))
    if "items" in schema:
        schema["items"] = closed(schema["items"])
    if isinstance(schema.get("additionalProperties"), dict):
        schema["additionalProperties"] = closed(schema["additionalProperties"])
    if "anyOf" in schema:
        schema["anyOf"] = [closed(one) for one in schema["anyOf"]]
    if "properties" in schema:
        # `home` leads back to the document, to tell which of its members have been seen.
        own = schema["properties"]
        schema["properties"] = {name: closed(one) | {"home": (id(own), name)} for name, one in own.items()}
        for base in map(closed, schema.pop("allOf", [])):
            schema["properties"] |= base["properties"]
            schema["required"] = schema.get("required", []) + base["required"]
        schema["additionalProperties"] = False
    return schema


def validator_of(schema):
    return jsonschema.Draft202012Validator(schema, format_checker=FORMATS)


class Judge:
    """Validates, and remembers which of the described members it has met."""

    def __init__(self):
        self._seen = set()

    def check(self, value, schema):
        schema = closed(schema)
        validator_of(schema).validate(value)
        self._note(value, schema)

    def _note(self, value, schema):
        self._seen.add(schema.get("home"))
        for choice in schema.get("anyOf", []):
            if validator_of(choice).is_valid(value):
                self._note(value, choice)
        if isinstance(value, list) and "items" in schema:
            for item in value:
                self._note(item, schema["items"])
        if isinstance(value, dict) and "properties" in schema:
            for name, member in value.items():
                self._note(member, schema["properties"][name])

    def never_met(self):
        homes = [node["properties"] for node in objects_in(DOCUMENT) if "properties" in node]
        return [name for home in homes for name in home if (id(home), name) not in self._seen]
