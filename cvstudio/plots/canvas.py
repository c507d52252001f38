"""Marks placed by pixel in a scene. Nothing depends on a screen, so one drawing serves the window and paper alike."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetricsF, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import (
    QGraphicsEllipseItem,
    QGraphicsItem,
    QGraphicsPathItem,
    QGraphicsPolygonItem,
    QGraphicsRectItem,
    QGraphicsScene,
    QGraphicsSimpleTextItem,
)

from cvstudio.plots.fonts import drawing_font
from cvstudio.plots.scales import Floats, floats
from cvstudio.plots.theme import Theme
from cvstudio.report.blocks.chart import Chart, Colour
from cvstudio.report.blocks.grid import printable

TEXT_SIZE = 13
LINE_HEIGHT = 17
_MOST_LINES = 3  # of one name
# For a theme without colours. The dashes are in widths of the line; each shape is a polygon's corners and its turn.
_DASHES = ((), (5, 1.5), (1, 1.2), (6, 1.5, 1, 1.5), (2.5, 2.5), (6, 1.5, 1, 1.5, 1, 1.5))
_SHAPES = (None, (4, 0.5), (3, 0.0), (4, 0.0), (3, 0.5), (5, 0.0))
_BACKGROUND = ("ink", "neutral", "faint")


@dataclass(frozen=True)
class Hit:
    """What lies under the pointer. Of several, the one at the least distance counts."""

    text: str
    distance: float = 0.0
    rows: NDArray[np.intp] | None = None


@cache
def _metrics(size: int, bold: bool = False) -> QFontMetricsF:
    return QFontMetricsF(drawing_font(size, bold))


def _one_line(text: str) -> str:
    return text if text.isprintable() else " ".join(printable(text).split())


def text_width(text: str, size: int = TEXT_SIZE, bold: bool = False) -> float:
    return _metrics(size, bold).horizontalAdvance(_one_line(text))


def wrapped(text: str, room: float) -> list[str]:
    """In as few lines as fit the room. A text too long for that stays one line, to be shortened."""
    lines: list[str] = []
    rest = _one_line(text)
    while text_width(rest) > room + 0.5 and len(lines) < _MOST_LINES - 1:
        fits = max(1, bisect_right(range(len(rest)), room, key=lambda end: text_width(rest[:end])) - 1)
        space = rest.rfind(" ", fits // 3, fits + 1)
        end = space if space > 0 else fits
        lines, rest = [*lines, rest[:end]], rest[end:].lstrip()
    return [*lines, rest] if text_width(rest) <= room + 0.5 else [text]


def pen(colour: QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    # A cosmetic pen, pyqtgraph's default, would thin out in print and on a dense screen.
    made = pg.mkPen(colour, width=width, cosmetic=False)
    made.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    made.setCapStyle(Qt.PenCapStyle.FlatCap)
    if dashed:
        made.setDashPattern([4, 3])
    return made


class Canvas:
    def __init__(self, scene: QGraphicsScene, theme: Theme, density: float) -> None:
        self.scene = scene
        self.theme = theme
        self.density = density  # an image's pixels to each of the drawing's
        self.probes: list[Callable[[QPointF], Hit | None]] = []
        self.items: list[QGraphicsItem] = []  # pyqtgraph's items live only as long as Python holds them
        self.clip: QGraphicsItem | None = None
        self._series: dict[Colour, int] = {}

    def number_series(self, chart: Chart) -> None:
        """Greys and patterns are few, so each chart gives them out afresh, the plainest first."""
        if self.theme.patterned:
            colours: dict[Colour, None] = dict.fromkeys(
                layer.colour for layer in chart.layers if hasattr(layer, "colour")
            )
            self._series = {one: at for at, one in enumerate(one for one in colours if one not in _BACKGROUND)}

    def dashes(self, colour: Colour) -> tuple[float, ...]:
        return _DASHES[self._series.get(colour, 0) % len(_DASHES)]

    def shape(self, colour: Colour) -> int:
        return self._series.get(colour, 0) % len(_SHAPES)

    def colour(self, colour: Colour, opacity: float = 1.0) -> QColor:
        made = QColor(self.theme.colour(self._series.get(colour, colour) if isinstance(colour, int) else colour))
        made.setAlphaF(opacity)
        return made

    def add(self, item: QGraphicsItem) -> None:
        self.items.append(item)
        if self.clip is None:
            self.scene.addItem(item)
        else:
            item.setParentItem(self.clip)

    def clip_to(self, area: QRectF) -> None:
        """Keep the marks that follow inside `area`."""
        window = QGraphicsRectItem(area)
        window.setPen(Qt.PenStyle.NoPen)
        window.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape)
        self.add(window)
        self.clip = window

    def clear(self) -> None:
        for item in reversed(self.items):
            self.scene.removeItem(item)
        self.items.clear()

    def hit(self, point: QPointF) -> Hit | None:
        hits = [hit for probe in reversed(self.probes) if (hit := probe(point))]
        return min(hits, key=lambda hit: hit.distance, default=None)

    def text(
        self,
        text: str,
        x: float,
        y: float,
        anchor: float = 0.0,
        *,
        room: float = np.inf,
        colour: QColor | None = None,
        size: int = TEXT_SIZE,
        angle: float = 0,
    ) -> None:
        """One line of plain text, centred on `y`, with its start (0), middle (0.5) or end (1) at `x`."""
        shown = _one_line(text)
        is_cut = text_width(shown, size) > room + 0.5
        if is_cut:
            # Long names often differ only at their ends.
            shown = _metrics(size).elidedText(shown, Qt.TextElideMode.ElideMiddle, room)
        item = QGraphicsSimpleTextItem(shown)
        item.setFont(drawing_font(size))
        item.setBrush(colour or QColor(self.theme.muted))
        left, top = -anchor * text_width(shown, size), size * 0.36 - _metrics(size).ascent()
        item.setTransform(QTransform().translate(x, y).rotate(angle).translate(left, top))
        self.add(item)
        if is_cut:
            self.probes.append(lambda point: Hit(text) if item.contains(item.mapFromScene(point)) else None)

    def curve(self, x: Floats, y: Floats, stroke: QPen) -> None:
        """A line with a gap at each NaN."""
        if np.isfinite(x + y).sum() > 1:
            item = pg.PlotCurveItem(x, y, pen=stroke, connect="finite", antialias=True)
            # Qt takes far longer over one stroke that zigzags across itself than over its pieces.
            zigzags = len(y) > 200 and np.nansum(np.abs(np.diff(y))) > 20 * (np.nanmax(y) - np.nanmin(y))
            item.setSegmentedLineMode("on" if zigzags else "off")
            self.add(item)

    def segments(self, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, stroke: QPen) -> None:
        ends = _finite_columns(x0, y0, x1, y1)
        if ends.size:
            item = QGraphicsPathItem(pg.arrayToQPath(ends[::2].T.ravel(), ends[1::2].T.ravel(), connect="pairs"))
            item.setPen(stroke)
            self.add(item)

    def polygon(self, x: Floats, y: Floats, fill: QColor) -> None:
        item = QGraphicsPathItem(pg.arrayToQPath(x, y))
        item.setPen(Qt.PenStyle.NoPen)
        item.setBrush(fill)
        self.add(item)

    def boxes(self, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, fill: QColor | list[QColor]) -> None:
        left, top, right, bottom = _finite_columns(x0, y0, x1, y1)
        if left.size:
            paint = {"brushes" if isinstance(fill, list) else "brush": fill}
            self.add(pg.BarGraphItem(x0=left, y0=top, x1=right, y1=bottom, pen=pg.mkPen(None), **paint))

    def dots(self, x: ArrayLike, y: ArrayLike, size: float, fill: QColor, ringed: bool = False, shape: int = 0) -> None:
        ring = pen(QColor(self.theme.card)) if ringed else QPen(Qt.PenStyle.NoPen)
        brush = QBrush(fill)
        for across, down in _finite_columns(x, y).T.tolist():
            item = _dot(across, down, size, shape)
            item.setPen(ring)
            item.setBrush(brush)
            self.add(item)

    def image(self, rgba: NDArray[np.uint8], area: QRectF) -> None:
        item = pg.ImageItem(np.ascontiguousarray(rgba), axisOrder="row-major", autoLevels=False)
        item.setRect(area)
        self.add(item)


def _dot(x: float, y: float, size: float, shape: int) -> QGraphicsEllipseItem | QGraphicsPolygonItem:
    if (polygon := _SHAPES[shape]) is None:
        return QGraphicsEllipseItem(x - size / 2, y - size / 2, size, size)
    corners, turn = polygon
    angles, reach = (np.arange(corners) + turn) * 2 * np.pi / corners, size * (0.42 + 0.8 / corners)
    return QGraphicsPolygonItem(QPolygonF([QPointF(x + reach * np.sin(at), y - reach * np.cos(at)) for at in angles]))


def _finite_columns(*coordinates: ArrayLike) -> Floats:
    table = np.array(np.broadcast_arrays(*(np.atleast_1d(floats(values)) for values in coordinates)))
    return table[:, np.isfinite(table).all(axis=0)]
