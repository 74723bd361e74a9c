import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from imbalance_cli.methods.searches.cone import Probe, class_weights, cone, next_t
from imbalance_cli.metrics.counts import Counts, f_beta

SEEDS, BETAS = st.integers(0, 2**32 - 1), st.sampled_from([0.5, 1.0, 2.0])


def random_classifiers(seed):
    random = np.random.default_rng(seed)
    P, N, count = random.integers(1, 50), random.integers(1, 500), random.integers(1, 30)
    errors = zip(random.integers(0, P + 1, count), random.integers(0, N + 1, count), strict=True)
    return [Counts(P - fn, fp, fn, N - fp) for fn, fp in errors]


def minimiser(classifiers, t, beta):
    return Probe(t, min(classifiers, key=lambda c: np.dot(class_weights(t, beta), (c.fp, c.fn))))


@settings(max_examples=400)
@given(SEEDS, BETAS, st.floats(0.001, 0.999))
def test_the_best_f_lies_under_every_cone(seed, beta, t):
    classifiers = random_classifiers(seed)
    best = max(f_beta(counts, beta) for counts in classifiers)
    assert best <= cone(minimiser(classifiers, t, beta), beta, best) + 1e-12


@given(SEEDS, BETAS, st.floats(0, 1))
def test_f_reaches_t_when_the_weighted_errors_are_few_enough(seed, beta, t):
    for c in random_classifiers(seed):
        room = (1 + beta**2) * (1 - t) * (c.tp + c.fn) - np.dot(
            class_weights(t, beta), (c.fp, c.fn)
        )
        assert abs(room) < 1e-9 or (room > 0) == (f_beta(c, beta) >= t)


@given(SEEDS, BETAS)
def test_the_search_starts_at_a_half_and_tries_nothing_twice(seed, beta):
    classifiers, trials = random_classifiers(seed), []
    while len(trials) < 19 and (t := next_t(trials, beta)):
        trials.append(minimiser(classifiers, t, beta))
    tried = [trial.t for trial in trials]
    assert tried[0] == 0.5
    assert len(set(tried)) == len(tried)
    assert 0 < min(tried) <= max(tried) < 1


def test_it_stops_at_a_perfect_classifier():
    assert next_t([Probe(0.5, Counts(10, 0, 0, 90))], 1.0) is None
