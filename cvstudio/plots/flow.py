"""Drawing flow charts: a box of rows, those that left it to one side, and what the rest became."""

from collections.abc import Sequence

import numpy as np

from cvstudio.plots.canvas import LINE_HEIGHT, TEXT_SIZE, Canvas, pen
from cvstudio.plots.fonts import drawing_font
from cvstudio.plots.pages import wrapped
from cvstudio.report.blocks.chart import Flow

_PADDING, _GAP, _ARROW = 8, 22, 7
_NARROWEST_TRACK, _WIDEST_TRACK = 300, 560
_TRUNK = 0.6  # of a track's width; the rest is for the rows that were left out


def draw_flows(canvas: Canvas, flows: Sequence[Flow], width: float) -> float:
    """Side by side as far as there is room. Return the height that they take."""
    share = 1.0 if any(one.left_out or one.parts for one in flows) else _TRUNK
    across = min(len(flows), max(1, int(width // (share * _NARROWEST_TRACK))))
    track = min((width - 2 - _GAP * (across - 1)) / across, share * _WIDEST_TRACK)
    margin, top = (width - across * (track + _GAP) + _GAP) / 2, 1.0
    for start in range(0, len(flows), across):
        line = flows[start : start + across]
        bottoms = [
            _draw_flow(canvas, one, margin + at * (track + _GAP), top, track / share) for at, one in enumerate(line)
        ]
        top = max(bottoms) + 2 * _GAP
    return top - 2 * _GAP + 2


def _draw_flow(canvas: Canvas, flow: Flow, left: float, top: float, width: float) -> float:
    main = _TRUNK * width
    stem = left + (width if flow.parts and not flow.left_out else main) / 2
    y = trunk_top = _box(canvas, flow.start, stem - main / 2, top, main)
    if flow.left_out:
        edge = stem + 2 * _GAP
        bottom = _box(canvas, flow.left_out, edge, y + _GAP / 2, left + width - edge, anchor=0)
        middle = (y + _GAP / 2 + bottom) / 2
        _arrow(canvas, stem, middle, edge, middle)
        y = bottom - _GAP / 4
    _arrow(canvas, stem, trunk_top, stem, y + _GAP)
    y = _box(canvas, flow.used, stem - main / 2, y + _GAP, main)
    if not flow.parts:
        return y
    each = (width - _GAP * (len(flow.parts) - 1)) / len(flow.parts)
    lefts, fork = left + np.arange(len(flow.parts)) * (each + _GAP), y + 0.7 * _GAP
    middles = lefts + each / 2
    ends = min(stem, middles[0]), max(stem, middles[-1])
    canvas.segments([stem, ends[0]], [y, fork], [stem, ends[1]], fork, pen(canvas.colour("ink")))
    for middle in middles:
        _arrow(canvas, middle, fork, middle, fork + _GAP)
    return max(_box(canvas, part, edge, fork + _GAP, each) for part, edge in zip(flow.parts, lefts, strict=True))


def _box(canvas: Canvas, texts: Sequence[str], left: float, top: float, width: float, anchor: float = 0.5) -> float:
    """Return its bottom edge."""
    room, ink = width - 2 * _PADDING, canvas.colour("ink")
    lines = [line for text in texts for line in wrapped(text, drawing_font(TEXT_SIZE), room)]
    for number, line in enumerate(lines):
        canvas.text(
            line, left + _PADDING + anchor * room, top + _PADDING + (number + 0.5) * LINE_HEIGHT, anchor, colour=ink
        )
    right, bottom = left + width, top + 2 * _PADDING + len(lines) * LINE_HEIGHT
    canvas.curve(np.array([left, right, right, left, left]), np.array([top, top, bottom, bottom, top]), pen(ink))
    return bottom


def _arrow(canvas: Canvas, x0: float, y0: float, x1: float, y1: float) -> None:
    """Downwards or to the right."""
    ink, (right, down) = canvas.colour("ink"), (1, 0) if y0 == y1 else (0, 1)
    canvas.segments(x0, y0, x1 - right * _ARROW, y1 - down * _ARROW, pen(ink))
    back, side = np.array([0, -_ARROW, -_ARROW, 0]), np.array([0, -0.5, 0.5, 0]) * _ARROW
    canvas.polygon(x1 + right * back + down * side, y1 + down * back + right * side, ink)
