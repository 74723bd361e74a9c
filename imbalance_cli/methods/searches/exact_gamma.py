"""`gamma: exact`. γ is a cut on the plain ratio of distances, so one sort finds the best."""

from imbalance_cli.methods.searches.base import Choice, Goal, Space, Steps
from imbalance_cli.methods.searches.threshold import ThresholdSearch

_EDGE = 1e-9  # a cut at 0 or 1 would be no γ


class ExactGammaSearch(ThresholdSearch):
    def steps(self, space: Space, goal: Goal) -> Steps:
        choice = yield from super().steps(_plain(space), goal)
        cut, factors = choice.rule.cut, choice.rule.factors
        if factors is not None:  # a class's score is in proportion to 1 / (γ × its distance)
            gammas = dict(zip(goal.rows.classes, (1 / factors).tolist(), strict=True))
            return Choice(choice.point | {"gamma": gammas})
        assert cut is not None
        cut = min(max(cut, _EDGE), 1 - _EDGE)
        # d⁻/(d⁻ + d⁺) ≥ cut exactly when γ·d⁺ ≤ d⁻, for this γ.
        return Choice(choice.point | {"gamma": cut / (1 - cut)})

    def untuned(self, space: Space) -> Choice:
        return super().untuned(_plain(space))


def _plain(space: Space) -> Space:
    return space._replace(points=[point | {"gamma": 1.0} for point in space.points])
