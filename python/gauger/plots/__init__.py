"""Plots of a profile, with plotly or matplotlib. Libraries are imported only when something is drawn."""

from __future__ import annotations

import importlib.util
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from .._extras import require
from ..profile import Profile
from .request import Cell, Request

if TYPE_CHECKING:
    from ..spans import Span
    from .live import Live

__all__ = ["Cell", "Live", "Request", "figure", "show"]


def __getattr__(name: str) -> Any:
    if name != "Live":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .live import Live

    return Live


def figure(
    profile: Profile,
    metrics: str | Sequence[str] = (),
    *,
    level: str | None = None,
    spans: Iterable[Cell | Span] = (),
    show_idle: bool = True,
    backend: str = "plotly",
) -> Any:
    """A plotly or matplotlib Figure. With `spans`, it runs from the first to the last, and marks each."""
    names = metrics.replace(",", " ").split() if isinstance(metrics, str) else metrics
    request = Request(metrics=tuple(names), level=level, show_idle=show_idle, backend=backend)
    require("pandas", "a plot")
    require(backend, f"a {backend} figure")
    from .chart import chart_of

    cells = [one if isinstance(one, Cell) else Cell(n, one.start, one.end, one.name) for n, one in enumerate(spans)]
    chart = chart_of(profile, cells, request)
    if backend == "matplotlib":
        from .as_matplotlib import figure_of

        return figure_of(chart)
    from plotly.graph_objects import Figure  # type: ignore[import-untyped]

    from .as_plotly import figure_dict

    # A colour's name that plotly does not know is left out.
    return Figure(figure_dict(chart), skip_invalid=True)


def show(profile: Profile, cells: Callable[[], Sequence[Cell]], request: Request) -> Live | None:
    """Shows a plot, as text outside a notebook, and writes the request's files. A live view's thread calls `cells`."""
    require("pandas", "a plot")
    from .as_text import text_of
    from .chart import chart_of
    from .files import write_files
    from .live import Live, Window
    from .output import Output, content_of, notebook_shell

    shell = notebook_shell()
    if request.live_every is not None:
        window = Window(profile, cells, request)
        if shell is not None:
            return Live(shell, window, request.live_every)
        print(text_of(window.chart("Now")), "A plot can stay live only in a notebook.", sep="\n")
        return None

    chart = chart_of(profile, cells(), request)
    write_files(profile, chart, request)
    if shell is None:
        print(text_of(chart))
    elif request.is_direct:
        Output(shell, content_of(chart, request.backend))
    elif importlib.util.find_spec("ipywidgets") is None:
        Output(shell, content_of(chart, request.backend))
        print("The plot's controls need ipywidgets; run: pip install ipywidgets")
    else:
        from .controls import Controls

        Controls(shell, profile, cells, request, chart)
    return None
