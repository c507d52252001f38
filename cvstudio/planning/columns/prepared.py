"""The columns that give a model more than themselves: options, free text and spectra."""

import dataclasses
from collections.abc import Mapping

from msgspec.structs import replace

from cvstudio.data.inputs import Input, inputs_for
from cvstudio.data.table import Table
from cvstudio.data.task import Indices, Task
from cvstudio.errors import InputError, Mend
from cvstudio.i18n import Message, message, quoted
from cvstudio.planning.detect.spectra import find_spectrum
from cvstudio.planning.detect.words import is_worded, options_of, phrases_of
from cvstudio.planning.detection_cache import remembered
from cvstudio.planning.notes import Notes, data_mend, leave_out
from cvstudio.study import SEARCH_PREFIX, Prepare, Study

_FEWEST_WRITTEN_WAVELENGTHS = 3


def without_words(
    table: Table, study: Study, columns: list[str], useless: Mapping[str, str], notes: Notes
) -> tuple[list[str], dict[str, str]]:
    """The columns without the free text that is left out, and the `useless` ones without any that holds words.

    Free text is offered by itself, so that using it brings no ID back. Where there is nothing else, it is used.
    """
    words = [
        name
        for name, why in useless.items()
        if why in ("free_text", "identifier") and table.kinds[name] in ("category", "text")
    ]
    written = {*(study.prepare.texts or ()), *(study.prepare.options or ())}
    used = [
        name for name in words if name in written or (study.prepare.options is None and options_of(table.frame[name]))
    ]
    offered = [name for name in words if useless[name] == "free_text" and name not in used]
    if len(useless) == len(columns) and not used:
        used, offered = offered, []
    for name in offered:
        notes.left_out[name] = message("It is free text.")
        text = message(
            "“{column}” is free text, and was left out. If it is written before the outcome is known, its words can "
            "be used to predict.",
            column=name,
        )
        notes.add("free_text", "note", text, [name], data_mend(message("Use its words"), keep=[*study.data.keep, name]))
    others = {name: why for name, why in useless.items() if name not in (*used, *offered)}
    return [name for name in columns if name not in offered], others


def with_inputs(
    table: Table, study: Study, task: Task, columns: list[str], development: Indices, notes: Notes
) -> tuple[Study, Task]:
    """The study's preparation then names these columns, if there are any."""
    prepare = study.prepare
    for setting in ("wavelengths", "options", "texts"):
        for name in (name for name in getattr(prepare, setting) or () if name not in table.kinds):
            text = message(
                "The setting “{key}” names “{column}”, but “{file}” has no such column.",
                key=f"prepare.{setting}",
                column=name,
                file=table.name,
            )
            raise InputError(text, _mend(message("Remove it"), setting, None))
    words = [name for name in columns if task.kinds[name] in ("category", "text")]
    question = ("terms", words, prepare.options, prepare.texts, task.table_rows[development], len(task.y))
    terms = remembered(table, question, lambda: _terms(task, prepare, words, development))
    options, texts = ([name for name in terms if terms[name][0].part == part] for part in ("option", "phrase"))
    for name in options:
        text = message(
            "“{column}” lists the options that were ticked, so each became a yes/no of its own: {options}.",
            column=name,
            options=quoted(source.term for source in terms[name]),
        )
        others = [other for other in options if other != name]
        notes.add("options_split", "note", text, [name], _mend(message("Use whole answers"), "options", others))
    for name in texts:
        text = message(
            "The words of “{column}” are used. A note that was written once the outcome was known gives it away: "
            "check the phrases on the Model page.",
            column=name,
        )
        notes.add("text_used", "note", text, [name], leave_out(name, study.data))
    spectrum = _spectrum(task, study, columns, development, notes)
    prepare = replace(
        prepare,
        wavelengths=(spectrum[0], spectrum[-1]) if spectrum else prepare.wavelengths and None,
        options=tuple(options) or (prepare.options and None),
        texts=tuple(texts) or (prepare.texts and None),
    )
    inputs = inputs_for(task.frame, task.kinds, columns, prepare, terms)
    return replace(study, prepare=prepare), dataclasses.replace(task, inputs=inputs)


def _mend(label: Message, setting: str, value: list[str] | None) -> Mend:
    return Mend(label, {"prepare": {setting: value}})


def _terms(task: Task, prepare: Prepare, columns: list[str], development: Indices) -> dict[str, list[Input]]:
    terms: dict[str, list[Input]] = {}
    for name in columns:
        column, found = task.frame[name].iloc[development], []
        if name in (prepare.options or ()) or (prepare.options is None and name not in (prepare.texts or ())):
            found = options_of(column, is_certain=prepare.options is not None)
        is_text = prepare.texts is None and task.kinds[name] == "text" and not found and is_worded(column)
        if is_text or name in (prepare.texts or ()):
            found = phrases_of(column, len(task.y))
        terms |= {name: found} if found else {}
    return terms


def _spectrum(task: Task, study: Study, columns: list[str], development: Indices, notes: Notes) -> list[str]:
    written = study.prepare.wavelengths
    if written is None:
        run = find_spectrum(task.frame, task.kinds, columns, development)
    else:
        order = list(task.kinds)
        between = set(order[order.index(written[0]) : order.index(written[-1]) + 1] if written else ())
        places = [place for place, name in enumerate(columns) if name in between]
        run = columns[places[0] : places[-1] + 1] if len(places) >= _FEWEST_WRITTEN_WAVELENGTHS else []
        if written and (not run or not all(name in between and task.kinds[name] == "number" for name in run)):
            text = message(
                "A spectrum needs a run of number columns that are all used, from {columns}.", columns=quoted(written)
            )
            raise InputError(text, _mend(message("Remove it"), "wavelengths", None))
    if run:
        text = message(
            "The {count:,} columns from “{first_column}” to “{last_column}” were taken as a spectrum.",
            count=len(run),
            first_column=run[0],
            last_column=run[-1],
        )
        no_spectrum = Mend(message("They are no spectrum"), {"prepare": {"wavelengths": [], "spectra": None}})
        notes.add("spectrum", "note", text, mend=no_spectrum)
    elif _corrects_spectra(study):
        text = message(
            "There is no spectrum to correct. That takes a run of number columns that are named by their wavelengths. "
            "In a study file, “wavelengths” can name the first and the last."
        )
        if study.prepare.corrections:
            raise InputError(text, _mend(message("Do not correct"), "spectra", None))
        raise InputError(text, Mend(message("Use the recommended models"), {"models": None}))
    return run


def _corrects_spectra(study: Study) -> bool:
    own = ({**model.params, **((model.search and model.search.space) or {})} for model in study.models or ())
    return bool(study.prepare.corrections) or any(SEARCH_PREFIX + "spectra" in settings for settings in own)
