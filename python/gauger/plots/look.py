"""Colours, sizes in pixels and wording that all backends share. The colours suit light and dark pages alike."""

from __future__ import annotations

import math

PALETTE = ("#3b82f6", "#f08c1a", "#14a67f", "#e5537a", "#9b6bf0", "#16a8c7", "#b39b12", "#a9765a")
# Of a panel's only line, as places in the palette.
SUBSET_COLORS = {"cpu": 0, "cpu_all": 0, "gpu": 1, "gpu_all": 1, "io": 2, "mem": 4, "network": 5}
OWN_SUBSET_COLOR = 3
INK = "#747d8b"
WARNING = "#d9730d"
GRID_OPACITY = 0.22
FILL_OPACITY = 0.17
# Of cells in turn: their bars, and the shade behind the panels.
BAR_OPACITIES = (0.85, 0.45)
SHADE_OPACITIES = (0.12, 0.045)

FONT = "system-ui, sans-serif"
TITLE_SIZE, TEXT_SIZE = 13, 11
# A generous mean, as no backend tells how wide a text will be.
LETTER_WIDTH = 7

WIDTH, LEFT, RIGHT = 900, 56, 20
HEADING, LANE, BAR = 26, 23, 5
ABOVE_PANEL, PANEL, BELOW_PANEL, FOOT = 28, 84, 18, 22


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def shortened(text: str, letters: int) -> str:
    return text if len(text) <= letters else text[: letters - 1] + "…"


def round_steps(low: float, high: float, most: float) -> list[float]:
    """Round numbers from `low` to `high`, with at most `most` steps between them."""
    least = (high - low) / most
    power = 10.0 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 2.5, 5, 10, 20) if factor * power >= least)
    return [n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def number(value: float) -> str:
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < size * 1000:
            return f"{value / size:.4g}{suffix}"
    return f"{value:.4g}"
