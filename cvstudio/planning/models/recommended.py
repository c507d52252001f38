"""The models that a study gets unless it names its own, with settings that suit the table's size and shape."""

from cvstudio.catalog.entry import AUTO
from cvstudio.catalog.models import MODELS
from cvstudio.catalog.models.combined import LINEAR_MEMBER, THOROUGH
from cvstudio.data.task import Task
from cvstudio.planning.follow_up.models import follow_up_models
from cvstudio.planning.models.spectra import spectrum_models
from cvstudio.planning.splitting.validation import MEDIUM, SMALL, VERY_LARGE
from cvstudio.study import Model, Param, Prepare

_MOST_COLUMNS_TO_BEND = 500  # beyond this, a table is treated as spectra or omics
_MOST_CELLS_TO_BEND = 4_000_000  # each number becomes seven
_MOST_CELLS_TO_BLEND = 30_000_000
_MOST_COLUMNS_TO_BOOST_OFTEN = 2_000  # beyond this, LightGBM would take nearly all of the blend's time
_MOST_CLASSES_TO_BOOST_OFTEN = 6
_MOST_ROWS_PER_TREE = 30_000
_TREES = ("quick_trees", "trees_after_line")
_ROWS_FOR_USUAL_LEAVES = 200
# Below so many training rows, a library's own default leaves the model unable to work.
_FEWEST_ROWS = {"knn": 5, "lightgbm": 40, "gradient_boosting": 40}
_FEWEST_ROWS_TO_SPLIT_LEVELS = 400  # LightGBM wants 100 on each side, and a split is seldom even


def recommended_models(task: Task, prepare: Prepare, rows: int) -> list[Model]:
    """From the plainest to the most accurate. `rows` is the size of a training set."""
    if task.target.is_censored:
        return follow_up_models(task, prepare, rows)
    width = _width(task, prepare)
    models = [*spectrum_models(task, prepare, rows), _plain_model(task, rows, width)]
    models += map(Model, _further_linear(task, rows, width))
    models.append(_boosting(task, rows, width))
    if rows < VERY_LARGE and rows * width <= _MOST_CELLS_TO_BLEND:
        models.append(_blend(task, rows, width))
    return models


def standard_models(task: Task, prepare: Prepare, rows: int) -> list[Model]:
    """The recommended ones, and then other kinds whose own defaults do not suit every table."""
    if task.target.is_censored:
        return recommended_models(task, prepare, rows)
    boosting = _for_few_rows("gradient_boosting", rows) if rows < _ROWS_FOR_USUAL_LEAVES else {}
    if rows >= MEDIUM and task.policy != "rows":
        # Its own early stopping would cut through groups and time.
        boosting["early_stopping"] = False
    return [
        *recommended_models(task, prepare, rows),
        Model("knn", params=_for_few_rows("knn", rows) if rows < 15 else {}),
        Model("tree", params={"max_depth": 12} if rows > VERY_LARGE else {}),
        _forest(task, rows, task.prepared_width(prepare)),
        Model("gradient_boosting", params=boosting),
        _thorough_blend(task, rows, _width(task, prepare)),
    ]


def unwritten_settings(model: Model, task: Task, prepare: Prepare, rows: int) -> dict[str, Param]:
    """What a model gets unless the study says otherwise, which a library's model does only where it could not work."""
    if model.kind in _BLENDS and not any(name == "members" or "." in name for name in _named(model)):
        return _BLENDS[model.kind](task, rows, _width(task, prepare)).params
    needed = _for_few_rows(model.kind, rows) if rows < _FEWEST_ROWS.get(model.kind, 0) else {}
    if model.kind == "lightgbm" and rows < _FEWEST_ROWS_TO_SPLIT_LEVELS:
        needed |= _for_levels(task, rows)
    return {name: value for name, value in needed.items() if name not in _named(model)}


def _for_few_rows(kind: str, rows: int) -> dict[str, Param]:
    if kind == "knn":
        return {"n_neighbors": max(1, rows // 3)}
    return {"min_child_samples" if kind == "lightgbm" else "min_samples_leaf": max(2, rows // 10)}


def _for_levels(task: Task, rows: int) -> dict[str, Param]:
    """LightGBM's limits on splitting a category, which reach its own 100 and 10 as the rows grow."""
    if task.numeric_inputs == len(task.inputs) or rows >= 2000:
        return {}
    return {"min_data_per_group": max(1, rows // 20), "cat_smooth": min(10.0, rows / 50)}


def _named(model: Model) -> set[str]:
    return {*model.params, *((model.search and model.search.space) or ())}


def _width(task: Task, prepare: Prepare) -> int:
    return min(filter(None, [task.prepared_width(prepare), prepare.select]))


def _further_linear(task: Task, rows: int, width: int) -> list[str]:
    is_wide, curves = width > min(rows, _MOST_COLUMNS_TO_BEND), width * _outputs(task)
    bends = task.numeric_inputs > 0 and curves <= _MOST_COLUMNS_TO_BEND and rows * curves <= _MOST_CELLS_TO_BEND
    return ["lasso"] * (is_wide and rows < MEDIUM) + ["splines"] * bends


def _plain_model(task: Task, rows: int, width: int) -> Model:
    """Without a fitting penalty, a linear model is wild unless rows far outnumber columns."""
    if task.target.has_classes:
        kind = "ordinal_logistic" if task.target.is_ordered else "logistic"
        return Model(kind, params={} if rows > 10 * width else {"C": AUTO})
    return Model("linear") if rows > 20 * width else Model("ridge", params={"alpha": AUTO})


def _column_share(width: int, most: float = 0.7) -> float:
    """A tree's time grows with the columns that it tries, and beyond a hundred or so it gains little."""
    return min(most, max(0.01, round(100 / width, 2)))


def _boosting(task: Task, rows: int, width: int) -> Model:
    params: dict[str, Param] = {"colsample_bytree": _column_share(width), "reg_lambda": 1.0}
    if rows < MEDIUM:
        # Amounts gain more from further rounds than probabilities do, which soon grow too sure.
        params |= {"n_estimators": 130} if task.target.is_amount else {"learning_rate": 0.07}
        params |= {"num_leaves": min(31, max(6, rows // 60)), "min_child_samples": min(20, max(3, rows // 100))}
        params |= {"subsample": 0.8, "max_bin": 127, **_for_levels(task, rows)}
    elif rows >= 4 * VERY_LARGE:
        # So many rows do not overfit this soon, and a third of them is plenty for one tree.
        params |= {"n_estimators": 80, "learning_rate": 0.2, "num_leaves": 63, "subsample": 0.33}
    elif rows >= VERY_LARGE:
        params |= {"n_estimators": 400, "num_leaves": 63, "stop_early": True}
    return Model("lightgbm", params=params)


def _outputs(task: Task) -> int:
    """Beyond two classes without an order, each has its own curves, and its own tree in every round of boosting."""
    return task.target.class_count if task.target.class_count > 2 and not task.target.is_ordered else 1


def _blend(task: Task, rows: int, width: int) -> Model:
    members = [LINEAR_MEMBER[task.kind], *_further_linear(task, rows, width), "kernel_focused"]
    has_many_classes = _outputs(task) > _MOST_CLASSES_TO_BOOST_OFTEN
    if rows >= MEDIUM and not has_many_classes:
        # Fully grown trees are slow and large on many rows.
        members += ["lightgbm_random", "lightgbm_deep"]
    elif has_many_classes or (width > rows and width * _outputs(task) > _MOST_COLUMNS_TO_BOOST_OFTEN):
        members += _TREES
    else:
        members += ["lightgbm_medium", *_TREES]
    return Model("blend", params=_sized_members(members, rows, width))


def _thorough_blend(task: Task, rows: int, width: int) -> Model:
    usual = MODELS["blend"].members(_blend(task, rows, width).params, task.kind)
    boosts = any(member.entry.ensemble == "boosting" for member in usual.values())
    further = [
        name
        for name, member in MODELS[THOROUGH].members({}, task.kind).items()
        if name not in (*usual, "splines")
        and (boosts or member.entry.ensemble != "boosting")
        and (name not in ("mlp_small", "gaussian_process") or width <= _MOST_COLUMNS_TO_BEND)
    ]
    return Model(THOROUGH, params=_sized_members([*usual, *further], rows, width))


def _sized_members(members: list[str], rows: int, width: int) -> dict[str, Param]:
    params: dict[str, Param] = {}
    if rows >= SMALL:
        params |= {"lightgbm_medium.num_leaves": min(31, max(8, rows // 150)), "kernel_focused.n_components": 200}
    if rows >= MEDIUM:
        params |= {"lightgbm_random.num_leaves": 31, "lightgbm_deep.num_leaves": 63}
        params |= {f"{name}.min_samples_leaf": 5 for name in _TREES}
    for name, most in zip(_TREES, (1.0, 0.6), strict=True):
        if (share := _column_share(round(3 * width / most), most)) < most:
            params[f"{name}.max_features"] = share
    if width > _MOST_COLUMNS_TO_BEND // 2:
        params |= {f"{name}.colsample_bytree": _column_share(width) for name in members if name.startswith("lightgbm")}
    return {"members": [*members], **{name: params[name] for name in params if name.partition(".")[0] in members}}


_BLENDS = {"blend": _blend, THOROUGH: _thorough_blend}


def _forest(task: Task, rows: int, width: int) -> Model:
    params: dict[str, Param] = {}
    if task.target.is_amount and (rows >= MEDIUM or width > 50):
        params["max_features"] = 0.33
    if rows >= MEDIUM:
        params["min_samples_leaf"] = 5
    if rows > 2 * _MOST_ROWS_PER_TREE:
        params["max_samples"] = _MOST_ROWS_PER_TREE
    return Model("random_forest", params=params)
