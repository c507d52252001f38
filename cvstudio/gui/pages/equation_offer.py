"""The card that offers an equation as the chosen model of a manuscript."""

from cvstudio.gui.jobs.workbench import Workbench
from cvstudio.gui.widgets.basic import Button, Card, Label, plain_caption, row
from cvstudio.report.sentences.equation_offer import EquationOffer, equation_offer


class EquationOfferCard(Card):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, session = bench, bench.session
        self._offer: EquationOffer | None = None
        self._text, self.button = Label(), Button("", self._accept)
        self.body.addLayout(line := row(self._text, self.button))
        line.setStretch(0, 1)
        for signal in (session.results_changed, session.plan_changed, session.options_changed, bench.runner.changed):
            signal.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        session, self._offer = self._bench.session, None
        if session.report_options.manuscript and not session.stale and (results := session.chosen_results):
            self._offer = equation_offer(results)
        self.setVisible(self._offer is not None)
        if self._offer:
            self._text.setText(self._offer.text)
            self.button.setText(plain_caption(str(self._offer.mend.label)))
            self.button.setEnabled(not self._bench.runner.occupied)

    def _accept(self) -> None:
        if offer := self._offer:
            (self._bench.try_out if offer.needs_run else self._bench.mend)(offer.mend)
