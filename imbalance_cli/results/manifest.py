"""The schema of `experiment.json`. Each field is a key of the file, and a test pins them all."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

FORMAT = 2

AtLeastOne = Annotated[int, Meta(ge=1)]


class Variant(Struct, frozen=True):
    """One value of a method's sweep, or of a dataset's `imbalance` or `label_noise`."""

    of: str  # the name that the whole series shares
    parameter: str
    value: Any

    @property
    def setting(self) -> str:
        return f"{self.parameter}={as_written(self.value)}"


def as_written(value: Any) -> str:
    """A parameter's value in a heading. A nested estimator reads as its constructor's call."""
    if not (isinstance(value, dict) and "method" in value):
        return str(value)
    params = ", ".join(f"{k}={as_written(v)}" for k, v in (value.get("params") or {}).items())
    name = str(value["method"]).removesuffix("()")
    return (name if ":" in name else name.rpartition(".")[2]) + f"({params})" * bool(params)


class DatasetInfo(Struct, omit_defaults=True):
    name: str
    rows: AtLeastOne
    features: int
    positives: AtLeastOne  # of several classes, the rows of the rarest
    positive: str
    splits: AtLeastOne
    sha256: str  # of the rows
    notices: tuple[str, ...] = ()
    target: str = ""  # the column of the labels
    source: str = ""  # the table, if other datasets are tasks or variants of it too
    variant: Variant | None = None
    classes: dict[str, AtLeastOne] = {}  # each one's rows, if there are more than two
    splits_sha256: str = ""  # of the labels, and of each split's training and test rows
    training_rows: float | None = None  # the mean over the splits
    given_splits: bool = False  # by the user's files, and not by the config's `cv`
    dated: bool = False  # whether a row's time is a date, and not a plain number
    costs: dict[str, str] = {}  # `missed` and `alert`, each a number or a column
    budget: str | None = None

    @property
    def table(self) -> str:
        """Datasets of one table share their rows, so they count once in a test."""
        return self.source or (self.variant.of if self.variant else self.name)

    @property
    def class_sizes(self) -> list[int]:
        return list(self.classes.values()) or [self.rows - self.positives, self.positives]


class MethodInfo(Struct, omit_defaults=True):
    name: str  # the column's heading
    method: str  # spelled the standard way, such as "smote+gamma-knn"
    params: dict[str, Any]
    tune: dict[str, list[Any]]
    strategy: str = ""  # as the user wrote it, such as "smote"; empty for none
    classifier: str = ""  # as the user wrote it, such as "5-NN"
    sweep: Variant | None = None
    input: str = "numbers"
    code: dict[str, str] = {}  # the SHA-256 of each of the user's files that it loads


class OwnMetricInfo(Struct):
    lower_is_better: bool
    code: dict[str, str] = {}


class Splitting(Struct):
    """The config's `cv`."""

    scheme: str
    folds: AtLeastOne
    repeats: AtLeastOne
    inner_folds: int
    seed: int
    column: str | None = None
    gap: str | None = None
    test_share: float = 0.3


class Protocol(Struct):
    """The keys of the config that are read back. The others are kept for people to read."""

    name: str
    metrics: Annotated[tuple[str, ...], Meta(min_length=1)]
    preprocess: tuple[str | dict[str, int], ...]
    cv: Splitting


class Manifest(Struct):
    format: int
    owners: list[str]  # the config file, from the results folder
    config: Any  # resolved, with every default filled in
    datasets: Annotated[list[DatasetInfo], Meta(min_length=1)]
    methods: Annotated[list[MethodInfo], Meta(min_length=1)]
    versions: dict[str, str]  # of imbx, its libraries and those of the user's classes
    own_metrics: dict[str, OwnMetricInfo] = {}

    @property
    def protocol(self) -> Protocol:
        return msgspec.convert(as_plain(self.config), Protocol)


def as_plain(value: Any) -> Any:
    """`value` as it comes back from JSON."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=repr))
