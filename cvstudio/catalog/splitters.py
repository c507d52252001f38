"""The ways to split rows into training and validation."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from cvstudio.catalog.call import Call
from cvstudio.catalog.entry import Entry, Parameter, by_key
from cvstudio.i18n import N_
from cvstudio.study import Splitter
from cvstudio.targets import STRATIFIED

MAX_SPLITS = 100_000


@dataclass(frozen=True, kw_only=True)
class SplitterEntry(Entry):
    path: str  # its class in sklearn.model_selection, or the full path of another
    # What stays on one side of a split. "policy" is whatever the data calls for: groups, else time, else rows.
    keeps: Literal["rows", "groups", "time", "policy", "column"] = "rows"
    stratified: bool = False
    exhaustive: bool = False  # every possible validation set, each trained on all other rows

    def call(self, splitter: Splitter, seed: int, column: Any = None) -> Call:
        """`column` holds the folds, for the kind that reads them from the table."""
        if self.keeps == "column":
            return Call(self.path, column)
        settings = {key: value for key, value in splitter.written().items() if key not in ("kind", "method")}
        is_ours = "." in self.path
        if is_ours or settings.get("shuffle") or "n_repeats" in settings or self.key.endswith("shuffle_split"):
            settings["random_state"] = seed
        return Call(self.path if is_ours else f"sklearn.model_selection.{self.path}", **settings)


_FOLDS = Parameter(
    "n_splits",
    N_("Folds (k)"),
    N_("How many parts the rows are cut into. Each validates once."),
    "integer",
    5,
    low=2,
    high=MAX_SPLITS,
)
_DRAWS = Parameter(
    "n_splits", N_("Splits"), N_("How many times the rows are drawn at random."), "integer", 10, low=1, high=MAX_SPLITS
)
_SHUFFLE = Parameter(
    "shuffle",
    N_("Shuffle first"),
    N_("Mix the rows before cutting, so that their order in the file does not matter."),
    "flag",
    False,
)
_REPEATS = Parameter(
    "n_repeats",
    N_("Repeats"),
    N_("How many times the folds are shuffled and cut again."),
    "integer",
    10,
    low=1,
    high=MAX_SPLITS,
)
_VALIDATION_SIZE = Parameter(
    "test_size", N_("Validation size"), N_("The share or number that is held out for validation."), "size"
)
_TRAINING_SIZE = Parameter(
    "train_size", N_("Training size"), N_("The share or number to train on. Without it, all the rest train."), "size"
)
_SIZES = (_VALIDATION_SIZE, _TRAINING_SIZE)

SPLITTERS = by_key(
    SplitterEntry(
        key="holdout",
        label=N_("Hold-out"),
        help=N_("One split, such as 7:3 or 8:2. Quick, and precise enough for very large tables."),
        sentence=N_("Models were trained on one part of the rows and validated on the part that was held out."),
        path="cvstudio.script_library.splitting.HoldOut",
        keeps="policy",
        parameters=(
            *_SIZES,
            Parameter(
                "stratify",
                N_("Keep class shares"),
                N_("Give both parts the same share of each class."),
                "flag",
                False,
                tasks=STRATIFIED,
            ),
        ),
    ),
    SplitterEntry(
        key="kfold",
        label=N_("K-fold"),
        help=N_("Every row validates once. The usual choice for predicting a number."),
        sentence=N_("Performance was estimated by {n_splits}-fold cross-validation."),
        path="KFold",
        parameters=(_FOLDS, _SHUFFLE),
    ),
    SplitterEntry(
        key="stratified_kfold",
        label=N_("Stratified k-fold"),
        help=N_("K-fold with the same class shares in each fold. The usual choice for classes."),
        sentence=N_("Performance was estimated by stratified {n_splits}-fold cross-validation."),
        path="StratifiedKFold",
        parameters=(_FOLDS, _SHUFFLE),
        tasks=STRATIFIED,
        stratified=True,
    ),
    SplitterEntry(
        key="repeated_kfold",
        label=N_("Repeated k-fold"),
        help=N_("K-fold several times over, so that one lucky shuffle cannot decide. For small tables."),
        sentence=N_("Performance was estimated by {n_repeats} × {n_splits}-fold repeated cross-validation."),
        path="RepeatedKFold",
        parameters=(_FOLDS, _REPEATS),
    ),
    SplitterEntry(
        key="repeated_stratified_kfold",
        label=N_("Repeated stratified k-fold"),
        help=N_("Stratified k-fold several times over. For small tables with classes."),
        sentence=N_("Performance was estimated by {n_repeats} × {n_splits}-fold repeated stratified cross-validation."),
        path="RepeatedStratifiedKFold",
        parameters=(_FOLDS, _REPEATS),
        tasks=STRATIFIED,
        stratified=True,
    ),
    SplitterEntry(
        key="leave_one_out",
        label=N_("Leave one out"),
        help=N_("Each row validates alone. For tiny tables, where no row can be spared."),
        sentence=N_("Performance was estimated by leave-one-out cross-validation."),
        path="LeaveOneOut",
        exhaustive=True,
    ),
    SplitterEntry(
        key="leave_p_out",
        label=N_("Leave p out"),
        help=N_("Every possible set of p rows validates once. Only for tiny tables."),
        sentence=N_("Performance was estimated by leave-{p}-out cross-validation."),
        path="LeavePOut",
        parameters=(
            Parameter("p", N_("Rows left out (p)"), N_("The rows in each validation set."), "integer", 2, low=1),
        ),
        exhaustive=True,
    ),
    SplitterEntry(
        key="shuffle_split",
        label=N_("Shuffle split"),
        help=N_("A random hold-out, repeated. Lets you choose the sizes and the number of splits freely."),
        sentence=N_("Performance was averaged over {n_splits} random splits into training and validation rows."),
        path="ShuffleSplit",
        parameters=(_DRAWS, *_SIZES),
    ),
    SplitterEntry(
        key="stratified_shuffle_split",
        label=N_("Stratified shuffle split"),
        help=N_("A repeated random hold-out that keeps the class shares."),
        sentence=N_(
            "Performance was averaged over {n_splits} stratified random splits into training and validation rows."
        ),
        path="StratifiedShuffleSplit",
        parameters=(_DRAWS, *_SIZES),
        tasks=STRATIFIED,
        stratified=True,
    ),
    SplitterEntry(
        key="group_kfold",
        label=N_("Group k-fold"),
        help=N_("K-fold that keeps each group's rows together. For several rows per patient, site or device."),
        sentence=N_("Performance was estimated by grouped {n_splits}-fold cross-validation."),
        path="GroupKFold",
        keeps="groups",
        parameters=(_FOLDS, _SHUFFLE),
    ),
    SplitterEntry(
        key="stratified_group_kfold",
        label=N_("Stratified group k-fold"),
        help=N_("Keeps each group's rows together, and the class shares as even as that allows."),
        sentence=N_("Performance was estimated by stratified, grouped {n_splits}-fold cross-validation."),
        path="StratifiedGroupKFold",
        keeps="groups",
        parameters=(_FOLDS, _SHUFFLE),
        tasks=STRATIFIED,
        stratified=True,
    ),
    SplitterEntry(
        key="leave_one_group_out",
        label=N_("Leave one group out"),
        help=N_("Each group validates alone. Shows how a model does at a new site, for example."),
        sentence=N_("Performance was estimated by leave-one-group-out cross-validation."),
        path="LeaveOneGroupOut",
        keeps="groups",
        exhaustive=True,
    ),
    SplitterEntry(
        key="leave_p_groups_out",
        label=N_("Leave p groups out"),
        help=N_("Every possible set of p groups validates once. Only for a few groups."),
        sentence=N_("Performance was estimated by leave-{n_groups}-groups-out cross-validation."),
        path="LeavePGroupsOut",
        keeps="groups",
        parameters=(
            Parameter(
                "n_groups", N_("Groups left out (p)"), N_("The groups in each validation set."), "integer", 2, low=1
            ),
        ),
        exhaustive=True,
    ),
    SplitterEntry(
        key="group_shuffle_split",
        label=N_("Group shuffle split"),
        help=N_("A repeated random hold-out of whole groups. Its sizes count groups."),
        sentence=N_("Performance was averaged over {n_splits} random splits of whole groups."),
        path="GroupShuffleSplit",
        keeps="groups",
        parameters=(replace(_DRAWS, default=5), *_SIZES),
    ),
    SplitterEntry(
        key="time_series",
        label=N_("Time series"),
        help=N_("Trains on the past and validates on what follows. For rows that depend on time."),
        sentence=N_(
            "Performance was estimated forward in time over {n_splits} splits, each trained only on earlier rows."
        ),
        path="TimeSeriesSplit",
        keeps="time",
        parameters=(
            replace(_FOLDS, label=N_("Splits"), help=N_("How many periods are validated, one after another.")),
            Parameter("gap", N_("Gap"), N_("The time points skipped between training and validation."), "integer", 0),
            Parameter(
                "max_train_size",
                N_("Largest training size"),
                N_("Train on at most this many recent time points."),
                "integer",
                low=1,
            ),
            Parameter(
                "test_size", N_("Validation size"), N_("The time points in each validation period."), "integer", low=1
            ),
        ),
    ),
    SplitterEntry(
        key="predefined",
        label=N_("Folds from a column"),
        help=N_("Each value of a column is one fold. Rows with a gap or −1 there always train."),
        sentence=N_("The validation folds were those given in the column “{column}”."),
        path="cvstudio.script_library.splitting.Predefined",
        keeps="column",
        parameters=(Parameter("column", N_("Fold column"), N_("The column that names each row's fold."), "column"),),
    ),
    SplitterEntry(
        key="bootstrap",
        label=N_("Bootstrap"),
        help=N_("Trains on rows drawn with replacement and validates on those not drawn. For tiny tables."),
        sentence=N_("Performance was estimated from {n_splits} bootstrap samples, with the {method} estimate."),
        path="cvstudio.script_library.splitting.Bootstrap",
        keeps="policy",
        parameters=(
            replace(_DRAWS, default=100),
            Parameter(
                "method",
                N_("Estimate"),
                N_("Out-of-bag is a little pessimistic. The others correct that with the training score."),
                "choice",
                "632+",
                choices={"oob": N_("out-of-bag"), "632": N_(".632"), "632+": N_(".632+")},
            ),
        ),
    ),
)
