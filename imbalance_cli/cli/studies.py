"""`imbx study`: experiments on the geometry behind the methods."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from imbalance_cli.data.dataset import Dataset
    from imbalance_cli.studies.study import Study

MAX_DIMENSION = 2000
DATASET = click.option("--dataset", multiple=True, metavar="D", help="A bundled name or a file.")
TARGET = click.option("--target", metavar="COLUMN", help="The file's column of labels.")
POSITIVE = click.option("--positive", multiple=True, metavar="LABEL", help="A label, or `each`.")


@click.group()
def study() -> None:
    """Experiments on the geometry of distances, each with a figure and its numbers as CSV.

    \b
    Examples:
      imbx study hubness
      imbx study boundary --dataset iris --method svm-linear --method svm-rbf
    """


def _study(compute: Callable[..., Study]) -> click.Command:
    """Make a command of `compute`, which prints its study and writes the files."""

    @wraps(compute)
    def command(out: Path, **options: Any) -> None:
        from imbalance_cli.report.style import house_style
        from imbalance_cli.studies.study import stem

        with house_style():
            found = compute(**options)
            paths = found.write(out, stem(compute.__name__, options.get("dataset", ())))
        click.echo(found.text(), nl=False)
        click.echo(f"Wrote {', '.join(map(str, paths))}", err=True)

    made = study.command(context_settings={"show_default": True})(command)
    folder = click.Path(file_okay=False, path_type=Path)
    made.params += [
        click.Option(["--seed"], type=click.IntRange(0, 2**32 - 1), default=0, metavar="N"),
        click.Option(["--out"], type=folder, default="results/studies", help="Where files go."),
    ]
    return made


def _count(name: str, default: int, low: int, high: int, help: str) -> Any:
    return click.option(
        name, type=click.IntRange(low, high), default=default, metavar="N", help=help
    )


def _dimensions(default: str) -> Any:
    def parse(ctx: click.Context, option: click.Parameter, typed: str) -> list[int]:
        each = click.IntRange(1, MAX_DIMENSION)
        return sorted({each(part, option, ctx) for part in typed.split(",")})

    return click.option("--dimensions", default=default, callback=parse, metavar="D,D,...")


def _load(dataset: tuple[str, ...], target: str | None, positive: tuple[str, ...]) -> list[Dataset]:
    from imbalance_cli.studies.inputs import load

    tasks = [task for name in dataset for task in load(name, target, positive)]
    for task in tasks:
        for notice in task.notices:
            click.echo(f"{task.name}: {notice}", err=True)
    return tasks


def _refuse(reason: str, *names: str) -> None:
    """An option that would be ignored is an error."""
    ctx = click.get_current_context()
    for name in names:
        if ctx.get_parameter_source(name) is not click.core.ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name.replace('_', '-')} {reason}")


@_study
@_dimensions("1,2,3,5,10,20,50,100")
@_count("--points", 1000, 3, 5000, "Uniform points in the unit cube.")
def concentration(dimensions: list[int], points: int, seed: int) -> Study:
    """The sphere-to-cube volume ratio, and the spread of distances, against dimension.

    \b
    Example:
      imbx study concentration --dimensions 2,10,100,1000
    """
    from imbalance_cli.studies import concentration

    return concentration.concentration(dimensions, points, seed)


@_study
@DATASET
@TARGET
@_count("--k", 5, 1, 100, "Neighbours in each list.")
@_dimensions("2,3,5,10,20,40")
@_count("--points", 10_000, 3, 100_000, "Uniform points in the cube.")
@_count("--torus-points", 2000, 3, 100_000, "On the torus, and in the cube beside it.")
@_count("--repeats", 3, 1, 1000, "Draws of the points.")
def hubness(
    k: int,
    dimensions: list[int],
    points: int,
    torus_points: int,
    repeats: int,
    seed: int,
    **data: Any,
) -> Study:
    """Hubness against dimension, in the cube and on the torus.

    With --dataset: that of real data, before and after hubness reduction.

    \b
    Examples:
      imbx study hubness
      imbx study hubness --dataset iono --dataset german
    """
    from imbalance_cli.studies import hubness, inputs

    if data["dataset"]:
        _refuse("does not go with --dataset", "dimensions", "points", "torus_points", "repeats")
        datasets = [inputs.load_rows(name, data["target"]) for name in data["dataset"]]
        return hubness.in_datasets(datasets, k)
    _refuse("needs --dataset", "target")
    return hubness.in_cube_and_torus(dimensions, points, torus_points, k, repeats, seed)


def _settings(
    ctx: click.Context, option: click.Parameter, typed: tuple[str, ...]
) -> dict[str, Any]:
    import json

    settings = {}
    for name, equals, value in (setting.partition("=") for setting in typed):
        if not equals:
            raise click.BadParameter("write NAME=VALUE, such as C=10")
        try:
            settings[name] = json.loads(value)
        except ValueError:
            settings[name] = value
    return settings


@_study
@DATASET
@TARGET
@POSITIVE
@click.option("--method", multiple=True, default=["knn", "gamma-knn"], metavar="M")
@click.option(
    "--param",
    multiple=True,
    callback=_settings,
    metavar="NAME=VALUE",
    help="Fix a parameter in the methods that have it.",
)
@click.option("--features", nargs=2, metavar="X Y", help="Default: two principal components.")
@click.option("--unscaled", is_flag=True, help="Do not standardise the features.")
@_count("--repeats", 30, 2, 1000, "Draws of the points, without --dataset.")
def boundary(
    method: tuple[str, ...],
    param: dict[str, Any],
    features: tuple[str, str] | None,
    unscaled: bool,
    repeats: int,
    seed: int,
    **data: Any,
) -> Study:
    """k-NN at a boundary as positives get rarer, and how k and γ move it.

    With --dataset: the regions of each --method, with an SVM's margins and support vectors.

    \b
    Examples:
      imbx study boundary
      imbx study boundary --dataset iris --method svm-linear --method svm-rbf
      imbx study boundary --dataset iris --method svm --param C=100 --features 1 2
    """
    from imbalance_cli.studies import boundary, regions

    if data["dataset"]:
        _refuse("does not go with --dataset", "repeats")
        methods = regions.methods_with(method, param)
        return regions.regions(_load(**data), methods, features or (), not unscaled, seed)
    _refuse("needs --dataset", "target", "positive", "method", "param", "features", "unscaled")
    return boundary.boundary(repeats, seed)


@_study
@DATASET
@TARGET
@POSITIVE
@_count("--repeats", 4, 1, 1000, "Draws of the positives, each with five folds.")
def gamma(repeats: int, seed: int, **data: Any) -> Study:
    """The best γ against the imbalance ratio, and F1 over real and synthetic γ.

    On a cube with a class in each half, or on --dataset.

    \b
    Examples:
      imbx study gamma
      imbx study gamma --dataset balance
    """
    from imbalance_cli.studies import gamma

    if not data["dataset"]:
        _refuse("needs --dataset", "target", "positive")
    dataset, *others = _load(**data) or [gamma.split_cube(seed)]
    if others:
        raise click.UsageError("this study takes one --dataset, with one --positive label")
    return gamma.gamma(dataset, repeats, seed)


COMMANDS = [study]
