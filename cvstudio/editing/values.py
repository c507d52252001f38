"""Settings as people type and read them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from itertools import groupby

from cvstudio.catalog.entry import Parameter
from cvstudio.errors import InputError
from cvstudio.i18n import Message, _, message
from cvstudio.study import Param, Range

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_DASH = re.compile(r"(?<=\d)(?:\s+-\s+|\s*[–—~到至]\s*)(?=\d)")
_SHORTEST_RUN, MOST_COUNTED = 6, 1_000


def value_text(parameter: Parameter, value: Param | None) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        return " × ".join(map(str, value))
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    if isinstance(value, str):
        return _(parameter.choices[value]) if value in parameter.choices else value
    if parameter.type == "size" and isinstance(value, float):
        return f"{100 * value:.10g}%"
    return f"{value:.12g}"


def typed_number(text: str) -> float:
    plain = _plain(text)
    digits = plain.replace(",", "" if _THOUSANDS.fullmatch(plain) else ".").removesuffix("%")
    try:
        number = float(Decimal(digits).scaleb(-2 if plain.endswith("%") else 0))
    except (InvalidOperation, ArithmeticError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(message("“{text}” is not a number. Type one such as 5 or 0.1.", text=text.strip()))
    return number


def typed_value(parameter: Parameter, text: str) -> Param | None:
    """None, for no text, stands for the standard value."""
    plain = _plain(text)
    if not plain:
        return None
    for key, label in parameter.choices.items():
        if plain.casefold() in (str(key).casefold(), _plain(_(label)).casefold()):
            return key
    value: Param
    if parameter.type == "layers":
        value = [_whole_if_it_can_be(typed_number(part)) for part in re.split(r"\s*[x×*,;、 ]\s*", plain)]
    else:
        number = typed_number(plain)
        is_share = parameter.type == "size" and (plain.endswith("%") or plain in ("1.0", "1,0"))
        value = number if is_share or parameter.type == "number" else _whole_if_it_can_be(number)
    if not parameter.accepts(value) or (isinstance(value, int) and value < parameter.low):
        raise InputError(_what_is_allowed(parameter, plain))
    return value


def values_text(parameter: Parameter, values: Iterable[Param]) -> str:
    """A long run of whole numbers is written as it can be typed: 1-30."""
    parts = []
    runs = groupby(enumerate(values), lambda pair: pair[1] - pair[0] if type(pair[1]) is int and pair[1] >= 0 else None)
    for offset, run in runs:
        texts = [value_text(parameter, value) for _place, value in run]
        is_long = offset is not None and _SHORTEST_RUN <= len(texts) <= MOST_COUNTED
        parts += [f"{texts[0]}-{texts[-1]}"] if is_long else texts
    return ", ".join(parts)


def typed_values(parameter: Parameter, text: str) -> list[Param]:
    parts = re.split(r"[,;、]" if parameter.type == "layers" else r"[,;、\s]", _DASH.sub("-", _plain(text)))
    if any(re.fullmatch(r"0\d+", part) for part in parts):
        raise InputError(message("Commas separate the values here. Write numbers as 1000 or 0.05."))
    values: list[Param] = []
    for one in (one for part in parts for one in _counted_out(part)):
        value = typed_value(parameter, one)
        # One row is not the same as a share of 1.0.
        if value is not None and repr(value) not in map(repr, values):
            values.append(value)
    return values


def _counted_out(part: str) -> list[str]:
    """Each whole number of a range such as 1-30."""
    if not (ends := re.fullmatch(r"(\d+)-(\d+)", part)):
        return [part]
    first, last = sorted(map(int, ends.groups()))
    if last - first >= MOST_COUNTED:
        raise InputError(
            message("“{text}” is over {most:,} values. Use a shorter range.", text=part, most=MOST_COUNTED)
        )
    return [*map(str, range(first, last + 1))]


def typed_range(kind: str, low: str, high: str) -> Range:
    ends = [typed_number(low), typed_number(high)]
    if kind != "integer":
        return Range(**{kind: (ends[0], ends[1])})  # type: ignore[arg-type]
    if not all(end.is_integer() for end in ends):
        raise InputError(message("A range of whole numbers needs a whole number at each end."))
    return Range(integer=(int(ends[0]), int(ends[1])))


def _plain(text: str) -> str:
    """Chinese keyboards type wide digits and marks."""
    return re.sub(r"\s+%", "%", unicodedata.normalize("NFKC", text).replace("。", ".").strip())


def _whole_if_it_can_be(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _what_is_allowed(parameter: Parameter, text: str) -> Message:
    values = {"text": text, "low": parameter.low, "high": parameter.high}
    if parameter.type == "size":
        values["low"] = max(1, parameter.low)
        return message("“{text}” cannot be used. Type a share such as 20%, or a count from {low:g}.", **values)
    if parameter.type == "number":
        if parameter.high == math.inf:
            return message("“{text}” cannot be used. Type a number of {low:g} or more.", **values)
        return message("“{text}” cannot be used. Type a number from {low:g} to {high:g}.", **values)
    if parameter.high == math.inf:
        return message("“{text}” cannot be used. Type a whole number of {low:,.0f} or more.", **values)
    return message("“{text}” cannot be used. Type a whole number from {low:,.0f} to {high:,.0f}.", **values)
