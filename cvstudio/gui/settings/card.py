"""What the panel's three cards have in common."""

from collections.abc import Callable
from functools import partial
from typing import Any

from cvstudio.editing.draft import Draft, Patch
from cvstudio.errors import InputError
from cvstudio.gui.settings.editor import Editor
from cvstudio.gui.settings.fields import NumberField
from cvstudio.gui.settings.form import Line, ProblemBox
from cvstudio.gui.widgets.basic import Card


class SettingsCard(Card):
    def __init__(self, title: str, editor: Editor) -> None:
        super().__init__(title)
        self.editor = editor
        self.body.setContentsMargins(12, 5, 6, 7)
        self.body.setSpacing(3)
        self._refusal = ProblemBox()
        self.body.addWidget(self._refusal)
        editor.changed.connect(partial(self._refusal.show_problem, None))

    def add_line(self, label: str, help: str, field: Any, patch: Callable[[Draft, Any], Patch]) -> Line:
        """`patch` gets the field's new value, or None to go back to the recommended one."""
        field.edited.connect(lambda value: self.editor.change(patch, value))
        line = Line(label, help, field, lambda: self.editor.change(patch, None))
        self.body.addWidget(line)
        if isinstance(field, NumberField):
            field.refused.connect(partial(self.refuse, line))
        return line

    def refuse(self, line: Line | None, problem: InputError) -> None:
        """Says why below the line, or else below the header."""
        self.body.removeWidget(self._refusal)
        self.body.insertWidget(self.body.indexOf(line) + 1 if line else 1, self._refusal)
        self._refusal.show_problem(problem)


def data_patch(setting: str) -> Callable[[Draft, Any], Patch]:
    return lambda draft, value: {"data": {setting: value}}
