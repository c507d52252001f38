"""Changing the splitter and the test set."""

import math
from typing import Any

from msgspec.structs import asdict, replace

from cvstudio.catalog.entry import Parameter
from cvstudio.catalog.splitters import MAX_SPLITS, SPLITTERS
from cvstudio.editing.draft import Draft, Patch
from cvstudio.errors import InputError
from cvstudio.i18n import N_, Message, message
from cvstudio.planning.notes import Notes
from cvstudio.planning.splitting.validation import completed_test_set
from cvstudio.study import Model, Splitter, TestSet
from cvstudio.targets import TARGETS

# The share that validates, of the rows left once the test set is taken, and the test set's share.
HOLDOUT_PRESETS = {"7:3": (0.3, 0), "8:2": (0.2, 0), "6:2:2": (0.25, 0.2), "98:1:1": (0.010101, 0.01)}
USUAL_SHARE = 0.2
SEED = Parameter(
    "seed",
    N_("Seed"),
    N_("Starts every random draw. The same seed gives the same splits and scores."),
    "integer",
    0,
    high=2**32 - 1,
    values=(0, 1, 2, 3, 42),
)
_FEW_REPEATS = 3
_ROWS_PER_FEATURE = 3


def why_not_splitter(draft: Draft, kind: str, inner: bool = False) -> Message | None:
    """An `inner` splitter must keep apart whatever the study's own does."""
    entry, subject, time = SPLITTERS[kind], draft.data("group"), draft.data("time") or draft.follows("file_order")
    related = any(map(draft.follows, ("together", "place", "related")))
    grouped = subject or related or draft.data("keep_copies_together")
    if inner and draft.splitter.kind == "time_series":
        subject, grouped, time = "", False, True
    elif inner and subject:
        time = ""
    if draft.task not in entry.tasks:
        return Message(TARGETS[draft.task].unsuited)
    if draft.plan and draft.plan.task.calendar and entry.keeps != "time":
        return message("A forecast is validated from rolling origins. Set the periods ahead to 0 to split otherwise.")
    if time and not subject and (entry.keeps in ("rows", "groups") or kind == "bootstrap"):
        return message("It would train on later rows than it predicts, and these rows depend on time.")
    if entry.keeps == "groups" and not grouped:
        return message("It needs groups. Choose a column under “Keep together” first.")
    if subject and (entry.keeps == "rows" or (entry.keeps == "time" and not time)):
        return message("It would put rows with the same “{column}” on both sides of a split.", column=subject)
    if entry.keeps == "rows" and related:
        return message("It would put replicates, or neighbouring places, on both sides of a split.")
    if entry.keeps == "rows" and grouped:
        return message("It would put copies of a row on both sides of a split.")
    units = draft.groups if entry.keeps == "groups" else draft.rows
    if entry.exhaustive and units:
        left_out = 2 if entry.parameters else 1
        if (count := math.comb(units, left_out)) > MAX_SPLITS:
            return message("It would make {count:,} splits, and the limit is {most:,}.", count=count, most=MAX_SPLITS)
        if units <= left_out:
            return message("There are too few groups: nothing would be left to train on.")
    return None


def _has_folds(splitter: Splitter) -> bool:
    return str(splitter.kind).endswith(("kfold", "time_series"))


def safe_splitter(draft: Draft, kind: str, present: Splitter) -> Splitter:
    """A kind picked from a list is shuffled and stratified, unlike scikit-learn's, and has few repeats."""
    rarest = min(draft.class_shares.values(), default=1) * draft.rows
    safe: dict[str, Any] = {"shuffle": True, "stratify": rarest > 1.5, "n_repeats": present.n_repeats or _FEW_REPEATS}
    if _has_folds(Splitter(kind)):
        most = draft.groups if SPLITTERS[kind].keeps == "groups" else None
        folds = (present.n_splits if _has_folds(present) else None) or 5
        safe["n_splits"] = max(2, min(folds, most or draft.rows))
    if kind != "time_series":
        safe["test_size"] = present.test_size if isinstance(present.test_size, float) else USUAL_SHARE
    taken = SPLITTERS[kind].parameters_for(draft.task)
    return Splitter(kind, **{name: value for name, value in safe.items() if name in taken})


def _writing(draft: Draft, splitter: Splitter) -> Patch:
    """A written splitter drops the recommended test set, and the forecast, so what is shown is written with it."""
    shown = draft.test_set.size if draft.written.test_set is None else None
    task = draft.plan and draft.plan.task
    ahead = {"forecast": {"steps": task.steps}} if task and task.series is not None else {}
    splitter = replace(splitter, test_size=None) if task and task.calendar else splitter
    return {"splitter": asdict(splitter)} | ahead | ({"test_set": {"size": shown}} if shown else {})


def splitter_patch(draft: Draft, kind: str) -> Patch:
    return _writing(draft, safe_splitter(draft, kind, draft.splitter))


def splitter_setting_patch(draft: Draft, name: str, value: Any) -> Patch:
    check_part(value)
    if name == "n_splits" and not (draft.written.splitter and draft.written.splitter.kind):
        # Without a kind, the method goes on following the subjects and the time order.
        adjusted = replace(draft.written.splitter or Splitter(), n_splits=value)
        return _writing(draft, adjusted) if adjusted.written() else {"splitter": None}
    return _writing(draft, replace(draft.splitter, **{name: value}))


def preset_patch(draft: Draft, preset: str) -> Patch:
    validation, test = HOLDOUT_PRESETS[preset]
    patch = _writing(draft, replace(draft.splitter, test_size=validation, train_size=None))
    return patch if draft.test_set.external and not test else patch | final_test_patch(size=test)


def present_preset(draft: Draft) -> str | None:
    sizes = (draft.splitter.test_size, draft.test_set.size or 0)
    matching = (name for name, preset in HOLDOUT_PRESETS.items() if preset == sizes and not draft.splitter.train_size)
    return next(matching, None)


def with_usual_inner_splits(model: Model) -> Model:
    return replace(model, search=model.search and replace(model.search, splitter=None))


def final_test_patch(size: float | None = None, file: str | None = None) -> Patch:
    return {"test_set": {"size": size, "file": file, "cohorts": None}}


def final_test_setting_patch(draft: Draft, name: str, value: Any) -> Patch:
    check_part(value)
    size = value if name == "size" else draft.test_set.size
    return {"test_set": {name: value, "size": size or USUAL_SHARE}}


def check_part(size: Any) -> None:
    if isinstance(size, float) and size >= 1:
        raise InputError(message("That would be all the rows. Type a share below 100%."))


def recommended_test_patch(draft: Draft) -> Patch:
    if draft.written.splitter is None or draft.plan is None:
        return {"test_set": None}
    size = completed_test_set(draft.plan.task, replace(draft.written, splitter=None, test_set=None), Notes()).size
    return {"test_set": asdict(TestSet(size)) if size else None}


def fold_rules(draft: Draft) -> Message | None:
    """The rules of thumb for the number of folds."""
    if draft.plan is None or not str(draft.splitter.kind).endswith("kfold"):
        return None
    near = max(2, round(math.log(draft.rows)))
    most = draft.rows // (_ROWS_PER_FEATURE * len(draft.plan.study.data.features or [""]))
    if most < near:
        return message("Rules of thumb: about {near} (log n), but rows are few.", near=near)
    return message(
        "Rules of thumb: about {near} (log n), and at most {most:,}.",
        near=near,
        most=most,
    )
