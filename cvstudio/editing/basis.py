"""Saying which columns are known when predicting."""

from collections.abc import Sequence

from cvstudio.editing.draft import Draft, Patch
from cvstudio.editing.roles import duration_patch, tasks_for
from cvstudio.targets import TARGETS


def confirmation_patch(draft: Draft, names: Sequence[str]) -> Patch:
    data = draft.written.data
    return {"data": {"keep": list(dict.fromkeys([*data.keep, *(name for name in names if name not in data.ignore)]))}}


def could_be_durations(draft: Draft, names: Sequence[str]) -> list[str]:
    """Those that the user may mark as the follow-up time of the target's event."""
    if draft.target.is_censored or not any(TARGETS[task].is_censored for task in tasks_for(draft)):
        return []
    if len(draft.class_shares) > 2 and draft.table.kinds[draft.data("target")] != "number":
        return []  # named kinds, such as species, are seldom ways in which follow-up ends
    numbers = {name: draft.table.frame[name].head(5000) for name in names if draft.table.kinds.get(name) == "number"}
    return [name for name, values in numbers.items() if values.nunique() > 3 and values.quantile(0.1) >= 0]


def follow_up_patch(draft: Draft, name: str) -> Patch:
    patch = duration_patch(draft, name)
    patch["data"] |= {"positive": None, "keep": [other for other in draft.written.data.keep if other != name]}
    return patch
