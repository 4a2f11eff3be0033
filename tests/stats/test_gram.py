import numpy as np
import pytest

from linecheck.stats.deletion import largest
from linecheck.stats.gram import cross, gram


@pytest.mark.parametrize("shape", [(1, 600), (3, 100), (7, 5000), (12, 6000)])
def test_every_way_of_multiplying_gives_the_plain_product(rng, shape):
    rows, others, weights = rng.normal(size=shape), rng.normal(size=(5, shape[1])), rng.random(shape[1])
    np.testing.assert_allclose(gram(rows), rows @ rows.T)
    np.testing.assert_allclose(gram(rows, weights), rows * weights @ rows.T)
    np.testing.assert_allclose(cross(rows, others), rows @ others.T)


def test_of_values_that_tie_the_first_are_the_largest_and_a_gap_is_none():
    values = np.tile([1.0, np.nan, 3.0, 2.0], 100)
    assert largest(values, 102).tolist() == [*range(2, 400, 4), 3, 7]
