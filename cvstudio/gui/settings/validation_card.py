"""The second card: how the rows are split, and the final test set."""

from functools import partial
from pathlib import Path
from typing import Any

from cvstudio.catalog.entry import Parameter
from cvstudio.catalog.splitters import SPLITTERS
from cvstudio.editing import forecast, splitting
from cvstudio.editing.draft import Draft, Patch
from cvstudio.gui.settings.card import SettingsCard
from cvstudio.gui.settings.choices import Choice, Option, suitable_first
from cvstudio.gui.settings.cohorts_sheet import CohortsSheet, choose_external_file
from cvstudio.gui.settings.editor import Editor
from cvstudio.gui.settings.fields import NumberField
from cvstudio.gui.settings.forecast_lines import ForecastLines
from cvstudio.gui.settings.form import Form, Line
from cvstudio.gui.widgets.basic import Label, plain_tip
from cvstudio.i18n import N_, _
from cvstudio.study import Splitter

_TEST_SIZE = Parameter("size", N_("Test size"), N_("The share or number of rows that is locked away."), "size")
_TEST_STRATIFY = Parameter(
    "stratify", N_("Keep class shares in the test set"), N_("Give the test set the same share of each class."), "flag"
)


def splitter_options(draft: Draft, inner: bool = False) -> list[Option]:
    return suitable_first(
        Option(key, _(entry.label), _(entry.help), splitting.why_not_splitter(draft, key, inner))
        for key, entry in SPLITTERS.items()
    )


def show_splitter(form: Form, draft: Draft, splitter: Splitter) -> None:
    entry, target = SPLITTERS.get(splitter.kind or ""), draft.data("target")
    columns = [name for name in draft.table.kinds if name != target]
    settled = ("test_size", "gap") if forecast.steps_of(draft) else ()  # by the periods ahead
    shown = [one for name, one in entry.parameters_for(draft.task).items() if name not in settled] if entry else []
    form.show_values(shown, splitter.written(), columns=columns)


class ValidationCard(SettingsCard):
    def __init__(self, editor: Editor) -> None:
        super().__init__(_("2  Validation"), editor)
        self.seed = NumberField(splitting.SEED)
        self.seed.edited.connect(lambda seed: editor.session.apply({"seed": seed}))
        self.seed.refused.connect(partial(self.refuse, None))
        self.seed.setFixedWidth(72)
        self._seed_line = Line(
            _(splitting.SEED.label), _(splitting.SEED.help), self.seed, lambda: self.seed.edited.emit(None), 34
        )
        self.header.addWidget(self._seed_line)
        self.forecast = ForecastLines(self)
        self.method = Choice()
        self.method_line = self.add_line(
            _("Method"), _("How the rows are split into training and validation."), self.method, self._method_patch
        )
        self.preset = Choice(_preset_options(), _("Other sizes"))
        self._preset_line = self.add_line(
            _("Ratio"), _("Training to validation, and to the final test set."), self.preset, splitting.preset_patch
        )
        self.form = Form(partial(self.editor.change, splitting.splitter_setting_patch))
        self.body.addWidget(self.form)
        self.test = Choice()
        self.test_line = self.add_line(
            _("Final test"),
            _("Rows that are locked away first, and used once at the end to score the chosen model."),
            self.test,
            self._test_patch,
        )
        self.sheet: CohortsSheet | None = None
        self.test_form = Form(self._edit_test)
        self.hint = Label(role="hint")
        for widget in (self.test_form, self.hint):
            self.body.addWidget(widget)

    def refresh(self) -> None:
        draft = self.editor.draft
        self.setEnabled(draft is not None)
        self.forecast.show_draft(draft)
        self._preset_line.setVisible(bool(draft and draft.splitter.kind == "holdout"))
        self.seed.show_value(draft.written.seed if draft else None)
        self._seed_line.mark.show_state(bool(draft and draft.written.seed))
        self._seed_line.setVisible(bool(draft and (self.editor.shows_all or draft.written.seed)))
        if draft:
            self._show_splitter(draft)
            self._show_test_set(draft)
        else:
            self.hint.setText(_("Once you choose what to predict, a method that suits your data is recommended."))
            for choice, line, form in (
                (self.method, self.method_line, self.form),
                (self.test, self.test_line, self.test_form),
            ):
                choice.show_value(None)
                line.mark.show_state(False)
                form.show_values([], {})
        self.hint.setVisible(bool(self.hint.text()))

    def _show_splitter(self, draft: Draft) -> None:
        splitter, reason = draft.splitter, draft.reason("splitter")
        self.method.set_options(splitter_options(draft))
        self.method.show_value(splitter.kind)
        self.method.setToolTip(plain_tip(self.method.currentText()))
        self.method_line.mark.show_state(draft.written.splitter is not None, reason)
        self.preset.show_value(splitting.present_preset(draft))
        show_splitter(self.form, draft, splitter)
        rules = _("With n rows, about log n folds; and so few that each fold has at least three rows per feature.")
        self.form.show_note("n_splits", str(splitting.fold_rules(draft) or ""), rules)
        if draft.written.splitter is None and not self.editor.shows_all:
            self.form.hide()
        if reason and draft.written.splitter is None:
            self.hint.setText(_("Recommended. {reason}", reason=reason))
        else:
            self.hint.setText(_(SPLITTERS[splitter.kind].help) if splitter.kind in SPLITTERS else "")

    def _show_test_set(self, draft: Draft) -> None:
        test_set, files = draft.test_set, draft.test_set.external
        names = ", ".join(one.name or Path(one.file).name for one in files)
        self.test.set_options(
            [
                Option("none", _("none"), _("All rows are used for training and validation.")),
                Option("rows", _("Part of the rows"), _("A share of this table is locked away.")),
                *([Option("file", names, _("External validation"))] if files else []),
                Option("cohorts", _("Add, name or remove files…"), _("Each file is scored as a cohort of its own."))
                if files
                else Option(
                    "browse",
                    _("External validation…"),
                    _("A second file with the same columns, such as another hospital's."),
                ),
            ]
        )
        self.test.show_value("file" if files else "rows" if test_set.size else "none")
        self.test_line.mark.show_state(draft.written.test_set is not None, draft.reason("test_set"))
        in_time = draft.plan is not None and draft.plan.task.policy == "time"
        shown = [_TEST_SIZE, *([_TEST_STRATIFY] if draft.target.has_strata and not in_time else [])]
        self.test_form.show_values(shown if test_set.size else [], test_set.written())

    def _method_patch(self, draft: Draft, kind: str | None) -> Patch:
        if kind is None:
            return {"splitter": None}
        return {} if kind == draft.splitter.kind else splitting.splitter_patch(draft, kind)

    def _test_patch(self, draft: Draft, source: str | None) -> Patch:
        if source is None:
            return splitting.recommended_test_patch(draft)
        if source in ("none", "rows"):
            size = draft.test_set.size or forecast.usual_test_size(draft) or splitting.USUAL_SHARE
            return splitting.final_test_patch(0 if source == "none" else size)
        self._show_test_set(draft)
        if source == "cohorts":
            self.sheet = CohortsSheet(self.editor, self.window())
            self.sheet.pop_up()
        file = source == "browse" and choose_external_file(self.window())
        return splitting.final_test_patch(file=str(file)) if file else {}

    def _edit_test(self, name: str, value: Any) -> None:
        self.editor.change(splitting.final_test_setting_patch, name, value)


def _preset_options() -> list[Option]:
    return [
        Option(name, name, _("Training, validation and a final test set.") if test else _("Training and validation."))
        for name, (_validation, test) in splitting.HOLDOUT_PRESETS.items()
    ]
