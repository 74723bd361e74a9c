"""A sampler of your own: new positives, each pulled from a real one towards its neighbours."""

import numpy as np
from sklearn.neighbors import NearestNeighbors


class Pulled:
    def __init__(self, pull=0.5, random_state=None):
        self.pull = pull  # 0 repeats the row; 1 gives a random mix of it and its neighbours
        self.random_state = random_state  # imbx sets it for each split

    def fit_resample(self, X, y):
        random, positives = np.random.default_rng(self.random_state), X[y == 1]
        search = NearestNeighbors(n_neighbors=min(5, len(positives))).fit(positives)
        neighbours = positives[search.kneighbors(positives, return_distance=False)]
        chosen = random.integers(len(positives), size=max(0, len(y) - 2 * len(positives)))
        weights = random.dirichlet(np.ones(neighbours.shape[1]), len(chosen))
        centres = np.einsum("nk,nkd->nd", weights, neighbours[chosen])
        new = (1 - self.pull) * positives[chosen] + self.pull * centres
        return np.vstack([X, new]), np.append(y, np.ones(len(new), int))
