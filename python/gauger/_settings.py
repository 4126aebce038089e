"""Finds the settings file, and hands its `profile` section to the core, which has the rules."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator
from pathlib import Path

import yaml

from . import _native
from ._native import LIST, MAP, NOTHING, TEXT, Node
from .errors import GaugerError

_LONGEST_FILE = 1 << 20
# Aliases can make a short file stand for a vast tree, or an endless one. As in src/profile/node.h.
_MOST_NODES = 10_000
_DEEPEST = 16
_PROFILE_KEYS = frozenset({"interval", "levels", "collectors", "thresholds", "plots"})


class _Refusal(Exception):
    def __init__(self, node: yaml.Node, cause: str) -> None:
        super().__init__(f"{node.start_mark.line + 1}: {cause}")


class _Loader(yaml.SafeLoader):
    """Stops at deep nesting, over which PyYAML takes quadratic time before it runs out of stack."""

    def fetch_more_tokens(self) -> None:
        if self.flow_level + len(self.indents) > 2 * _DEEPEST:
            raise yaml.MarkedYAMLError(problem="it is nested too deep", problem_mark=self.get_mark())
        super().fetch_more_tokens()


def find_file(config: str | os.PathLike[str] | None) -> Path | None:
    """In the order of the `gauger` command."""
    if config is not None:
        if not os.fspath(config):
            raise GaugerError("config is empty; give a file, or None for the usual one")
        return Path(os.path.expanduser(config))
    if named := os.environ.get("GAUGER_CONFIG"):
        return Path(named)
    home = os.environ.get("HOME")
    own = os.environ.get("XDG_CONFIG_HOME") or (home and os.path.join(home, ".config"))
    places = (Path(folder, "gauger", "gauger.yaml") for folder in (own, "/etc") if folder)
    return next(filter(os.path.exists, places), None)


def read_settings(config: str | os.PathLike[str] | None) -> _native.Settings:
    file = find_file(config)
    name = _native.text(file or "")
    nodes = [] if file is None else _read_section(file)
    nodes = nodes or [Node(NOTHING, 0, 0, b"profile", b"")]
    return _native.Settings((Node * len(nodes))(*nodes), name)


def _read_section(file: Path) -> list[Node]:
    try:
        with file.open("rb") as stream:
            content = stream.read(_LONGEST_FILE + 1)
    except OSError as error:
        raise GaugerError(f"cannot read {file}: {error.strerror}") from None
    if len(content) > _LONGEST_FILE:
        raise GaugerError(f"cannot read {file}: it is longer than 1 MiB")
    try:
        documents = [node for node in yaml.compose_all(content, _Loader) if not _is_null(node)]
        if len(documents) > 1:
            raise _Refusal(documents[1], "a second document begins here; take out the `---`")
        return _section_of(documents[0]) if documents else []
    except _Refusal as refusal:
        raise GaugerError(f"{file}:{refusal}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise GaugerError(f"{file}:{line}: this is not YAML ({error.problem})") from None
    except yaml.reader.ReaderError as error:
        raise GaugerError(f"{file}: this is not YAML ({error.reason}); save it as UTF-8 text") from None
    except (ValueError, OverflowError) as error:
        raise GaugerError(f"{file}: this is not YAML ({error})") from None


def _is_null(node: yaml.Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"


def _key_text(key: yaml.Node) -> str:
    if not isinstance(key, yaml.ScalarNode):
        raise _Refusal(key, "a key is a single word, and not a list or a map")
    return str(key.value)


def _section_of(document: yaml.Node) -> list[Node]:
    """The other keys are for the `gauger` command, which may be newer than this package, so any may be right."""
    if not isinstance(document, yaml.MappingNode):
        raise _Refusal(document, "write `key: value` here, such as `profile: {interval: 1s}`")
    nodes: list[Node] = []
    follows_empty = False
    for key, value in document.value:
        name = _key_text(key)
        if name == "profile":
            if nodes:
                raise _Refusal(key, "profile: it is given twice")
            for node in _flatten(name, key, value, depth=0):
                nodes.append(node)
                if len(nodes) > _MOST_NODES:
                    raise _Refusal(key, f"profile: it has more than {_MOST_NODES} values")
        # The agent has an `interval` too, but one that follows an empty `profile:` has lost its indentation.
        elif name in _PROFILE_KEYS and (name != "interval" or (follows_empty and not _is_null(value))):
            raise _Refusal(key, f"{name}: it belongs in the `profile` section; indent it under `profile:`")
        elif _is_meant_as_profile(name, value):
            raise _Refusal(key, f"unknown key {name[:60]!r}; the profiler's section is `profile`")
        follows_empty = name == "profile" and _is_null(value)
    return nodes


def _is_meant_as_profile(name: str, value: yaml.Node) -> bool:
    if name.lower().startswith("profil") or difflib.get_close_matches(name.lower()[:60], ["profile"], cutoff=0.8):
        return True
    inner = value.value if isinstance(value, yaml.MappingNode) else ()
    return any(isinstance(key, yaml.ScalarNode) and key.value in _PROFILE_KEYS for key, _ in inner)


def _flatten(name: str, place: yaml.Node, node: yaml.Node, depth: int) -> Iterator[Node]:
    """`place` is its key, where it has one: a value that is left out has no line, and an alias has another's."""
    if depth > _DEEPEST:
        raise _Refusal(place, f"this is nested more than {_DEEPEST} deep")
    if isinstance(node, yaml.MappingNode):
        kind, children = MAP, [(_key_text(key), key, value) for key, value in node.value]
    elif isinstance(node, yaml.SequenceNode):
        kind, children = LIST, [("", item, item) for item in node.value]
    else:
        kind, children = NOTHING if _is_null(node) else TEXT, []
    try:
        key, text = _native.text(name), _native.text(node.value if kind == TEXT else "")
    except GaugerError as error:
        raise _Refusal(place, str(error)) from None
    yield Node(kind, place.start_mark.line + 1, len(children), key, text)
    for child in children:
        yield from _flatten(*child, depth + 1)
