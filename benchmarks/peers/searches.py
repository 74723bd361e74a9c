"""The libraries' searches, on all cores. Each gives the positions of the k nearest rows."""

from functools import partial

from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors


def _scikit_learn(X, Q, k, algorithm="brute"):
    return NearestNeighbors(n_neighbors=k, algorithm=algorithm, n_jobs=-1).fit(X).kneighbors(Q)[1]


def _intelex(X, Q, k):
    from sklearnex.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=k, algorithm="brute").fit(X.astype("f4"))
    return search.kneighbors(Q.astype("f4"))[1]


def _faiss(X, Q, k):
    import faiss

    index = faiss.IndexFlatL2(X.shape[1])
    index.add(X.astype("f4"))
    return index.search(Q.astype("f4"), k)[1]


BRUTE_FORCE = {"scikit-learn": _scikit_learn, "scikit-learn-intelex": _intelex, "faiss": _faiss}
TREES = {
    "scikit-learn's k-d tree": partial(_scikit_learn, algorithm="kd_tree"),
    "scipy's k-d tree": lambda X, Q, k: cKDTree(X).query(Q, k, workers=-1)[1],
}
