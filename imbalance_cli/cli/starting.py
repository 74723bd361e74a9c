"""`imbx init` and `check`."""

from typing import Any

import click

from imbalance_cli.cli.common import CONFIG, notify
from imbalance_cli.errors import InputError, suggest


def _repeatable(name: str, metavar: str, help: str) -> Any:
    return click.option(name, metavar=metavar, multiple=True, help=f"{help} May be repeated.")


@click.command()
@click.argument("path", metavar="DATAFILE...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--target",
    metavar="COLUMN",
    help="The labels: a name, or a position from 1. Default: the declared output, else the last.",
)
@_repeatable("--positive", "LABEL", "The class to detect. Default: the rare ones.")
@click.option("--multiclass", is_flag=True, help="Tell all the labels apart.")
@_repeatable("--drop", "COLUMN", "Leave this column out.")
@_repeatable("--categorical", "COLUMN", "Read this column as categories.")
@_repeatable("--numeric", "COLUMN", "Read this column as numbers, even if it looks like an id.")
@_repeatable("--read", "KEY=VALUE", "Settle an ambiguous file, as in dates=day-first.")
def init(read: tuple[str, ...], **stated: Any) -> None:
    """Print a commented config for a data file, ready to run.

    Several files are read end to end. Save the config in the current folder.

    \b
    Examples:
      imbx init claims.csv --target fraud > claims.yaml
      imbx init export.txt --target 3 --read dates=day-first > export.yaml
    """
    from imbalance_cli.advice.starter import starter_config
    from imbalance_cli.config.schema import DatasetSpec

    spec = DatasetSpec(read=read_options(read), **stated)
    try:
        config, notices = starter_config(spec)
    except InputError as error:
        raise InputError(_with_options(str(error))) from None
    for notice in notices:
        notify(notice)
    click.echo(config.encode(), nl=False)  # a config is UTF-8, whatever the terminal is


def read_options(pairs: tuple[str, ...]) -> Any:
    import msgspec

    from imbalance_cli.config.schema import ReadOptions

    options: dict[str, Any] = {}
    for key, _, value in (pair.partition("=") for pair in pairs):
        if key not in (keys := ReadOptions.__struct_fields__):
            raise InputError(f"--read: unknown key {key!r}; {suggest(key, keys)}")
        options[key] = [*options.get(key, []), value] if key == "missing" else value
    try:
        return msgspec.convert(options, ReadOptions, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"--read: {error}; see `imbx schema` for the values") from None


def _with_options(message: str) -> str:
    """Messages name a config's keys, and there is no config yet."""
    from imbalance_cli.config.flags import as_flags

    message = as_flags(message)
    options = [f"--{option.name}" for option in init.params if f"`{option.name}:" in message]
    return message + f"\nWith `imbx init`, use {', '.join(options)}." * bool(options)


@click.command()
@CONFIG
def check(config: str) -> None:
    """Say how each file is read and what would run, without running it.

    \b
    Example:
      imbx check claims.yaml
    """
    from imbalance_cli.advice.check import describe_plan
    from imbalance_cli.config.load import load_config
    from imbalance_cli.runner.plan import make_plan

    click.echo(describe_plan(make_plan(load_config(config))), nl=False)


COMMANDS = [init, check]
