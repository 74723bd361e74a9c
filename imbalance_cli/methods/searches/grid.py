"""Try every point of the grid, and take the first of the best."""

import numpy as np

from imbalance_cli.methods.searches.base import (
    Choice,
    Goal,
    Search,
    Space,
    Steps,
    Trial,
    best_pooled,
    finalists,
)


class GridSearch(Search):
    def most_points(self, space: Space) -> int:
        return len(space.points) if len(space.points) > 1 else 0

    def steps(self, space: Space, goal: Goal) -> Steps:
        points, metric = space.points, goal.metric
        moves_cut = any(space.parameters[name].moves_cut for name in points[0])
        if moves_cut or not metric.needs_calibration:
            (ratings,) = yield [Trial(points)]
            left = finalists(points, ratings.decisions, space, metric)
            if not metric.needs_calibration:
                return Choice(points[max(left, key=ratings.overall.__getitem__)])
            points = [points[position] for position in left]
        # Calibration needs the scores of all the folds together, so only these few keep theirs.
        (found,) = yield [Trial(points, pooled=True)]
        best = best_pooled(points, found, np.zeros(len(points)), space, goal)
        return Choice(points[best], scores=found.scores[best])
