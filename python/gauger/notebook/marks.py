"""A session's cells as plots take them."""

from __future__ import annotations

import math
from bisect import bisect_left

from .. import plots
from .cells import is_only_ours, line_magics
from .recorder import Recorder
from .session import Session


def marks_of(session: Session, recorder: Recorder, *, with_own_times: bool) -> list[plots.Cell]:
    """The cell that runs now is the last. A live view's thread calls this, without the cost of own times."""
    current = None if session.is_imported else recorder.current
    cells = list(session.history)
    if current is not None and (not cells or cells[-1].index < current.index):
        cells.append(current)
    if not with_own_times:
        return [plots.Cell(cell.index, cell.start, None if cell is current else cell.end) for cell in cells]

    own_times = list(session.own_times)
    if current is not None and recorder.own_since is not None:
        own_times.append((recorder.own_since, math.inf))
    marks = []
    for cell in cells:
        end = math.inf if cell is current else cell.end
        if is_only_ours(cell.source) and line_magics(cell.source):
            own = [(cell.start, end)]
        else:
            own = own_times[bisect_left(own_times, (cell.start,)) : bisect_left(own_times, (end,))]
        marks.append(plots.Cell(cell.index, cell.start, None if cell is current else end, own_times=own))
    return marks
