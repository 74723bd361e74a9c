"""The readers' array shortcuts, against NumPy's plain ways."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from imbalance_cli.data.formats.bits import counts_from, positions
from imbalance_cli.data.table import stack

SHARES = st.sampled_from([0, 0.02, 0.5, 1])


@given(size=st.integers(0, 260), shares=st.tuples(SHARES, SHARES), seed=st.integers(0, 99))
def test_packed_flags(size, shares, seed):
    random = np.random.default_rng(seed)
    first, flags = (random.random(size) < share for share in shares)
    starts = positions(first)
    assert starts.tolist() == np.flatnonzero(first).tolist()
    expected = [part.sum() for part in np.split(flags, starts)[1:]]
    assert counts_from(starts, flags).tolist() == expected


@pytest.mark.parametrize("shape", [(1, 1), (40_000, 30), (1100, 1000)])
def test_stack(shape):
    X = np.random.default_rng(0).random(shape)
    np.testing.assert_array_equal(stack(list(X.T)), X)
