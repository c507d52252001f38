"""Changing what is predicted, and the part that each column plays."""

from collections.abc import Sequence
from typing import Literal

from cvstudio.catalog.splitters import SPLITTERS
from cvstudio.editing.draft import Draft, Patch
from cvstudio.editing.splitting import why_not_splitter, with_usual_inner_splits
from cvstudio.i18n import N_, Message, _, message
from cvstudio.planning.follow_up.recognition import MOST_STATES
from cvstudio.study import Kind, TaskKind, patched
from cvstudio.targets import TARGETS

Role = Literal["feature", "target", "group", "time", "left_out"]
ROLE_LABELS: dict[Role, str] = {
    "feature": N_("Feature"),
    "target": N_("Target"),
    "group": N_("Together"),
    "time": N_("Time order"),
    "left_out": N_("Left out"),
}
ROLE_HELP: dict[Role, str] = {
    "feature": N_("Models may predict from this column."),
    "target": N_("The column that models learn to predict."),
    "group": N_("Rows with the same value, such as a patient's visits or a sample's scans, are never split up."),
    "time": N_("The column that puts the rows in order, so that models are validated on later rows."),
    "left_out": N_("Models do not see this column."),
}
_AFRESH = dict.fromkeys(("metrics", "splitter", "models", "analyses", "decision", "forecast"))
_SINGLE_ROLES: tuple[Role, ...] = ("time", "group", "target")
_REPLACED_BY = {"time": ("time_parts", "file_order"), "group": ("related", "together", "place")}


def roles(draft: Draft) -> dict[str, Role]:
    found: dict[str, Role] = dict.fromkeys(draft.table.kinds, "feature")
    found.update(dict.fromkeys(found.keys() & _left_out(draft), "left_out"))
    return found | {draft.data(role): role for role in _SINGLE_ROLES if draft.data(role) in found}


def _left_out(draft: Draft) -> set[str]:
    data, plan = draft.written.data, draft.plan
    if data.features is not None:
        return {*data.ignore, *(draft.table.kinds.keys() - set(data.features))}
    by_checks = plan.left_out.keys() - set(plan.written.data.ignore) if plan else set()
    return {*data.ignore, *(by_checks - set(data.keep))}


def why_not_role(draft: Draft | None, names: Sequence[str], role: Role) -> Message | None:
    if role in _SINGLE_ROLES and len(names) > 1:
        return message("Only one column can have this role.")
    if draft is None:
        return None if role == "target" else message("Choose the target first.")
    if role != "target" and list(names) == [draft.data("target")]:
        return message("This is the target. Choose another target first.")
    if role == "time" and draft.table.kinds[names[0]] not in ("date", "number"):
        return message("Only dates and numbers can put the rows in order.")
    if role == "left_out" and list(names) in ([draft.data("group")], [draft.data("time")]):
        return message("Models do not see this column. It only decides how the rows are split.")
    return None


def role_patch(draft: Draft, names: Sequence[str], role: Role) -> Patch:
    """For any role but the target. Among several columns, the target, subject and time keep their roles."""
    if role in ("group", "time"):
        return structure_patch(draft, role, names[0])
    data, now = draft.written.data, roles(draft)
    freed = [now[name] for name in names if len(names) == 1 and now[name] in ("group", "time")]
    chosen = dict.fromkeys(name for name in names if now[name] in ("feature", "left_out", *freed))
    ignore = [name for name in data.ignore if name not in chosen]
    keep = [name for name in data.keep if name not in chosen]
    if role == "left_out":
        return {"data": {"ignore": [*ignore, *chosen], "keep": keep}}
    # A column that was only left out by hand goes back under the checks, which may know better.
    insisted = {name for name in chosen if now[name] != "feature"}.difference(data.ignore).union(data.keep)
    patch = structure_patch(draft, freed[0], "") if freed else {"data": {}}
    patch["data"] |= {"ignore": ignore, "keep": keep + [name for name in chosen if name in insisted]}
    if data.features is not None:
        patch["data"]["features"] = list(dict.fromkeys([*data.features, *chosen]))
    return patch


def structure_patch(draft: Draft, setting: str, value: str | bool | None) -> Patch:
    """Set the group, the time or keep_copies_together. Chosen splitters that might ignore it are dropped."""
    data = draft.written.data
    changes: Patch = {setting: value} | dict.fromkeys(_REPLACED_BY.get(setting, ()))
    if value and isinstance(value, str):
        changes |= {other: "" for other in ("group", "time") if other != setting and draft.data(other) == value}
        changes["keep"] = [name for name in data.keep if name != value]
        if data.features is not None:
            changes["features"] = [name for name in data.features if name != value]
    kind = draft.written.splitter and draft.written.splitter.kind
    after = Draft(patched(draft.written, {"data": changes}), draft.table, draft.plan)
    unordered = kind == "time_series" and setting == "time" and not value
    patch: Patch = {"data": changes}
    if value if setting == "group" else setting == "time" and not value:  # later rows are then no longer meant
        changes["series"], patch["forecast"] = None, None
    if kind in SPLITTERS and (value is None or unordered or why_not_splitter(after, kind)):
        patch["splitter"] = None
    if draft.written.models and value != draft.data(setting):
        patch["models"] = [with_usual_inner_splits(model) for model in draft.written.models]
    return patch


def tasks_for(draft: Draft) -> list[TaskKind]:
    """The kinds of target that the chosen column could be."""
    kinds, target = draft.table.kinds, draft.data("target")
    has_a_time = any(kind in ("number", "date") and name != target for name, kind in kinds.items())
    could_be_status = draft.target.is_censored or (has_a_time and 0 < len(draft.class_shares) <= MOST_STATES)
    could_be_ordered = draft.target.is_ordered or (target in kinds and draft.table.frame[target].nunique() > 2)
    return [
        task
        for task, kind in TARGETS.items()
        if (could_be_ordered or not kind.is_ordered)
        and (could_be_status or not kind.is_censored)
        and (kinds.get(target) == "number" or not kind.is_amount)
    ]


def task_patch(draft: Draft, task: TaskKind | None) -> Patch:
    """Whatever suits only the other task goes back to its recommended value."""
    if task == draft.task:
        return {"data": {"task": task}}
    changes: Patch = {"task": task, "positive": None}
    if task and TARGETS[task].is_censored and draft.written.data.duration == "":
        changes["duration"] = None
    return {"data": changes} | _AFRESH


def duration_patch(draft: Draft, name: str | None) -> Patch:
    """Choosing a follow-up time makes it a follow-up study, and choosing none ends that."""
    changes: Patch = {"duration": name, "task": None, "start": None, "event_date": None, "horizon": None}
    changes |= dict.fromkeys(("horizons", "entry", "time_unit", "visit", "landmark"))
    if name:
        changes["target"] = draft.data("target")
    is_same_task = draft.target.is_censored and name != ""
    return {"data": changes} | ({} if is_same_task else _AFRESH)


def kinds_patch(names: Sequence[str], kind: Kind | None) -> Patch:
    """None lets the reader decide again."""
    return {"data": {"kinds": dict.fromkeys(names, kind)}}


_FOUND_OR_NOT = {
    "group": ("subject_found", N_("No column seems to join several rows into a group.")),
    "time": ("time_found", N_("The target does not seem to depend on the order of any column.")),
    "keep_copies_together": ("copied_rows", N_("No more rows are identical than chance or the groups explain.")),
}


def structure_reason(draft: Draft, setting: str) -> str:
    """Why the planner chose, or did not choose, a group, a time or to keep copies together."""
    if draft.plan is None or setting not in _FOUND_OR_NOT:
        return ""
    code, not_found = _FOUND_OR_NOT[setting]
    found = {finding.code: str(finding.message) for finding in draft.plan.findings}
    assumed = next((found[design] for design in _REPLACED_BY.get(setting, ()) if design in found), "")
    if not draft.data(setting):
        return assumed or _(not_found)
    return found.get(code) or found.get("subjects_and_time", "")


def unnamed_structure(draft: Draft, setting: str) -> str:
    """What the subject's or the time's list shows in place of a column."""
    labels = {"file_order": _("the file's order"), "together": _("replicates"), "place": _("regions")}
    labels["related"] = _("found from the rows")
    designs = (design for design in _REPLACED_BY[setting] if design in labels and draft.follows(design))
    return "" if draft.data(setting) else labels.get(next(designs, ""), "")
