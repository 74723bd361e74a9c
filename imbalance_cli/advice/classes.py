"""What `init` proposes to detect, where the user has not said."""

from difflib import get_close_matches

from imbalance_cli.rows import Rows

ENOUGH = 10  # rows, for a label to be more than a stray one
USUAL = 0.75  # the share of rows past which one label is the normal case
_NORMAL = {"none", "no", "normal", "ok", "negative", "benign", "legit", "legitimate", "genuine"}


def proposed_positives(rows: Rows) -> tuple[str, ...]:
    """The labels to detect; none if each of three or more is to be told from the others."""
    sizes = dict(zip(rows.classes, rows.class_sizes.tolist(), strict=True))
    if named := [label for label in sizes if label.casefold() == "positive"]:
        return (named[0],)
    if not rows.several_classes:
        return (rows.classes[1],)
    usual = max(sizes, key=sizes.__getitem__)
    common = [label for label in sizes if sizes[label] >= ENOUGH]
    typos = [label for label in sizes if sizes[label] < 3 and get_close_matches(label, common)]
    rare = tuple(label for label in sizes if label != usual and label not in typos)
    if rare and (sizes[usual] >= USUAL * len(rows) or usual.casefold() in _NORMAL):
        return rare
    if len(common) == len(sizes):
        return ()
    # The smallest classes would not fill the folds.
    candidates = common if len(common) > 1 else sorted(sizes, key=sizes.__getitem__)[-2:]
    return (min(reversed(candidates), key=sizes.__getitem__),)
