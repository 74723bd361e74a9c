"""`imbx examples`, for those who installed imbx without its repository."""

from pathlib import Path

import click

from imbalance_cli.errors import InputError
from imbalance_cli.resources import CONFIGS

EXAMPLES = CONFIGS.with_name("examples")


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="examples")
def examples(folder: Path) -> None:
    """Copy the tutorial's files into FOLDER, which is by default `examples`.

    \b
    Example:
      imbx examples
    """
    files = {folder / path.name: path.read_bytes() for path in sorted(EXAMPLES.glob("*.*"))}
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists and is not the example; move it, or name a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        path.write_bytes(content)
        click.echo(path)


COMMANDS = [examples]
