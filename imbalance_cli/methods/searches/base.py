"""What a search is. It asks for points to be tried on the inner folds, and then chooses one.

A search is a generator, so that the tuner can run those of many methods in step, on shared work.
"""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.decisions.budget import Budget
from imbalance_cli.decisions.calibration import Calibration
from imbalance_cli.decisions.rule import Rule
from imbalance_cli.methods.base import Parameter, Params, Prediction
from imbalance_cli.metrics import Metric
from imbalance_cli.rows import Rows


class Space(NamedTuple):
    """What there is to choose from."""

    points: list[Params]  # of the grid; they hold only the tuned parameters
    parameters: Mapping[str, Parameter]
    settings: Params  # the value of every parameter, unless a point sets it
    class_sizes: Ints  # of the training rows


class Trial(NamedTuple):
    """Points to try on every inner fold."""

    points: list[Params]
    pooled: bool = False  # keep every prediction, instead of a rating for each fold


class Ratings(NamedTuple):
    """Each point's mean merit over the folds."""

    decisions: Floats  # by the metric that chooses cuts
    overall: Floats  # by the metric that is tuned for


@dataclass(frozen=True)
class Goal:
    """What the inner folds are judged by."""

    metric: Metric
    rows: Rows  # their test rows, end to end, without features
    budget: Budget | None
    among: Rows  # the training rows that those were drawn from

    def merit(self, scores: Floats, labels: Ints) -> float:
        """Of the pooled prediction of one point."""
        metric, rule = self.metric, Rule()
        if metric.needs_calibration:
            calibration = Calibration.fit(self.rows, scores)
            rule = Rule(calibration=calibration, by_gain=metric.needs_costs, budget=self.budget)
        decisions = rule.decide_together(self.rows, scores, labels, self.among)
        return float(metric.merit(metric.of(self.rows, decisions)))


@dataclass
class Choice:
    point: Params
    rule: Rule = field(default_factory=Rule)
    reported: Params = field(default_factory=dict)  # what else was chosen, for the record
    scores: Floats | None = None  # of the inner folds' rows at `point`, if the search kept them
    notes: set[str] = field(default_factory=set)
    validated: bool = False  # it took inner folds

    @property
    def params(self) -> Params:
        return self.point | self.reported


# It yields trials, and is sent for each one its `Ratings` or, if pooled, its `Prediction`.
Steps = Generator[list[Trial], list, Choice]
Result = Ratings | Prediction


class Search(ABC):
    @abstractmethod
    def steps(self, space: Space, goal: Goal) -> Steps: ...

    def most_points(self, space: Space) -> int:
        """How many points it may try. With none, it needs no inner folds."""
        return len(space.points)

    def untuned(self, space: Space) -> Choice:
        """For rows too few to validate on: the defaults, where the grid holds them."""

        def changes(point: Params) -> int:
            return sum(value != space.parameters[name].default for name, value in point.items())

        return Choice(min(space.points, key=changes))


def finalists(points: list[Params], merits: Floats, space: Space, metric: Metric) -> list[int]:
    """The positions of the points that `metric` can tell apart.

    If it cannot choose a cut, `merits` first settle the parameters that move the cut.
    """
    if metric.sets_cuts:
        return list(range(len(points)))
    others = [name for name in space.points[0] if not space.parameters[name].moves_cut]
    best: dict[str, int] = {}
    for position, point in enumerate(points):
        key = repr([point[name] for name in others])
        if merits[position] > merits[best.setdefault(key, position)]:
            best[key] = position
    return list(best.values())


def best_pooled(
    points: list[Params], found: Prediction, merits: Floats, space: Space, goal: Goal
) -> int:
    """The position of the first of the best points, given the `merits` of their decisions."""
    left = finalists(points, merits, space, goal.metric)
    if goal.metric.sets_cuts or len(left) == 1:
        return max(left, key=merits.__getitem__)
    return max(left, key=lambda i: goal.merit(found.scores[i], found.labels[i]))
