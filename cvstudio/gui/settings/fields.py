"""A widget for each type of parameter. Each has `show_value`, and signals `edited` only for what the user does."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QWidget

from cvstudio.catalog.entry import Parameter
from cvstudio.editing.values import typed_value, value_text
from cvstudio.errors import InputError
from cvstudio.gui.settings.choices import Choice, ColumnChoice, Combo, Option
from cvstudio.gui.widgets.basic import clear, plain_caption
from cvstudio.i18n import _
from cvstudio.study import Param, Value

_USUAL: dict[str, tuple[Param, ...]] = {
    "size": (0.1, 0.2, 0.25, 0.3, 0.4, 0.5),
    "integer": (1, 2, 3, 4, 5, 10, 20, 100),
}


class Flag(QCheckBox):
    edited = Signal(object)

    def __init__(self, text: str = "") -> None:
        super().__init__(plain_caption(text))
        self.clicked.connect(lambda: self.edited.emit(self.isChecked()))

    def show_value(self, value: Any) -> None:
        self.setChecked(bool(value))


class NumberField(Combo):
    """Usual values to pick, or any to type. Emptied, it gives None."""

    refused = Signal(object)  # an InputError

    def __init__(self, parameter: Parameter) -> None:
        super().__init__()
        self._parameter, self._shown = parameter, ""
        self.setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setCompleter(None)  # type: ignore[arg-type]
        line = self.lineEdit()
        assert line is not None
        self._line = line
        default = [] if parameter.default is None else [parameter.default]
        usual = [*(parameter.values or _USUAL.get(parameter.type, ())), *default]
        numbers = sorted(value for value in usual if isinstance(value, int | float) and parameter.accepts(value))
        self.addItems(list(dict.fromkeys(value_text(parameter, value) for value in [*parameter.choices, *numbers])))
        line.setPlaceholderText(value_text(parameter, parameter.default) or _("automatic"))
        line.editingFinished.connect(self._commit)
        self.activated.connect(self._commit)

    def text_of(self, value: Any) -> str:
        return value_text(self._parameter, value)

    def value_of(self, text: str) -> Any:
        return typed_value(self._parameter, text)

    def set_empty_text(self, text: str) -> None:
        self._line.setPlaceholderText(text)

    def offer(self, values: Sequence[Any]) -> None:
        """In place of the usual values."""
        texts, typed = [*map(self.text_of, values)], self.currentText()
        if texts != [self.itemText(place) for place in range(self.count())]:
            self.clear()
            self.addItems(texts)
            self.setEditText(typed)

    def show_value(self, value: Any) -> None:
        text = self.text_of(value)
        # A plan that arrives must not wipe what is being typed.
        if text != self._shown or not (self.hasFocus() and self._line.isModified()):
            self.setCurrentIndex(self.findText(text))
            self.setEditText(text)
        self._shown = text

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._commit()
        else:
            super().keyPressEvent(event)

    def _commit(self) -> None:
        text = self.currentText()
        self._line.setModified(False)
        if text == self._shown:
            return
        try:
            self.edited.emit(self.value_of(text))
        except InputError as problem:
            self.setEditText(self._shown)
            self.refused.emit(problem)


class Ticks(QWidget):
    """Any number of the choices, given in the choices' order."""

    edited = Signal(object)

    def __init__(self, choices: Mapping[Value, str], per_line: int = 2) -> None:
        super().__init__()
        self.boxes: dict[Value, Flag] = {}
        self._per_line, self._grid = per_line, QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(3)
        self.offer({value: _(label) for value, label in choices.items()})

    def offer(self, texts: Mapping[Value, str]) -> None:
        """In place of the choices. The texts are shown as they are."""
        if list(texts) != list(self.boxes):
            clear(self._grid)
            self.boxes = {value: Flag(text) for value, text in texts.items()}
            for place, box in enumerate(self.boxes.values()):
                self._grid.addWidget(box, *divmod(place, self._per_line))
                box.edited.connect(self._ticked)

    @property
    def ticked(self) -> list[Value]:
        return [value for value, box in self.boxes.items() if box.isChecked()]

    def show_value(self, values: Sequence[Any] | None) -> None:
        for value, box in self.boxes.items():
            box.setChecked(value in (values or ()))

    def _ticked(self) -> None:
        self.edited.emit(self.ticked)


Field = Flag | NumberField | Ticks | Choice | ColumnChoice


def field_for(parameter: Parameter) -> Field:
    if parameter.type == "flag":
        return Flag(_(parameter.label))
    if parameter.type == "models":
        return Ticks(parameter.choices)
    if parameter.type == "column" and not parameter.choices:
        return ColumnChoice(_("Choose a column"))
    if parameter.type in ("choice", "column"):
        return Choice([Option(value, _(label)) for value, label in parameter.choices.items()], _("automatic"))
    return NumberField(parameter)
