"""What a result owes to code from outside imbx, for the record and for the cache.

Each function takes parts of methods, or metrics. The built-in ones add nothing.
"""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from imbalance_cli.methods.external.code import hash_of_file
from imbalance_cli.methods.external.metric import OwnMetric
from imbalance_cli.methods.external.own import OwnPart
from imbalance_cli.methods.external.plugins import Plugins
from imbalance_cli.methods.strategies.chain import Chain


class Provenance(NamedTuple):
    libraries: dict[str, str]  # their versions, beside those that imbx itself needs
    code: dict[str, str]  # the SHA-256 of each local source, by its path from the config


def provenance(things: Iterable[object]) -> Provenance:
    found = Provenance({}, {})
    for plugins in _plugins(things):
        found.libraries.update(plugins.libraries)
        found.code.update(plugins.hashes)
    return found


def files_read(things: Iterable[object]) -> dict[str, str]:
    """The hashes of the local files that their code has opened so far, in this process.

    A fingerprint holds only what import statements name. This has the rest.
    """
    loaded_code = [plugins.code.loaded for plugins in _plugins(things) if plugins.code]
    return {name: digest for loaded in loaded_code for name, digest in loaded.inputs.items()}


def unchanged(read: Mapping[str, str], base: Path) -> bool:
    """Whether the files of `files_read` are still the same. `base` is the config's folder."""
    return all(hash_of_file(base / name) == digest for name, digest in read.items())


def _plugins(things: Iterable[object]) -> Iterator[Plugins]:
    for thing in things:
        if isinstance(thing, Chain):
            yield from _plugins(thing.samplers)
        elif isinstance(thing, OwnPart | OwnMetric):
            yield thing.plugins
