"""The card “Check the question”, with all that only the user can know. It never stands in the way of Run."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from cvstudio.errors import Mend
from cvstudio.gui.jobs.workbench import Workbench
from cvstudio.gui.settings.editor import Editor
from cvstudio.gui.shell.basis_lists import LeadingColumns, Uses
from cvstudio.gui.widgets.basic import Button, Label, LinkButton, clear, column, row, scrolling
from cvstudio.gui.widgets.yielding import YieldingArea
from cvstudio.i18n import _
from cvstudio.planning.plan import Plan
from cvstudio.questions import Question
from cvstudio.report.sentences.basis import summary_line
from cvstudio.report.sentences.questions import answer_captions, score_legend

_COMPACT = """
QLabel, QCheckBox, QRadioButton, QPushButton { font-size: 13px; }
QLabel[role="heading"] { font-size: 14px; }
QLabel[role="muted"] { font-size: 12px; }
QPushButton[role="plain"] { padding: 2px 10px; }
QPushButton[role="link"] { padding: 0 1px; }
"""


class QuestionLine(QWidget):
    def __init__(self, question: Question, on_answer: Callable[[Mend], object]) -> None:
        super().__init__()
        self.question = question
        self.setAccessibleName(_("Question"))
        self.setAccessibleDescription(str(question.message))
        self.setLayout(line := row())
        line.setSpacing(10)
        line.addLayout(words := column(), 1)
        words.setSpacing(1)
        words.addWidget(Label(str(question.message)))
        if legend := score_legend(question):
            words.addWidget(Label(legend, "muted"))
        self.buttons: dict[str, Button] = {}
        captions = answer_captions(question)
        for answer in question.answers:
            self.buttons[answer.key] = button = Button(str(answer.label), partial(on_answer, answer.mend))
            button.setEnabled(not (question.answered and answer is question.followed))
            line.addLayout(choice := column())
            choice.setSpacing(1)
            choice.addWidget(button)
            if caption := captions.get(answer.key):
                button.setAccessibleDescription(caption)
                choice.addWidget(score := Label(caption, "muted"), alignment=Qt.AlignmentFlag.AlignHCenter)
                score.setWordWrap(False)
            choice.addStretch()


class QuestionCard(QFrame):
    """One line, unless something hangs on it or the user unfolds it. Open questions show either way."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.setProperty("notice", "note")
        self.setAccessibleName(_("Check the question"))
        self.setStyleSheet(_COMPACT)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._bench, self._editor = bench, Editor(bench.session, self)
        self._plan: Plan | None = None
        self._page = ""
        self._is_unfolded: bool | None = None  # as the user left it
        self._shown: object = None
        self.columns: LeadingColumns | None = None
        self.uses: Uses | None = None
        self.lines: list[QuestionLine] = []
        self.summary, self.fold = Label(), LinkButton("", self._fold)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        title = Label(_("Check the question"), "heading")
        title.setWordWrap(False)
        layout, self._body = column(self), column(content := QWidget())
        layout.setContentsMargins(12, 6, 12, 6)
        layout.setSpacing(4)
        layout.addLayout(header := row(title))
        header.addWidget(self.summary, 1)
        header.addWidget(self.fold)
        self._body.setSpacing(4)
        self._area = scrolling(content, YieldingArea)
        layout.addWidget(self._area)
        self._editor.changed.connect(self._refresh)
        self.hide()

    def turn_to(self, page: str) -> None:
        if "summary" in (page, self._page) and page != self._page:
            self._is_unfolded = None
        self._page = page
        self._refresh()

    @property
    def is_unfolded(self) -> bool:
        """Above the verdict, which says the same, it starts folded."""
        basis = self._plan and self._plan.basis
        if self._is_unfolded is not None or not basis:
            return bool(self._is_unfolded)
        return self._page != "summary" and (basis.hangs_on_columns or bool(basis.open_uses))

    def _fold(self) -> None:
        self._is_unfolded = not self.is_unfolded
        self._refresh()

    def _refresh(self) -> None:
        draft, before = self._editor.draft, self._plan
        self._plan = plan = draft.plan if draft else None
        if not (plan and before and plan.written.data.target == before.written.data.target):
            self._is_unfolded = None
        elif plan is not before and self.columns and plan.written.data.ignore != before.written.data.ignore:
            self._is_unfolded = True  # so that the list is seen to refill
        elif plan is not before and plan.basis and before.basis and plan.basis.is_confirmed > before.basis.is_confirmed:
            self._is_unfolded = None
        self.setVisible(bool(plan and plan.basis) and self._page in ("data", "folds", "summary"))
        if not (draft and plan and plan.basis) or self._shown == (plan, self.is_unfolded):
            return
        self._shown = plan, self.is_unfolded
        self.summary.setText("" if self.is_unfolded else summary_line(plan.basis))
        self.fold.setText(_("Hide") if self.is_unfolded else _("Check"))
        clear(self._body)
        self.columns = self.uses = None
        if self.is_unfolded:
            self._body.addLayout(halves := row())
            halves.setSpacing(28)
            if plan.basis.relies_on or draft.written.data.ignore:
                self.columns = LeadingColumns(self._editor, draft, plan.basis)
                halves.addWidget(self.columns, 6)
            if len(plan.basis.uses) > 1 or self.columns is None:
                self.uses = Uses(self._editor, plan.basis)
                halves.addWidget(self.uses, 5)
            if halves.count() == 1:
                halves.addStretch(5)
        shown = [question for question in plan.questions if self._is_unfolded or not question.answered]
        self.lines = [QuestionLine(question, self._bench.mend) for question in shown]
        for line in self.lines:
            self._body.addWidget(line)
        for part in filter(None, (self.columns, self.uses, *self.lines)):
            part.show()  # at once, or the card would shrink for one frame
        self._area.setVisible(bool(self._body.count()))
