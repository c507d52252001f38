"""The two halves of “Check the question”: what the score rests on, and what the model will be used on."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QGridLayout, QMenu, QRadioButton, QWidget

from cvstudio.catalog.metrics import METRICS
from cvstudio.editing.basis import confirmation_patch, could_be_durations, follow_up_patch
from cvstudio.editing.draft import Draft
from cvstudio.editing.roles import role_patch
from cvstudio.gui.settings.editor import Editor
from cvstudio.gui.widgets.basic import Button, Label, LinkButton, column, plain_caption, plain_tip, row
from cvstudio.i18n import _, ngettext
from cvstudio.questions import Basis
from cvstudio.report.sentences.basis import score_texts

_NAME_WIDTH, _USE_WIDTH = 190, 310
_LINE_HEIGHT = 20
_SCORE = 2  # its place in the grid


class _Half(QWidget):
    """A heading, and under it lines that each end in a quick score."""

    def __init__(self, heading: str, basis: Basis) -> None:
        super().__init__()
        self.body, self.grid = column(self), QGridLayout()
        self.body.setSpacing(2)
        self.grid.setVerticalSpacing(1)
        self.grid.setColumnStretch(1, 1)
        self.body.addLayout(top := row())
        top.addWidget(Label(heading, "muted"), 1)
        top.addWidget(metric := Label(_(METRICS[basis.metric].label), "muted"))
        metric.setWordWrap(False)
        metric.setToolTip(plain_tip(_("From a quick trial of small models on a sample of the rows.")))
        self.body.addLayout(self.grid)
        self._lines = 0

    def add_line(self, first: QWidget, score: str) -> None:
        self.grid.addWidget(first, self._lines, 0)
        self.grid.addWidget(figure := Label(score), self._lines, _SCORE, Qt.AlignmentFlag.AlignRight)
        figure.setWordWrap(False)
        first.setAccessibleDescription(score)
        self.grid.setRowMinimumHeight(self._lines, _LINE_HEIGHT)
        self._lines += 1

    def name(self, button: QAbstractButton, text: str, width: int) -> None:
        button.setText(plain_caption(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, width)))
        button.setAccessibleName(text)
        button.setToolTip(plain_tip(text))


class LeadingColumns(_Half):
    def __init__(self, editor: Editor, draft: Draft, basis: Basis) -> None:
        heading = (
            _("Tick any column that will not be known when predicting.")
            if basis.leading
            else _("These columns go most with the target. Tick any to leave it out.")
            if basis.relies_on
            else _("The score rests on no single column.")
        )
        super().__init__(heading, basis)
        names = [one.column for one in basis.relies_on]
        whole, *without = score_texts([basis.score, *(one.score_without for one in basis.relies_on)])
        self.add_line(everything := Label(_("With all columns")), whole)
        everything.setWordWrap(False)
        self.ticks = {name: QCheckBox() for name in names}
        for place, (name, tick) in enumerate(self.ticks.items()):
            self.name(tick, name, _NAME_WIDTH)
            tick.setEnabled(len(draft.plan.study.data.features or ()) > 1 if draft.plan else False)
            tick.toggled.connect(lambda is_ticked, name=name: self._tick(editor, name, is_ticked))
            wording = (
                _("also without it: {score}", score=without[place])
                if place
                else _("without it: {score}", score=without[0])
            )
            self.add_line(tick, wording if without[place] else "")
        self.body.addLayout(foot := row())
        if basis.is_confirmed and basis.leading:
            foot.addWidget(Label(_("Confirmed as known."), "muted"))
        elif basis.leading:
            label = ngettext("It will be known", "These will be known", len(names))
            foot.addWidget(Button(label, partial(editor.change, confirmation_patch, names)))
        if ignored := draft.written.data.ignore:
            text = _("Left out: {columns}", columns=ignored)
            foot.addWidget(
                listed := Label(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _NAME_WIDTH), "muted")
            )
            listed.setWordWrap(False)
            listed.setToolTip(plain_tip(text))
            foot.addWidget(LinkButton(_("Put back"), partial(editor.change, role_patch, ignored, "feature")))
        foot.addStretch(1)
        self.body.addStretch(1)
        self.durations = QMenu(self)
        for name in could_be_durations(draft, names):
            self.durations.addAction(plain_caption(name), partial(editor.change, follow_up_patch, name))
        if self.durations.actions():
            tip = _("This column says how long each row was followed, until the event or until it was last seen.")
            foot.addWidget(link := LinkButton(_("Mark as follow-up time"), tip=tip))
            link.setMenu(self.durations)

    @staticmethod
    def _tick(editor: Editor, name: str, is_ticked: bool) -> None:
        editor.change(role_patch, [name], "left_out" if is_ticked else "feature")


class Uses(_Half):
    def __init__(self, editor: Editor, basis: Basis) -> None:
        super().__init__(_("What will it be used on?"), basis)
        self.choices: list[QRadioButton] = []
        for use, score in zip(basis.uses, score_texts([use.score for use in basis.uses]), strict=True):
            self.choices.append(choice := QRadioButton())
            self.name(choice, use.label, _USE_WIDTH)
            choice.setChecked(use.assumed)
            choice.clicked.connect(lambda _checked, patch=use.patch: editor.session.apply(patch))
            self.add_line(choice, score)
        if basis.open_uses:
            self.body.addWidget(Label(_("The choice changes the score, and only you know which is right."), "muted"))
            self.body.addLayout(
                row(Button(_("Keep this choice"), partial(editor.session.apply, basis.use.patch)), None)
            )
        self.body.addStretch(1)
