"""Paths with `*`, `?` or `[…]` in them, as the files that they match."""

import glob
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path, PurePath

from imbalance_cli.errors import InputError

MAX_FILES = 10_000

Pairs = list[tuple[str, str]]  # (training file, test file)


def has_wildcard(path: str) -> bool:
    return glob.escape(path) != path


def stem_of(path: str) -> str:
    """The file's name without its format and its compression."""
    return PurePath(re.sub(r"\.(gz|bz2|xz|zip)$", "", path)).stem


def matching_files(paths: Sequence[str], base: Path) -> list[str]:
    """The matches of each path in turn, with 2 before 10. A file's own name is never a pattern."""
    files: list[str] = []
    for path in paths:
        pattern = str(Path(path).expanduser())
        if not has_wildcard(path) or (base / pattern).exists():
            files.append(path)
            continue
        found = []
        for match in glob.iglob(pattern, root_dir=base, recursive=True):  # noqa: PTH207
            found += [PurePath(match).as_posix()] if (base / match).is_file() else []
            if len(found) > MAX_FILES:
                raise InputError(f"{path} matches past the limit of {MAX_FILES:,} files")
        if not found:
            raise InputError(f"no file matches {path}; a path starts from the config's folder")
        files += sorted(found, key=_natural_order)
    return files


def _natural_order(path: str) -> list[str | int]:
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", path))]


def distinct_names(files: Sequence[str]) -> list[str]:
    """Each file's stem; where stems repeat, with as much of the path as tells them apart."""
    stems = [stem_of(file) for file in files]
    shared = len(_shared_start([PurePath(file).parent.parts for file in files]))
    long = [PurePath(*PurePath(file).parts[shared:]) for file in files]
    with_folder = [(path.parent / stem).as_posix() for path, stem in zip(long, stems, strict=True)]
    return next((n for n in (stems, with_folder) if len({*n}) == len(n)), [*map(str, long)])


def paired_files(train: Sequence[str], test: Sequence[str], base: Path) -> list[Pairs]:
    """The partitions of each dataset. Files that differ only in their last number are its folds."""
    trains, tests = matching_files(train, base), matching_files(test, base)
    if len(trains) != len(tests):
        raise InputError(
            f"`train:` has {len(trains)} files and `test:` has {len(tests)}; "
            "they are paired in order, so give as many of each"
        )
    pairs = list(zip(trains, tests, strict=True))
    by_dataset = defaultdict(list)
    for pair in pairs:
        if (base / pair[0]).resolve() == (base / pair[1]).resolve():
            raise InputError(f"{pair[0]} is under both `train:` and `test:`; narrow the patterns")
        by_dataset[re.sub(r"\d+(?=\D*$)", "", pair[0].removesuffix(".bz2"))].append(pair)
    several = all(len(folds) > 1 for folds in by_dataset.values())
    return list(by_dataset.values()) if several else [pairs]


def name_of_pairs(pairs: Pairs) -> str:
    """What the files' names share: `ecoli4` for ecoli4-5-1tra.dat and the rest of its five."""
    shared = "".join(_shared_start([PurePath(file).name for pair in pairs for file in pair]))
    whole_words = re.sub(r"[-_. ]*[^-_. ]*$", "", shared).removesuffix(f"-{len(pairs)}")
    folders = _shared_start([PurePath(file).parent.parts for pair in pairs for file in pair])
    return whole_words or (folders[-1] if folders else stem_of(pairs[0][0]))


def _shared_start(sequences: list[Sequence[str]]) -> list[str]:
    alike = takewhile(lambda items: len({*items}) == 1, zip(*sequences, strict=False))
    return [items[0] for items in alike]
