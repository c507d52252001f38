"""Models made of other models. A member's own settings are written as in "knn.n_neighbors"."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from cvstudio.catalog.call import Call
from cvstudio.catalog.entry import AUTO, Parameter
from cvstudio.catalog.models.entry import Context, Member, ModelEntry, Shape
from cvstudio.catalog.models.smooth import GAUSSIAN_PROCESS
from cvstudio.catalog.models.trees import QUICK_TREES
from cvstudio.i18n import N_
from cvstudio.study import TaskKind, Value
from cvstudio.targets import CLASSES, NUMBERS, Classes, Numbers, Ordered

THOROUGH = "thorough_blend"
_VOTERS: dict[TaskKind, list[Value]] = {
    Classes.kind: ["logistic", "knn", "random_forest"],
    Ordered.kind: ["ordinal_logistic", "knn", "random_forest"],
    Numbers.kind: ["ridge", "knn", "random_forest"],
}
_STOPPED = {"n_estimators": 300, "stop_early": True, "min_child_samples": AUTO, "reg_lambda": 1.0, "max_bin": 63}
_SAMPLED = _STOPPED | {"n_estimators": 400, "colsample_bytree": 0.7, "subsample": 0.8}
_SYNTHETIC = {"landmarks": "synthetic"}
# Members that the blend has besides the catalog's models as they come: each one's label, kind and settings.
_BLEND_VARIANTS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "logistic": (N_("Logistic regression"), "logistic", {"C": AUTO}),
    "ordinal_logistic": (N_("Ordinal logistic regression"), "ordinal_logistic", {"C": AUTO}),
    "ridge": (N_("Ridge"), "ridge", {"alpha": AUTO}),
    "kernel_focused": (N_("Kernel model, focused"), "kernel", _SYNTHETIC | {"n_components": 100, "relevance": 0.4}),
    "kernel_broad": (N_("Kernel model, broad"), "kernel", _SYNTHETIC | {"sharpness": 0.3}),
    "kernel_sharp": (N_("Kernel model, sharp"), "kernel", _SYNTHETIC | {"sharpness": 1.0, "relevance": 0.6}),
    "extra_trees": (N_("Extra trees"), "extra_trees", {"n_estimators": 40}),
    "quick_trees": (N_("Extra trees, quick"), "quick_trees", {"n_estimators": 24, "max_features": 1.0}),
    "trees_after_line": (
        N_("Extra trees after a straight line"),
        "quick_trees",
        {"n_estimators": 24, "max_features": 0.6, "after_line": True},
    ),
    "gaussian_process": (N_("Gaussian process"), "gaussian_process", {}),
    "lightgbm_shallow": (N_("LightGBM, shallow"), "lightgbm", _STOPPED | {"num_leaves": 4, "colsample_bytree": 0.5}),
    "lightgbm_medium": (N_("LightGBM, medium"), "lightgbm", _SAMPLED | {"num_leaves": 8, "learning_rate": 0.12}),
    "lightgbm_tiny": (N_("LightGBM, tiny trees"), "lightgbm", _SAMPLED | {"num_leaves": 3, "learning_rate": 0.2}),
    "lightgbm_bold": (
        N_("LightGBM, bold steps"),
        "lightgbm",
        _SAMPLED | {"num_leaves": 8, "learning_rate": 0.15, "reg_lambda": 0.05, "colsample_bytree": 0.9},
    ),
    "lightgbm_random": (N_("LightGBM, random cuts"), "lightgbm", _STOPPED | {"num_leaves": 12, "extra_trees": True}),
    "lightgbm_deep": (
        N_("LightGBM, deep"),
        "lightgbm",
        _STOPPED | {"num_leaves": 24, "learning_rate": 0.07, "colsample_bytree": 0.4, "subsample": 0.7, "max_bin": 127},
    ),
    "mlp_small": (
        N_("Neural network, small"),
        "mlp",
        {"hidden_layer_sizes": [24], "solver": "lbfgs", "alpha": 3.0, "max_iter": 60},
    ),
}
LINEAR_MEMBER: dict[TaskKind, str] = {Classes.kind: "logistic", Ordered.kind: "ordinal_logistic", Numbers.kind: "ridge"}
# The planner writes out the members that suit a table. These stand in a study that sets others' settings only.
_BLENDED: list[str] = ["splines", "kernel", "lightgbm_random", "extra_trees"]
_THOROUGH: list[str] = [
    *("splines", "kernel_focused", "kernel_broad", "kernel_sharp", "gaussian_process", "quick_trees"),
    *("trees_after_line", "lightgbm_medium", "lightgbm_tiny", "lightgbm_bold", "mlp_small"),
]
BAGS = Parameter(
    "bags",
    N_("Bags"),
    N_("Each member that draws at random is fitted this many times and averaged. The time grows in step."),
    "integer",
    2,
    low=1,
    high=100,
    values=(1, 2, 4, 8),
)


@dataclass(frozen=True)
class _Roster:
    """The members that an ensemble may have, and those that it has unless others are named."""

    offered: Mapping[str, Member]
    usual: Mapping[TaskKind, list[Value]]
    needs_probabilities: bool = True

    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(
            Parameter(
                "members",
                N_("Members"),
                N_("The models that are combined. Each has settings of its own."),
                "models",
                usual,
                tasks=(task,),
                choices={name: member.label for name, member in self.offered.items() if self._suits(member, task)},
            )
            for task, usual in self.usual.items()
        )

    def _suits(self, member: Member, task: TaskKind) -> bool:
        is_usable = task in NUMBERS or not self.needs_probabilities or member.entry.gives_probabilities({})
        return task in member.entry.tasks and not member.entry.is_baseline and is_usable

    def members(self, params: Mapping[str, Any], task: TaskKind) -> dict[str, Member]:
        chosen = {}
        for name in params.get("members", self.usual.get(task, ())):
            own = {key.removeprefix(f"{name}."): value for key, value in params.items() if key.startswith(f"{name}.")}
            chosen[name] = self.offered[name]._replace(params={**self.offered[name].params, **own})
        return chosen

    def with_members(self, call: Call, context: Context) -> Call:
        members = self.members(call.kwargs, context.task)
        call.kwargs = {name: value for name, value in call.kwargs.items() if name != "members" and "." not in name}
        call.args = ([(name, member.entry.call(member.params, context)) for name, member in members.items()],)
        return call

    def _of_shape(self, shape: Shape, params: Mapping[str, Any]) -> list[Member]:
        return list(self.members(params, Classes.kind if shape.classes > 1 else Numbers.kind).values())

    def seconds(self, fits: Callable[[Member], float]) -> Callable[[Shape, Mapping[str, Any]], float]:
        return lambda shape, params: sum(
            fits(member) * member.entry.seconds(shape, member.params) for member in self._of_shape(shape, params)
        )

    def extra_bytes(self, shape: Shape, params: Mapping[str, Any]) -> float:
        return max(member.entry.extra_bytes(shape, member.params) for member in self._of_shape(shape, params))


def _tunes_itself(member: Member) -> bool:
    return member.entry.tunes_itself(member.params)


def combined_models(singles: Mapping[str, ModelEntry]) -> tuple[ModelEntry, ...]:
    plain = {key: Member(entry.label, entry, {}) for key, entry in singles.items()}
    kinds = {**singles, "quick_trees": QUICK_TREES, "gaussian_process": GAUSSIAN_PROCESS}
    offered = plain | {name: Member(label, kinds[kind], own) for name, (label, kind, own) in _BLEND_VARIANTS.items()}
    blended, thorough = (
        _Roster(
            offered,
            {
                task: [linear, *(name for name in others if task in offered[name].entry.tasks)]
                for task, linear in LINEAR_MEMBER.items()
            },
        )
        for others in (_BLENDED, _THOROUGH)
    )
    voters = _Roster(plain, _VOTERS)
    stacked = replace(voters, needs_probabilities=False)

    def blend(call: Call, context: Context) -> Call:
        # It hands its own inner splits to the members.
        return blended.with_members(call, replace(context, inner_splits=[]))

    def bagged_blend(call: Call, context: Context) -> Call:
        bags, members = call.kwargs.pop(BAGS.name, BAGS.default), thorough.members(call.kwargs, context.task)
        call = thorough.with_members(call, replace(context, inner_splits=[]))
        call.args = (
            [
                (name, Call("cvstudio.estimators.bagged.Bagged", one, bags) if members[name].entry.seeded else one)
                for name, one in call.args[0]
            ],
        )
        return call

    def bagged_seconds(shape: Shape, params: Mapping[str, Any]) -> float:
        bags = params.get(BAGS.name, BAGS.default)
        return thorough.seconds(
            lambda member: (1.6 if _tunes_itself(member) else 5) * (bags if member.entry.seeded else 1)
        )(shape, params)

    def vote(call: Call, context: Context) -> Call:
        if context.task in CLASSES:
            call.kwargs.setdefault("voting", "soft")
        return voters.with_members(call, context)

    def stack(call: Call, context: Context) -> Call:
        call.kwargs["cv"] = context.inner_splits
        # Members are fitted on parts of the rows, within which no safe splits are known, so they choose nothing.
        return stacked.with_members(call, replace(context, inner_splits=[]))

    usual = ModelEntry(
        key="blend",
        weighs_members=True,
        label=N_("Blend"),
        help=N_("Weighs linear, smooth and boosted models by how well they predict. Usually the most accurate."),
        sentence=N_("a blend with non-negative weights chosen on inner splits of the training rows"),
        estimators={
            Classes.kind: "cvstudio.estimators.blend.BlendClassifier",
            Numbers.kind: "cvstudio.estimators.blend.BlendRegressor",
        },
        assemble=blend,
        tunes_itself=lambda params: True,
        parameters=blended.parameters(),
        advanced=(),
        fits_closely=True,
        members=blended.members,
        flexibility=10,
        extra_bytes=blended.extra_bytes,
        seconds=blended.seconds(lambda member: 1 if _tunes_itself(member) else 3),
    )
    return (
        usual,
        replace(
            usual,
            key=THOROUGH,
            label=N_("Thorough blend"),
            help=N_("What Try harder adds: a blend of more members, each tuned and bagged. Several times slower."),
            sentence=N_(
                "a blend of members averaged over random seeds, with non-negative weights chosen on inner splits of "
                "the training rows"
            ),
            assemble=bagged_blend,
            parameters=(BAGS, *thorough.parameters()),
            members=thorough.members,
            needs_inner_splits=True,
            extra_bytes=thorough.extra_bytes,
            seconds=bagged_seconds,
        ),
        ModelEntry(
            key="voting",
            label=N_("Voting"),
            help=N_("Averages the predictions of several models."),
            sentence=N_("a voting ensemble"),
            estimators={
                Classes.kind: "sklearn.ensemble.VotingClassifier",
                Numbers.kind: "sklearn.ensemble.VotingRegressor",
            },
            assemble=vote,
            parameters=voters.parameters(),
            fits_closely=True,
            members=voters.members,
            flexibility=9,
            gives_probabilities=lambda params: params.get("voting") != "hard",
            extra_bytes=voters.extra_bytes,
            seconds=voters.seconds(lambda member: 1),
        ),
        ModelEntry(
            key="stacking",
            label=N_("Stacking"),
            help=N_("Learns how to weigh several models, from their out-of-fold predictions."),
            sentence=N_("a stacked ensemble, weighed on out-of-fold predictions"),
            estimators={
                Classes.kind: "sklearn.ensemble.StackingClassifier",
                Numbers.kind: "sklearn.ensemble.StackingRegressor",
            },
            assemble=stack,
            target_units="standard",
            parameters=stacked.parameters(),
            fits_closely=True,
            why_not_in_time=N_("Stacking would learn from later rows than it predicts. Use voting instead."),
            members=stacked.members,
            flexibility=10,
            needs_inner_splits=True,
            extra_bytes=stacked.extra_bytes,
            seconds=stacked.seconds(lambda member: 9),
        ),
    )
