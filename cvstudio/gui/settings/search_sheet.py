"""One model's search: its kind, its space, and what it will cost."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from cvstudio.analysis.workload import Workload, model_workload
from cvstudio.catalog.searches import SEARCHES, candidate_count
from cvstudio.editing.draft import Draft
from cvstudio.editing.models import model_name, model_patch
from cvstudio.editing.searches import SearchDraft
from cvstudio.gui.jobs.background import Background
from cvstudio.gui.settings.choices import Choice, Option
from cvstudio.gui.settings.editor import Editor
from cvstudio.gui.settings.fields import Flag
from cvstudio.gui.settings.form import WIDE, Form, Line, stack
from cvstudio.gui.settings.sheets import Folded, Sheet
from cvstudio.gui.settings.space_line import SpaceLine
from cvstudio.gui.settings.validation_card import show_splitter, splitter_options
from cvstudio.gui.shell.progress import duration_text
from cvstudio.gui.widgets.basic import Button, Label, LinkButton
from cvstudio.i18n import _, ngettext
from cvstudio.study import SEARCH_PREFIX, Search


class SearchSheet(Sheet):
    def __init__(self, editor: Editor, parent: QWidget, draft: Draft, place: int, worker_count: int) -> None:
        super().__init__(_("Tuning"), editor, parent, width=740)
        self.search = SearchDraft(draft, place, Search())
        self._worker_count = worker_count
        self._background = Background(self)
        self._add_method(model_name(draft, place))
        self._add_space()
        self.cost = Label(role="muted")
        self.stop = Button(_("Do not tune"), self._stop, _("Use the model's own settings again."))
        self.footer.takeAt(0)
        self.footer.insertWidget(0, self.cost, 1)
        self.footer.insertWidget(1, self.stop)

    def _add_method(self, name: str) -> None:
        self.kind = Choice([Option(key, _(entry.label), _(entry.help)) for key, entry in SEARCHES.items()])
        self.kind.edited.connect(lambda kind: self._write(self.search.with_kind(kind)))
        self._kind_line = Line(_("Search"), _("How candidates are chosen."), self.kind, self._forget_kind, WIDE)
        self.form = Form(lambda name, value: self._write(self.search.with_setting(name, value)), WIDE)
        nested = _("Search inside each training set (nested)")
        self.nested = Flag(nested)
        self.nested.edited.connect(lambda on: self._write(replace(self.search.written, nested=on)))
        nested_help = _(
            "The rows that score the model then play no part in tuning it. Slower, but the score is honest."
        )
        self.inner = Choice()
        self.inner.edited.connect(lambda kind: self._write(self.search.with_inner(kind)))
        self._inner_line = Line(
            _("Inner splits"),
            _("How each training set is split again to compare the candidates."),
            self.inner,
            lambda: self._write(self.search.with_inner(None)),
            WIDE,
        )
        self.inner_form = Form(lambda name, value: self._write(self.search.with_inner_setting(name, value)), WIDE)
        lines = (self._kind_line, self.form, Line(nested, nested_help, self.nested), self._inner_line, self.inner_form)
        self.add_card(_("Tune {model}", model=name), *lines)

    def _add_space(self) -> None:
        card, search = self.add_card(_("Settings to search")), self.search
        self.usual = LinkButton(_("Use the recommended values"), self._forget_space)
        card.header.addWidget(self.usual)
        self.lines = {name: SpaceLine(name, parameter) for name, parameter in search.parameters.items()}
        preparation = [name for name in self.lines if name.startswith(SEARCH_PREFIX)]
        for name, line in self.lines.items():
            line.edited.connect(partial(self._edit_values, name))
            if name not in preparation and name not in search.advanced:
                card.body.addWidget(line)
        self.folds: list[Folded] = []
        for title, names in ((_("preparation settings"), preparation), (_("advanced settings"), list(search.advanced))):
            if names:
                layout = stack(holder := QWidget())
                for name in names:
                    layout.addWidget(self.lines[name])
                self.folds.append(fold := Folded(title, holder, self))
                fold.set_open(bool(search.space.keys() & set(names)) or not (search.has_usual_space or self.folds[1:]))
                card.body.addWidget(fold)

    def show_draft(self, draft: Draft) -> None:
        place = self.search.place
        if [model.kind for model in draft.models[place:][:1]] != [self.search.model.kind]:
            self.reject()
            return
        planned = draft.planned_model(place)
        search = self.search = SearchDraft(draft, place, (planned and planned.search) or self.search.planned)
        self.kind.show_value(search.kind)
        why = _("A grid suits up to three settings, a random search more, and halving suits costly models.")
        self._kind_line.mark.show_state(search.written.kind is not None, why)
        self.form.show_values(search.own_parameters, search.written.written(), search.written.written())
        self.nested.show_value(search.written.nested)
        self.inner.set_options(splitter_options(draft, inner=True))
        self.inner.show_value(search.inner.kind)
        self._inner_line.setVisible(search.written.nested)
        why = _("It keeps groups, time order and class shares as the study's own splits do.")
        self._inner_line.mark.show_state(search.written.splitter is not None, why)
        show_splitter(self.inner_form, draft, search.inner)
        self.usual.setVisible(search.written.space is not None and search.has_usual_space)
        for line in self.lines.values():
            line.show_search(search)
        self._estimate()
        self.fit_soon()

    def done(self, result: int) -> None:
        super().done(result)
        if self.editor.draft is self.search.draft and self.search.written.space == {}:
            self._write(None)

    def _estimate(self) -> None:
        session, planned = self.editor.session, self.search.draft.planned_model(self.search.place)
        if session.plan and planned and planned.search and not session.busy:
            count = candidate_count(planned.search)
            self._background.start(partial(model_workload, session.plan, planned), partial(self._show_cost, count))
        else:
            self._background.cancel()
            self.cost.setText(_("Counting…") if session.busy else "")

    def _show_cost(self, candidates: int, load: Workload) -> None:
        self.cost.setText(
            ngettext(
                "{count:,} candidate · {fits:,} fits · about {time}",
                "{count:,} candidates · {fits:,} fits · about {time}",
                candidates,
                fits=load.fits,
                time=duration_text(load.seconds / self._worker_count),
            )
        )

    def _write(self, search: Search | None) -> None:
        self.editor.change(model_patch, self.search.place, replace(self.search.model, search=search))

    def _edit_values(self, name: str, values: Any) -> None:
        self._write(self.search.with_values(name, values))

    def _forget_kind(self) -> None:
        written = self.search.written
        self._write(Search(None, written.space, written.nested, written.splitter))

    def _forget_space(self) -> None:
        self._write(replace(self.search.written, space=None))

    def _stop(self) -> None:
        self.accept()
        self._write(None)
