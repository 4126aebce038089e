"""The files of --save-jpeg and --pickle."""

from __future__ import annotations

import os
import pickle
from typing import Any

from .._extras import require
from ..errors import GaugerError
from ..profile import Profile
from .as_plotly import figure_dict
from .chart import Chart
from .look import printable
from .request import Request


def _write(file: str | os.PathLike[str], endings: tuple[str, ...], content: bytes) -> None:
    name = os.path.expanduser(file)
    name += "" if name.lower().endswith(endings) else endings[0]
    try:
        with open(name, "wb") as stream:
            stream.write(content)
    except (OSError, ValueError) as error:
        raise GaugerError(f"cannot write {name!r}: {getattr(error, 'strerror', None) or error}") from None
    print(f"Saved the plot as {printable(name)}")


def _pickled(profile: Profile, chart: Chart, request: Request) -> dict[str, Any]:
    """JUmPER's keys. Nothing in it needs gauger to load."""
    timeline, keys = chart.timeline, [panel.key for panel in chart.panels]
    frame = profile.frame(chart.level, timeline.start, timeline.end)
    times = frame["time"].to_numpy(dtype=float)
    indexes = [cell.index for cell in chart.cells]
    subsets = {plot.key: plot.subset for plot in profile.plots(chart.level).plots}
    data = {
        "metrics": keys,
        "metric_subsets": tuple(dict.fromkeys(subsets[key] for key in keys)),
        "processed_data": frame.assign(time=timeline.place(times) * timeline.unit_seconds)[timeline.shows(times)],
        "cell_range": (min(indexes), max(indexes)) if indexes else None,
        "level": chart.level,
        "show_idle": request.show_idle,
    }
    if request.backend == "plotly":
        return {"figure_dict": figure_dict(chart), **data}
    require("matplotlib", "the matplotlib backend")
    from .as_matplotlib import figure_of

    figure = figure_of(chart)
    return {"figure": figure, "axes": figure.axes[1:], **data}


def write_files(profile: Profile, chart: Chart, request: Request) -> None:
    if request.jpeg_file:
        require("matplotlib", "a JPEG")
        from .as_matplotlib import picture

        _write(request.jpeg_file, (".jpg", ".jpeg"), picture(chart, "jpeg"))
    if request.pickle_file:
        _write(request.pickle_file, (".pkl",), pickle.dumps(_pickled(profile, chart, request)))
