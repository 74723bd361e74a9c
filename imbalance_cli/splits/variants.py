"""Harder versions of a split, for robustness curves. Only the training rows change."""

from dataclasses import replace

import numpy as np

from imbalance_cli.errors import InputError
from imbalance_cli.rows import Rows
from imbalance_cli.splits.schemes import Split


def with_imbalance(rows: Rows, split: Split, ratio: float) -> Split:
    """`ratio` negatives for each positive, by leaving out rows of the class that has too many.

    The rows kept at one ratio include those kept at any further one, which steadies the curve.
    """
    if rows.several_classes:
        raise InputError("`imbalance` is a ratio of two classes; remove it, or `multiclass`")
    shuffled = np.random.default_rng(split.seed).permutation(split.train)
    negatives, positives = (shuffled[rows.y[shuffled] == label] for label in (0, 1))
    wanted = round(len(positives) * ratio), round(len(negatives) / ratio)
    if min(wanted) < 1:
        raise InputError(f"an imbalance of {ratio:g} leaves a class no training row; lower it")
    return replace(split, train=np.sort(np.append(negatives[: wanted[0]], positives[: wanted[1]])))


def with_label_noise(rows: Rows, split: Split, share: float) -> Split:
    """`share` of each class's training rows get the label of another class, drawn at random."""
    random, classes = np.random.default_rng(split.seed), len(rows.classes)
    true = rows.y[split.train]
    others = (true + random.integers(1, classes, len(true))) % classes
    labels = true.copy()
    for label in range(classes):
        members = random.permutation(np.flatnonzero(true == label))
        wrong = members[: min(round(share * len(members)), len(members) - 1)]
        labels[wrong] = others[wrong]
    return replace(split, train_labels=labels)
