"""What several commands share."""

from pathlib import Path

import click


def notify(message: str) -> None:
    click.echo(message, err=True)


def _complete_config(context: click.Context, parameter: click.Parameter, typed: str) -> list:
    from click.shell_completion import CompletionItem

    from imbalance_cli.resources import CONFIGS

    names = [path.stem for path in sorted(CONFIGS.glob("*.yaml")) if path.stem.startswith(typed)]
    if names and typed and not any(Path().glob(f"{typed}*")):
        return names
    return [CompletionItem(typed, type="file")]


CONFIG = click.argument("config", shell_complete=_complete_config)
OUT = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="results",
    show_default=True,
    help="The folder of experiments, and of the cache.",
)
JOBS = click.option(
    "--jobs", "-j", type=click.IntRange(1, 1024), metavar="N", help="Default: all cores."
)
