"""Giving one model other columns than the rest get."""

from collections.abc import Sequence
from itertools import compress

from msgspec.structs import asdict

from cvstudio.catalog.entry import NONE
from cvstudio.catalog.models.existing import columns_used, named_columns, score_column
from cvstudio.catalog.regression import id_parts, with_terms
from cvstudio.i18n import Message, message, plural_message, quoted
from cvstudio.study import Model, Prepare, Study

Places = slice | list[int]
_MOST_NAMED = 2


class PrepareSome(Prepare, frozen=True):
    """Choosing columns is the first step of preparation, so whatever tells preparations apart allows for it."""

    columns: tuple[str, ...] = ()


def preparation_of(model: Model, study: Study) -> Prepare:
    shared, prepare = study.data.features or [], study.prepare
    if score_column(model):
        # A competitor is neither selected from, combined nor rebalanced.
        prepare = Prepare(prepare.impute, scale=NONE if model.params.get("as_is") else "standard")  # type: ignore[arg-type]
    elif not model.without and all(named_columns(one) is None for one in (model, *(study.models or ()))):
        return prepare
    return PrepareSome(**asdict(prepare), columns=tuple(columns_used(model, shared)))


def uses(prepare: Prepare, columns: Sequence[str]) -> list[bool]:
    own = set(prepare.columns if isinstance(prepare, PrepareSome) else columns)
    return [name in own for name in columns]


def own_names(prepare: Prepare, columns: Sequence[str]) -> list[str]:
    return list(compress(columns, uses(prepare, columns)))


def own_places(prepare: Prepare, columns: Sequence[str], numbers: int, width: int) -> tuple[Places, Places]:
    """Of the numbers and of the categories that are prepared, in a matrix that starts with so many numbers."""
    if isinstance(prepare, PrepareSome) and len(columns) != width:
        raise ValueError("a model with columns of its own needs the name of each")
    if all(used := uses(prepare, columns)):
        return slice(0, numbers), slice(numbers, width)
    return [at for at in range(numbers) if used[at]], [at for at in range(numbers, width) if used[at]]


def id_suffix(model: Model) -> str:
    own = [*(f"+{name}" for name in named_columns(model) or ()), *(f"-{name}" for name in model.without)]
    return "".join([*own, *id_parts(model)])


def qualified(label: Message, model: Model) -> Message:
    """A kind's name, with what sets this model's columns apart."""
    if column := score_column(model):
        return message("“{column}” alone", column=column)
    label = with_terms(label, model)
    if model.columns is not None:
        kept = columns_used(model, [])
        if len(kept) <= _MOST_NAMED:
            return message("{model} on {columns}", model=label, columns=quoted(kept))
        return plural_message("{model} on {count:,} column", "{model} on {count:,} columns", len(kept), model=label)
    if len(model.without) > _MOST_NAMED:
        count = len(model.without)
        return plural_message(
            "{model} without {count:,} column", "{model} without {count:,} columns", count, model=label
        )
    return message("{model} without {columns}", model=label, columns=quoted(model.without)) if model.without else label
