"""Shows a Grid, at its own height where it is short."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QTableView

from cvstudio.gui.widgets.basic import plain_tip
from cvstudio.gui.widgets.item_views import ROOT, DataRole, Index
from cvstudio.gui.widgets.style import current_theme
from cvstudio.report.blocks.grid import Grid, cell_text, column_styles, grid_as_text

MOST_LINES = 15  # a longer table scrolls
_MEASURED_LINES = 40
_LINE_HEIGHT, _PADDING, _MARGINS = 27, 20, 16
_WRAPPED_HEADER, _WRAPPED_TEXT, _WIDEST = 90, 190, 700


class GridModel(QAbstractTableModel):
    def __init__(self, grid: Grid, parent: QTableView) -> None:
        super().__init__(parent)
        self.grid = grid
        self._styles, align = column_styles(grid), Qt.AlignmentFlag
        sides = (align.AlignRight if one.is_right else align.AlignLeft for one in self._styles)
        self._alignments: list[int] = [(side | align.AlignVCenter).value for side in sides]

    def text(self, line: int, place: int) -> str:
        return cell_text(self.grid.cells[line][place], self._styles[place].decimals)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.grid.cells)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.grid.headers)

    def data(self, index: Index, role: int = DataRole.DisplayRole) -> Any:
        if role in (DataRole.DisplayRole, DataRole.ToolTipRole):
            text = self.text(index.row(), index.column())
            return text if role == DataRole.DisplayRole else plain_tip(text) if len(text) > 20 else None
        if role == DataRole.TextAlignmentRole:
            return self._alignments[index.column()]
        if role == DataRole.BackgroundRole and index.row() == self.grid.highlight:
            return QColor(current_theme().note_tint)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == DataRole.TextAlignmentRole:
            return self._alignments[section] | Qt.TextFlag.TextWordWrap.value
        return self.grid.headers[section] if role == DataRole.DisplayRole else None


class GridView(QTableView):
    rows_clicked = Signal(object)

    def __init__(self, grid: Grid, most_lines: int = MOST_LINES) -> None:
        super().__init__()
        self._most_lines = most_lines
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_LINE_HEIGHT)
        self.horizontalHeader().setHighlightSections(False)
        self.setProperty("role", "grid")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.clicked.connect(self._show_rows)
        self.show_grid(grid)

    def show_grid(self, grid: Grid) -> None:
        earlier, self.grid, self._model = self.model(), grid, GridModel(grid, self)
        self.setModel(self._model)
        if earlier:
            earlier.deleteLater()
        self.setAccessibleName(grid.title)
        self._measure()
        self._fit()

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(grid_as_text(self.grid))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._show_rows(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.width() != self._fitted_width:
            self._fit()

    def _show_rows(self, index: QModelIndex) -> None:
        if self.grid.rows is not None and index.isValid():
            self.rows_clicked.emit(self.grid.rows[index.row()])

    def _measure(self) -> None:
        """Each column's width with nothing wrapped, and with its header and long text wrapped."""
        advance = self.fontMetrics().horizontalAdvance
        lines, places = range(min(len(self.grid.cells), _MEASURED_LINES)), range(len(self.grid.headers))
        self._texts = [[self._model.text(line, place) for place in places] for line in lines]
        self._widths = []
        for place, header in enumerate(self.grid.headers):
            cells = max((advance(line[place]) for line in self._texts), default=0)
            word = max((advance(word) for word in header.split()), default=0)
            wrapped = max(min(advance(header), _WRAPPED_HEADER), min(max(cells, word), _WRAPPED_TEXT))
            self._widths.append((wrapped + _PADDING, min(max(cells, advance(header)), _WIDEST) + _PADDING))

    def _line_height(self, texts: Sequence[str], widths: Sequence[int]) -> int:
        """Qt's own measuring asks the model seven questions about each cell."""
        metrics, wrapped = self.fontMetrics(), Qt.TextFlag.TextWordWrap.value
        heights = (
            metrics.boundingRect(0, 0, width - _MARGINS, 0, wrapped, text).height() + 8
            for text, width in zip(texts, widths, strict=False)
            if "\n" in text or metrics.horizontalAdvance(text) > width - _MARGINS
        )
        return max(_LINE_HEIGHT, max(heights, default=0))

    def _fit(self) -> None:
        self._fitted_width, lines = self.width(), len(self.grid.cells)
        scrolls = lines > self._most_lines
        room = self.width() - (self.verticalScrollBar().sizeHint().width() if scrolls else 0)
        least, full = (sum(pair[end] for pair in self._widths) for end in (0, 1))
        share = min(1.0, max(0, room - least) / max(1, full - least))
        spare = max(0, room - full) // max(1, len(self._widths))
        widths = [int(wrapped + share * (whole - wrapped)) + spare for wrapped, whole in self._widths]
        for place, width in enumerate(widths):
            self.setColumnWidth(place, width)
        header_height = self._line_height(self.grid.headers, widths)
        self.horizontalHeader().setFixedHeight(header_height)
        for line, texts in enumerate(self._texts):
            self.setRowHeight(line, self._line_height(texts, widths))
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if scrolls else policy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(policy.ScrollBarAlwaysOn if least > room else policy.ScrollBarAlwaysOff)
        bar = self.horizontalScrollBar().sizeHint().height() if least > room else 0
        self.setFixedHeight(header_height + sum(map(self.rowHeight, range(min(lines, self._most_lines)))) + bar + 2)
