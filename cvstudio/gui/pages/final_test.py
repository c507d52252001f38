"""The Final test page: a page of results, and the button that reveals the test set."""

from cvstudio.analysis.results import ModelResult
from cvstudio.gui.jobs.workbench import Workbench
from cvstudio.gui.pages.equation_offer import EquationOfferCard
from cvstudio.gui.pages.results import ResultsPage
from cvstudio.gui.widgets.asking import ask
from cvstudio.gui.widgets.basic import Button, Card, Label, row
from cvstudio.i18n import _
from cvstudio.report.blocks.view import Page


class FinalTestPage(ResultsPage):
    def __init__(self, bench: Workbench, page: Page) -> None:
        super().__init__(bench, page)
        self.reveal = Button(_("Reveal the test set…"), self._reveal, primary=True)
        self._obstacle = Label(role="muted")
        self._card = Card()
        self._chosen_model = Label()
        self._card.body.addWidget(self._chosen_model)
        self._card.body.addLayout(row(self.reveal, None))
        self._card.body.addWidget(self._obstacle)
        self.lines.insertWidget(1, self._card)
        self.lines.insertWidget(1, EquationOfferCard(bench))
        session = self.session
        for signal in (session.results_changed, session.study_changed, session.plan_changed, bench.runner.changed):
            signal.connect(self._offer_reveal)
        self._offer_reveal()

    def _model(self) -> ModelResult | None:
        results = self.session.chosen_results
        return results.chosen if results and len(results.plan.test) else None

    def _offer_reveal(self) -> None:
        model = self._model()
        self._card.setVisible(model is not None)
        if model:
            said = _(
                "The chosen model is {model}. To test another, choose it on the Model page first.", model=model.name
            )
            self._chosen_model.setText(said)
        obstacle = ""
        if self.session.stale:
            obstacle = _("The settings have changed. Run the study again before you look at the test set.")
        elif self.bench.runner.occupied:
            obstacle = _("Wait for the work in progress to finish.")
        self._obstacle.setText(obstacle)
        self._obstacle.setVisible(bool(obstacle))
        self.reveal.setEnabled(not obstacle)

    def _reveal(self) -> None:
        model, again = self._model(), self.session.test_revealed
        assert model is not None
        detail = (
            _("You have looked before. Each further look makes the score more hopeful, and the report will list it.")
            if again
            else _("This cannot be undone. The score is fair only if you change nothing because of it.")
        )
        question = _("Score every model on the test set, with {model} as the headline?", model=model.name)
        if ask(self, question, detail, [_("Reveal")]) == 0:
            self.bench.reveal(model.id)
