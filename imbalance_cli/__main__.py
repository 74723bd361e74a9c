"""The process behind the `imbx` command."""

import gc

from imbalance_cli.cli import main


def start() -> None:
    # Imports make many objects and no garbage; looking for some is a tenth of a short run.
    gc.set_threshold(200_000)
    try:
        main(prog_name="imbx")
    finally:
        gc.freeze()


if __name__ == "__main__":
    start()
