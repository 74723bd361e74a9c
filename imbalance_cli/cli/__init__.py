"""The `imbx` command. Commands are thin, and import what is heavy only when they run."""

import gc
import os
import sys
from typing import Any

import click

from imbalance_cli import __version__
from imbalance_cli.cli import examples, experiments, fitting, models, starting, studies, tables
from imbalance_cli.errors import InputError, WorkFailed


class Refusal(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Turns what can go wrong into a line on standard error and an exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise Refusal(str(error)) from None
        except WorkFailed as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise Refusal(f"{place}{error.strerror or error}") from None
        except UnicodeEncodeError as error:
            raise Refusal(
                f"this system's locale cannot spell {error.object[:200]!a}; set PYTHONUTF8=1"
            ) from None
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
        sys.stdout.flush()
        gc.collect()  # frees the semaphores of joblib's threads, which would be reported as leaked
        os._exit(130)  # a plain exit would wait for the threads that are still computing


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="imbx")
def main() -> None:
    """Compare methods for imbalanced classification, and score new rows with the best.

    \b
    Examples:
      imbx run paper
      imbx init claims.csv --target fraud > claims.yaml
    """


for module in (examples, experiments, fitting, models, starting, studies, tables):
    for command in module.COMMANDS:
        main.add_command(command)
