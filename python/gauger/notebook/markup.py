"""Reports and the cell history as HTML. They need no network, and read well where a front end strips the style."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from ..summary import Verdict
from .cells import Cell
from .output import printable
from .report import METRIC_HEADINGS, SIMULATED, Metric, Report
from .text import HISTORY_HEADINGS, code_lines, history_figures

# Using a resource to the full is news. Every other verdict is of something that is wasted or about to fail.
_GOOD_NEWS = ("cpu-bound", "gpu-util-bound")

_SEARCH = (
    "for (const row of this.closest('.gauger').querySelectorAll('tbody tr')) "
    "row.hidden = !row.lastChild.textContent.toLowerCase().includes(this.value.toLowerCase())"
)


@cache
def _style() -> str:
    return " ".join(Path(__file__).with_name("style.css").read_text(encoding="utf-8").split())


def _tag(name: str, text: str, css_class: str = "") -> str:
    attribute = f' class="{css_class}"' if css_class else ""
    return f"<{name}{attribute}>{html.escape(printable(text))}</{name}>"


def _card(css_class: str, parts: Iterable[str]) -> str:
    # The last two classes keep MathJax from reading dollar signs.
    return (
        f'<style>{_style()}</style><div class="gauger {css_class} tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
    )


def _cells(texts: Iterable[str]) -> str:
    return "".join(_tag("td", text) for text in texts)


def _table(headings: Iterable[str], rows: Iterable[str]) -> str:
    head = "".join(_tag("th", text) for text in headings)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="gauger-table"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def _metric(metric: Metric) -> str:
    bar = ""
    if metric.gauge:
        mean, highest = metric.gauge
        bar = (
            f'<div class="gauger-bar" title="{mean:.0%} of the capacity on average, and {highest:.0%} at most">'
            f'<i style="width:{highest:.1%}"></i><b style="width:{mean:.1%}"></b></div>'
        )
    return f"{_cells(metric.texts[:1])}<td>{bar}</td>{_cells(metric.texts[1:])}"


def _verdict(verdict: Verdict) -> str:
    return (
        f'<div class="gauger-verdict{" gauger-good" * (verdict.tag in _GOOD_NEWS)}">'
        f"<p>{_tag('b', verdict.tag.upper())} {_tag('span', verdict.evidence)}</p>"
        f"{_tag('p', verdict.advice, 'gauger-quiet')}</div>"
    )


def report_html(report: Report) -> str:
    totals = [("Duration", report.duration), *report.totals]
    return _card(
        "gauger-report",
        [
            '<div class="gauger-head">',
            _tag("b", report.subject),
            " " + _tag("code", report.code) if report.code else "",
            " " + _tag("span", f"Performance Report, {report.level} level", "gauger-quiet"),
            "</div>",
            _tag("p", SIMULATED, "gauger-simulated") if report.simulated else "",
            '<div class="gauger-totals">',
            *(f"<div>{_tag('span', name, 'gauger-quiet')} {_tag('b', figure)}</div>" for name, figure in totals),
            "</div>",
            *map(_verdict, report.verdicts),
            _table((METRIC_HEADINGS[0], "", *METRIC_HEADINGS[1:]), map(_metric, report.metrics)),
            *(_table(rows[0], map(_cells, rows[1:])) for rows in report.tables),
            *(_tag("p", note, "gauger-note gauger-quiet") for note in report.notes),
        ],
    )


def _history_row(cell: Cell) -> str:
    code = html.escape("\n".join(code_lines(cell)))
    return f"{_cells(history_figures(cell))}<td><pre>{code}</pre></td>"


def history_html(cells: Sequence[Cell], footer: str) -> str:
    return _card(
        "gauger-history",
        [
            '<div class="gauger-head"><b>Cell history</b>',
            f'<input type="search" placeholder="Search the code" aria-label="Search the code" oninput="{_SEARCH}">',
            "</div>",
            _table(HISTORY_HEADINGS, map(_history_row, cells)),
            _tag("p", footer, "gauger-note gauger-quiet"),
        ],
    )
