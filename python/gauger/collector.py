"""The interface of a collector of your own. docs/collector-in-python.md explains it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Column:
    """A gauge is a level, such as the length of a queue. A counter is a total, and is shown as a rate."""

    #: ASCII letters, digits and underscores, and no digit first.
    name: str
    unit: str = ""
    kind: Literal["gauge", "counter"] = "gauge"


class Collector(ABC):
    """It runs in a process of its own. Its `options` in the settings are the constructor's keywords, as strings."""

    #: Looked at once, after the constructor.
    columns: Sequence[Column] = ()
    #: The watched process, and the seconds between readings. Both are set before the constructor runs.
    pid: int
    interval: float

    @abstractmethod
    def read(self) -> Mapping[str, float | None]:
        """By the columns' names. One that is left out, or None, is unknown."""

    def close(self) -> None:  # noqa: B027
        """Called at the end, and waited for only a moment."""
