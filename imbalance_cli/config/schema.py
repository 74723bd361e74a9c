"""What a config may say. The same classes validate it and give editors their JSON Schema."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Repeats = Annotated[int, Meta(ge=1, le=1000)]
Folds = Annotated[int, Meta(ge=2, le=1000)]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class ReadOptions(Section, frozen=True):
    """How to read a file, where the guess is wrong or the file is ambiguous."""

    skip: Annotated[int, Meta(ge=0)] | None = None
    header: bool | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    missing: tuple[str, ...] = ()
    encoding: str | None = None
    sheet: str | None = None


class Costs(Section, frozen=True):
    """What a missed positive costs, and what an alert does. Each is a number or a column."""

    missed: str
    alert: str = "0"


class DatasetSpec(Section, frozen=True):
    """A bundled dataset (a name alone), files of your own, or a dataset of OpenML.

    A column is given by its name, or by its position counted from 1.
    """

    name: str = ""
    path: tuple[str, ...] = ()
    target: str | None = None
    positive: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    read: ReadOptions = ReadOptions()
    multiclass: bool = False
    costs: Costs | None = None
    budget: str | None = None
    train: tuple[str, ...] = ()
    test: tuple[str, ...] = ()
    openml: Annotated[int, Meta(ge=1)] | None = None
    imbalance: tuple[Annotated[float, Meta(gt=0, le=1e9)], ...] = ()
    label_noise: tuple[Annotated[float, Meta(ge=0, lt=1)], ...] = ()


class MethodSpec(Section, frozen=True):
    """`[strategy+]classifier`, with fixed `params` and the grids to `tune` or to `sweep`.

    `strategies` and `classifiers` stand in place of `method`, for every pair of them.
    """

    method: str = ""
    name: str = ""
    params: dict[str, Any] = {}
    tune: dict[str, Any] = {}
    input: Literal["numbers", "table"] = "numbers"
    sweep: dict[str, Any] = {}
    strategies: tuple["MethodSpec", ...] = ()
    classifiers: tuple["MethodSpec", ...] = ()


class CV(Section, frozen=True):
    """How rows are split, for testing and, inside each training part, for tuning."""

    scheme: Literal["stratified", "viola2019", "group", "time", "holdout"] = "stratified"
    folds: Folds = 5
    repeats: Repeats = 1
    inner_folds: Folds = 5
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    column: str | None = None
    gap: Annotated[str, Meta(pattern=r"^\d{1,15}(\.\d{1,9})? ?[hdw]?$")] | None = None
    test_share: Annotated[float, Meta(gt=0, lt=1)] = 0.3

    @property
    def gap_length(self) -> float:
        """In days; or, for a time that is a plain number, in its own unit."""
        typed = self.gap or "0"
        return float(typed.rstrip(" hdw")) * {"h": 1 / 24, "w": 7}.get(typed[-1], 1)


class PCA(Section, frozen=True):
    """Keep this many principal components."""

    pca: Annotated[int, Meta(ge=1)]


Step = Literal["standard", "minmax", "unit-norm", "none"] | PCA


class Config(Section, frozen=True):
    """An experiment: every method on every dataset. The first metric is the one tuned for."""

    datasets: Annotated[tuple[DatasetSpec, ...], Meta(min_length=1)]
    methods: Annotated[tuple[MethodSpec, ...], Meta(min_length=1)]
    metrics: Annotated[tuple[str, ...], Meta(min_length=1)] = ("f1",)
    name: str = ""
    preprocess: tuple[Step, ...] = ("standard",)
    cv: CV = CV()
    time_limit: Annotated[float, Meta(gt=0)] | None = None
