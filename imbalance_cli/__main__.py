"""The process behind the `imbx` command."""

import gc
import sys

from imbalance_cli.cli import main


def start() -> None:
    # Imports make many objects and no garbage; looking for some is a tenth of a short run.
    gc.set_threshold(1_000_000)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # whatever the locale
    try:
        main(prog_name="imbx")
    finally:
        gc.freeze()


if __name__ == "__main__":
    start()
