"""The first card: what is predicted, and how rows belong together."""

from typing import Any

from PySide6.QtCore import Qt

from cvstudio.editing.draft import Draft
from cvstudio.editing.roles import (
    ROLE_HELP,
    structure_patch,
    structure_reason,
    task_patch,
    tasks_for,
    unnamed_structure,
)
from cvstudio.gui.settings.card import SettingsCard, data_patch
from cvstudio.gui.settings.choices import Choice, ColumnChoice, Option
from cvstudio.gui.settings.editor import Editor
from cvstudio.gui.settings.fields import Flag
from cvstudio.gui.settings.follow_up_lines import FollowUpLines
from cvstudio.gui.settings.form import Line
from cvstudio.gui.settings.row_lines import RowLines
from cvstudio.gui.settings.target_lines import CutOffLines
from cvstudio.gui.widgets.basic import Label, plain_tip
from cvstudio.i18n import _
from cvstudio.targets import TARGETS

_NAME_WIDTH = 190


class DataCard(SettingsCard):
    def __init__(self, editor: Editor) -> None:
        super().__init__(_("1  Data"), editor)
        self.file, self.summary = Label(role="muted"), Label(role="muted")
        self.file.setWordWrap(False)
        self.file.setContentsMargins(0, 0, 4, 0)
        self.header.addWidget(self.file)
        self.body.addWidget(self.summary)
        self.target = ColumnChoice(_("Choose a column"))
        self.target.edited.connect(editor.session.set_target)
        self.lines = {"target": Line(_("Predict"), _(ROLE_HELP["target"]), self.target)}
        self.body.addWidget(self.lines["target"])
        self.task = Choice()
        self.lines["task"] = self.add_line(
            _("Predict as"),
            _("Whether the target names classes, measures an amount, or says if an event happened."),
            self.task,
            task_patch,
        )
        self.positive = Choice()
        self.lines["positive"] = self.add_line(
            _("Looking for"),
            _("The positive class: the one that recall, precision and the threshold are about."),
            self.positive,
            data_patch("positive"),
        )
        self.cut_off, self.follow_up = CutOffLines(self), FollowUpLines(self)
        self.group, self.time = ColumnChoice(none=_("none")), ColumnChoice(none=_("none"))
        self.copies = Flag(_("Keep copied rows together"))
        self._add_structure("group", _("Keep together"), _(ROLE_HELP["group"]), self.group)
        self._add_structure("time", _("Time order"), _(ROLE_HELP["time"]), self.time)
        self._add_structure(
            "keep_copies_together",
            _("Keep copied rows together"),
            _("Identical rows stay on one side of every split, so that no model is validated on a row that it saw."),
            self.copies,
        )
        self.rows = RowLines(self)

    def _add_structure(self, setting: str, label: str, help: str, field: Any) -> None:
        self.lines[setting] = self.add_line(
            label, help, field, lambda draft, value: structure_patch(draft, setting, value)
        )

    def refresh(self) -> None:
        table, draft = self.editor.session.table, self.editor.draft
        name = path.name if (path := self.editor.session.path) else ""
        self.file.setText(self.file.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _NAME_WIDTH))
        self.file.setToolTip(plain_tip(str(path or "")))
        self.summary.setText(self._summary())
        self.summary.setVisible(table is not None)
        self.target.set_columns(list(table.kinds) if table else [])
        self.target.show_value(draft.data("target") if draft else None)
        self.target.setToolTip(plain_tip(self.target.currentText()))
        self.target.setEnabled(table is not None)
        self._show_lines(draft)
        self.follow_up.show_draft(draft)
        self.rows.show_draft(draft)
        if draft:
            self._show_draft(draft)

    def _show_lines(self, draft: Draft | None) -> None:
        shown = dict.fromkeys(self.lines, False)
        if draft:
            written, everything = draft.written.data, self.editor.shows_all
            is_in_doubt = draft.table.kinds.get(draft.data("target")) == "number"
            is_in_doubt |= bool(draft.data("duration")) or draft.target.is_ordered
            shown |= {
                "task": len(tasks_for(draft)) > 1 and (everything or is_in_doubt or written.task is not None),
                "positive": len(draft.class_shares) == 2 and not draft.target.is_censored,
                "group": True,
                "time": True,
                "keep_copies_together": everything
                or bool(draft.data("keep_copies_together"))
                or written.keep_copies_together is not None,
            }
        for setting, line in self.lines.items():
            line.setVisible(shown[setting] or setting == "target")
        has_cut_off = (
            draft and shown["positive"] and (self.editor.shows_all or draft.written.decision.threshold is not None)
        )
        self.cut_off.show_draft(draft if has_cut_off else None)

    def _summary(self) -> str:
        session, draft = self.editor.session, self.editor.draft
        if session.table is None:
            return ""
        rows, columns = session.table.frame.shape
        if draft is None or draft.plan is None:
            return _("{rows:,} rows · {columns:,} columns", rows=rows, columns=columns)
        return _(
            "{rows:,} rows · {used:,} of {columns:,} columns used",
            rows=int((draft.plan.task.table_rows < rows).sum()),
            used=len(draft.plan.study.data.features or ()),
            columns=columns,
        )

    def _show_draft(self, draft: Draft) -> None:
        kinds, target = draft.table.kinds, draft.data("target")
        self.summary.setToolTip(plain_tip(draft.reason("columns")))
        self.task.set_options(
            [Option(kind, _(TARGETS[kind].label), _(TARGETS[kind].help)) for kind in tasks_for(draft)]
        )
        self.task.show_value(draft.task)
        labels = self.follow_up.event if draft.target.is_censored else self.positive
        labels.set_options(
            [
                Option(label, _("{label} ({share:.0%})", label=label, share=share))
                if share >= 0.01
                else Option(label, _("{label} (under 1%)", label=label))
                for label, share in draft.class_shares.items()
            ]
        )
        written = draft.written.data.positive
        planned = draft.plan.study.data.positive if draft.plan else None
        labels.show_value(written if written in draft.class_shares else planned)
        self.group.set_columns([name for name in kinds if name != target])
        self.time.set_columns([name for name, kind in kinds.items() if name != target and kind in ("date", "number")])
        self.group.show_value(draft.data("group") or "", unnamed_structure(draft, "group"))
        self.time.show_value(draft.data("time") or "", unnamed_structure(draft, "time"))
        self.copies.show_value(draft.data("keep_copies_together"))
        for setting in self.lines.keys() - {"target"}:
            changed = getattr(draft.written.data, setting) is not None
            self.lines[setting].mark.show_state(changed, draft.reason(setting) or structure_reason(draft, setting))
