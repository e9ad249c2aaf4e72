"""Charts made of text. All fit 80 columns."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from ..review.explain import Point
from .output import Part, day, say

_EIGHTHS = " ▏▎▍▌▋▊▉"
_ROWS = 8
_PLOT_ROWS, _PLOT_COLUMNS = 11, 61


def percent(share: float) -> str:
    """Only zero shows as zero."""
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def bar(value: float, most: float, width: int) -> str:
    """Anything above zero shows."""
    eighths = max(round(8 * width * value / most), 1) if value else 0
    return ("█" * (eighths // 8) + _EIGHTHS[eighths % 8]).rstrip()


def draw_curve(points: Sequence[Point], threshold: float, now: datetime) -> None:
    """A score over time, a column a point, against the threshold."""
    top = max(points[0].score, threshold * 1.2, 1e-9)
    bottom = min(points[-1].score, threshold * 0.9)

    def row_of(value: float) -> int:
        return round((value - bottom) / (top - bottom) * (_ROWS - 1))

    today = min(range(len(points)), key=lambda column: abs(points[column].at - now))
    labels = {_ROWS - 1: top, 0: round(bottom, 4), row_of(threshold): threshold}
    for row in reversed(range(_ROWS)):
        line: list[Part] = [(f"{labels[row]:8.3g} ┤" if row in labels else f"{'':8} │", "dim")]
        for column, point in enumerate(points):
            if row_of(point.score) == row:
                colour = "blue" if point.score < threshold else "green"
                line.append(("◆", f"bold {colour}") if column == today else ("•", colour))
            else:
                line.append(("╌" if row == row_of(threshold) else " ", "dim"))
        if row == row_of(threshold):
            line.append((" cold", "dim"))
        while line[-1] == (" ", "dim"):
            line.pop()
        say(*line)
    say((f"{'':8} └{'─' * len(points)}", "dim"))
    middle = f"◆ {day(now)}".center(len(points) - 20)
    say((f"{'':10}{day(points[0].at)}{middle}{day(points[-1].at)}", "dim"))


def draw_tradeoff(line: Sequence[tuple[float, float]], marks: Mapping[Part, tuple[float, float]]) -> None:
    """Miss rate against size, from (size, miss rate) points. Marks that would hide another move aside."""
    highest = max(rate for _, rate in marks.values())
    top = next((top for top in (0.02, 0.05, 0.1, 0.2, 0.5) if top >= 1.3 * highest), 1.0)

    def cell(size: float, rate: float) -> tuple[int, int]:
        return round(rate / top * (_PLOT_ROWS - 1)), round(size * (_PLOT_COLUMNS - 1))

    placed: dict[tuple[int, int], Part] = {}
    for mark, point in marks.items():
        row, column = cell(*point)
        free = (other for other in range(_PLOT_COLUMNS) if (row, other) not in placed)
        placed[row, min((abs(other - column), other) for other in free)[1]] = mark
    cells: dict[tuple[int, int], Part] = {cell(*point): ("·", "dim") for point in line}
    cells.update(placed)
    say(("  missed", "dim"))
    for row in reversed(range(_PLOT_ROWS)):
        label = f"{100 * top * row / (_PLOT_ROWS - 1):7g}% ┤" if row % 5 == 0 else f"{'':8} │"
        width = max((column + 1 for at, column in cells if at == row), default=0)
        say((label, "dim"), *(cells.get((row, column), " ") for column in range(width)))
    step = (_PLOT_COLUMNS - 1) // 4
    say((f"{'':8} └{'┬'.ljust(step, '─') * 4}┬", "dim"))
    say((f"{'size':>8}  " + "".join(f"{n}%".ljust(step) for n in range(0, 100, 25)) + "100%", "dim"))
