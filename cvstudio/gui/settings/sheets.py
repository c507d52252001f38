"""Forms too long for the panel. Each change is applied at once, and can be undone like any other."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from cvstudio.catalog.entry import NONE
from cvstudio.catalog.metrics import METRICS
from cvstudio.catalog.preparation import PREPARATION
from cvstudio.editing.draft import Draft
from cvstudio.editing.models import metrics_patch, why_not_metric
from cvstudio.gui.settings.editor import Editor
from cvstudio.gui.settings.fields import Ticks
from cvstudio.gui.settings.form import WIDE, Form, ProblemBox, order_tabs
from cvstudio.gui.widgets.basic import Button, Card, Label, LinkButton, column, plain_tip, row, scrolling
from cvstudio.i18n import _
from cvstudio.study import Prepare


class Sheet(QDialog):
    """Subclasses add cards to `cards` and give `show_draft`."""

    def __init__(self, title: str, editor: Editor, parent: QWidget, width: int = 660) -> None:
        super().__init__(parent)
        self.editor, self._width = editor, width
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._content = QWidget()
        self.cards = column()
        filling = column(self._content)
        filling.addLayout(self.cards)
        filling.addStretch(1)
        self.problem = ProblemBox(editor.session.apply)
        self.done_button = Button(_("Done"), self.accept, primary=True)
        self.footer = row(None, self.done_button)
        area = scrolling(self._content)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = QVBoxLayout(self)
        layout.addWidget(area, 1)
        layout.addWidget(self.problem)
        layout.addLayout(self.footer)
        self._following = True
        editor.changed.connect(self.refresh)

    def add_card(self, title: str, *widgets: QWidget) -> Card:
        card = Card(title)
        for widget in widgets:
            card.body.addWidget(widget)
        self.cards.addWidget(card)
        return card

    def pop_up(self) -> None:
        self.refresh()
        self.resize(self._width, 100)
        self.fit()
        self.open()

    def fit(self) -> None:
        """Grow to hold the content, as far as the screen allows."""
        wanted = max(self._content.heightForWidth(self._width - 40), self._content.sizeHint().height()) + 76
        self.resize(self.width(), max(self.height(), min(wanted, self.screen().availableSize().height() - 60)))
        below = self.frameGeometry().bottom() - self.screen().availableGeometry().bottom()
        if self.isVisible() and below > 0:
            self.move(self.x(), self.y() - below)

    def fit_soon(self) -> None:
        """Once the layouts have caught up."""
        QTimer.singleShot(20, self, self.fit)

    def refresh(self) -> None:
        if self.editor.draft is None:
            self.reject()
            return
        self.show_draft(self.editor.draft)
        self.problem.show_problem(self.editor.session.problem)
        order_tabs(self)

    def show_draft(self, draft: Draft) -> None:
        raise NotImplementedError

    def done(self, result: int) -> None:
        self.done_button.setFocus()  # which commits what is being typed
        if self._following:
            self._following = False
            self.editor.changed.disconnect(self.refresh)
        super().done(result)


class Folded(QWidget):
    """A part that stays out of the way until it is asked for."""

    def __init__(self, title: str, content: QWidget, sheet: Sheet) -> None:
        super().__init__()
        self._title, self._content, self._sheet = title, content, sheet
        self.link = LinkButton("", self._toggle)
        layout = column(self)
        layout.addLayout(row(self.link, None))
        layout.addWidget(content)
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        self._content.setVisible(is_open)
        self.link.setText(_("Hide {part}", part=self._title) if is_open else _("Show {part}", part=self._title))

    def _toggle(self) -> None:
        self.set_open(self._content.isHidden())
        self._sheet.fit_soon()


class PreparationSheet(Sheet):
    def __init__(self, editor: Editor, parent: QWidget) -> None:
        super().__init__(_("Preparation"), editor, parent)
        self.form = Form(self._edit, WIDE)
        about = Label(_("Every step is learnt from the training rows of each split, so nothing can leak."), "muted")
        self.add_card(_("How columns are made ready for the models"), about, self.form)

    def show_draft(self, draft: Draft) -> None:
        written = draft.written.prepare.written()
        spectra = {"spectra": "+".join(draft.written.prepare.corrections) or NONE}
        self.form.show_values(PREPARATION.values(), {"select": NONE, "pca": NONE} | written | spectra, written)

    def _edit(self, name: str, value: Any) -> None:
        is_off = value == NONE and getattr(Prepare(), name) is None
        self.editor.session.apply({"prepare": {name: None if is_off else value}})


class MetricsSheet(Sheet):
    def __init__(self, editor: Editor, parent: QWidget, draft: Draft) -> None:
        super().__init__(_("Metrics"), editor, parent)
        self.ticks = Ticks({key: metric.label for key, metric in METRICS.items() if draft.task in metric.tasks})
        self.ticks.edited.connect(partial(editor.change, metrics_patch))
        about = Label(_("All come from the same predictions, so more metrics need no more training."), "muted")
        self.add_card(_("Metrics to compute"), about, self.ticks)

    def show_draft(self, draft: Draft) -> None:
        self.ticks.show_value(draft.metrics)
        for key, box in self.ticks.boxes.items():
            ranks = [key] == draft.metrics[:1]
            why_not = _("Models are ranked by this metric.") if ranks else why_not_metric(draft, str(key))
            box.setEnabled(not why_not or (box.isChecked() and not ranks))
            box.setToolTip(plain_tip(str(why_not or _(METRICS[str(key)].help))))
