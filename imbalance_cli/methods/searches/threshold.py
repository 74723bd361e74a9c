"""`threshold+`: every point of the grid, each with its best cut on the pooled inner folds."""

import numpy as np

from imbalance_cli.decisions.cuts import best_cut, best_factors
from imbalance_cli.decisions.rule import Rule
from imbalance_cli.methods.searches.base import (
    Choice,
    Goal,
    Search,
    Space,
    Steps,
    Trial,
    best_pooled,
)


class ThresholdSearch(Search):
    def steps(self, space: Space, goal: Goal) -> Steps:
        (found,) = yield [Trial(space.points, pooled=True)]
        best_of = best_factors if goal.rows.several_classes else best_cut
        cuts, merits = zip(*(best_of(goal.metric, goal.rows, s) for s in found.scores), strict=True)
        best = best_pooled(space.points, found, np.array(merits), space, goal)
        point, cut, scores = space.points[best], cuts[best], found.scores[best]
        if goal.rows.several_classes:
            factors = dict(zip(goal.rows.classes, cut.tolist(), strict=True))
            return Choice(point, Rule(factors=cut), {"factors": factors}, scores)
        return Choice(point, Rule(cut), {"threshold": cut}, scores)
