"""A page's score over time, placed in the box of the SVG that curve.html draws."""

from datetime import datetime
from typing import NamedTuple

from ...api import Explanation

LEFT, RIGHT, TOP, BOTTOM = 4, 296, 18, 104


class Curve(NamedTuple):
    line: str  # SVG points
    area: str
    threshold_y: float
    today_x: float
    today_y: float


def place(page: Explanation) -> Curve | None:
    if not page.curve or page.score is None:
        return None
    start, end = page.curve[0].at, page.curve[-1].at
    highest = max(page.threshold * 2, *(point.score for point in page.curve)) or 1

    def x(moment: datetime) -> float:
        share = (moment - start) / (end - start) if end > start else 0
        return round(LEFT + (RIGHT - LEFT) * share, 1)

    def y(score: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * score / highest, 1)

    line = " ".join(f"{x(point.at)},{y(point.score)}" for point in page.curve)
    return Curve(
        line, f"{LEFT},{BOTTOM} {line} {RIGHT},{BOTTOM}", y(page.threshold), x(page.at), y(page.score)
    )
