"""The cells that have run, in bounded memory, and ranges of them."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..errors import GaugerError

MAX_CELLS = 20_000
MAX_CELL_CHARACTERS = 1 << 20
MAX_HISTORY_CHARACTERS = 16 << 20

MAGICS = (
    "perfmonitor_fast_setup",
    "perfmonitor_start",
    "perfmonitor_stop",
    "perfmonitor_resources",
    "perfmonitor_perfreport",
    "perfmonitor_enable_perfreports",
    "perfmonitor_disable_perfreports",
    "perfmonitor_plot",
    "show_cell_history",
    "cell_history",
    "perfmonitor_export_perfdata",
    "perfmonitor_export_cell_history",
    "perfmonitor_load_perfdata",
    "perfmonitor_load_cell_history",
    "export_session",
    "import_session",
    "start_write_script",
    "end_write_script",
    "perfmonitor_help",
)


def _statements(source: str) -> list[str]:
    lines = (line.strip() for line in source.split("\n"))
    return [line for line in lines if line and not line.startswith("#")]


def _magic_name(line: str) -> str | None:
    found = re.match(r"%(\w+)(\s|$)", line)
    return found[1] if found else None


def line_magics(source: str) -> list[str]:
    """Each with its arguments, and without its `%`."""
    return [line[1:] for line in _statements(source) if _magic_name(line)]


def is_only_line_magics(source: str) -> bool:
    return all(_magic_name(line) for line in _statements(source))


def is_only_ours(source: str) -> bool:
    """Unlike `%time work()`, such a cell does none of the user's work."""
    return all(_magic_name(line) in MAGICS for line in _statements(source))


@dataclass(frozen=True)
class Cell:
    index: int
    source: str
    # On the profile's clock.
    start: float
    end: float
    # Since the epoch.
    wall_start: float
    wall_end: float


def shortened(source: str, characters: int = MAX_CELL_CHARACTERS) -> str:
    if len(source) <= characters:
        return source
    ending = f"\n# cut: it had {len(source):,} characters"
    return source[: characters - len(ending)] + ending


def storable(source: str) -> str:
    """Bounded, and with NULs and lone surrogates spelled out, as CSV and UTF-8 cannot hold them."""
    return shortened(source.replace("\0", r"\x00").encode(errors="backslashreplace").decode())


class History:
    """The oldest cells are forgotten first, and the others keep their numbers."""

    def __init__(self, cells: Iterable[Cell] = ()) -> None:
        self._cells: deque[Cell] = deque()
        self._characters = 0
        self.next_index = 0
        for cell in cells:
            self.add(cell)

    def __iter__(self) -> Iterator[Cell]:
        # A copy, as a live plot reads from a thread of its own.
        return iter(list(self._cells))

    def __len__(self) -> int:
        return len(self._cells)

    def add(self, cell: Cell) -> None:
        self._cells.append(cell)
        self._characters += len(cell.source)
        self.next_index = cell.index + 1
        while len(self._cells) > MAX_CELLS or self._characters > MAX_HISTORY_CHARACTERS:
            self._characters -= len(self._cells.popleft().source)

    def select(self, cell_range: str) -> list[Cell]:
        """`5`, `2:8`, `:5`, `3:` or `-3:-1`. Both ends are included."""
        found = re.fullmatch(r"(-?[0-9]{1,12})?(:(-?[0-9]{1,12})?)?", cell_range.strip())
        if not found or not found[0]:
            raise GaugerError(f"'{cell_range}' is not a range of cells: write 5, 2:8, :5, 3: or -3:-1")
        if not self._cells:
            raise GaugerError(f"there is no cell {cell_range}: none has ended yet")
        oldest, newest = self._cells[0].index, self._cells[-1].index
        first = self._index(found[1], oldest)
        last = self._index(found[3], newest) if found[2] else first
        if not (oldest <= first <= newest and oldest <= last <= newest):
            raise GaugerError(f"the range {cell_range} is outside the history, which has cells {oldest} to {newest}")
        if first > last:
            raise GaugerError(f"the range {cell_range} ends before it starts")
        cells = [cell for cell in self if first <= cell.index <= last]
        if not cells:
            raise GaugerError(f"the history has no cell {cell_range}")
        return cells

    def _index(self, text: str | None, default: int) -> int:
        if text is None:
            return default
        return int(text) + (self.next_index if text.startswith("-") else 0)
