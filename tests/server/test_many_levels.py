"""The shortcuts for models with many levels give what the textbook's dense formulas do."""

import numpy as np
import pytest
from scipy import stats

from tests.support import BARE


def panel(rng, levels, size):
    g, (x, z, noise) = np.repeat(np.arange(levels), size), rng.normal(size=(3, levels * size))
    data = {"g": g, "x": x, "z": z, "y": x + g / 9 + noise, "w": rng.uniform(0.5, 4, len(g))}
    return data, np.column_stack([np.ones(len(g)), x, z, np.eye(levels)[g][:, 1:]])


def dense_cr2_df(design, weights, clusters):
    """Pustejovsky and Tipton (2018), with an identity working model."""
    bread = np.linalg.inv(design.T @ (design * weights[:, None]))
    maker, totals = np.eye(len(design)) - design @ bread @ design.T * weights, []
    for rows in (clusters == cluster for cluster in np.unique(clusters)):
        values, vectors = np.linalg.eigh(maker[rows] @ maker[rows].T)
        root = vectors[:, values > 1e-10] / values[values > 1e-10] ** 0.25
        totals.append(maker[rows].T @ root @ root.T @ (design[rows] * weights[rows, None]) @ bread)
    covariances = np.einsum("gij,hij->jgh", totals, totals)
    return np.trace(covariances, axis1=1, axis2=2) ** 2 / np.sum(covariances**2, axis=(1, 2))


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("cluster_by", ["g", "other"])
def test_cr2_degrees_of_freedom(api, rng, weights, cluster_by):
    data, design = panel(rng, 24, 5)
    data["other"] = rng.integers(15, size=120)
    model = {"formula": "y ~ x + z + factor(g)", "weights": weights, "cluster_by": cluster_by, "standard_errors": "cr2"}
    found = [c["recommended"]["df"] for c in api.diagnose(data, model, **BARE)["fit"]["coefficients"]]
    assert found == pytest.approx(dense_cr2_df(design, data["w"] if weights else np.ones(120), data[cluster_by]))


def test_groups_with_fewer_rows_than_coefficients(api, rng):
    data, _ = panel(rng, 30, 4)
    data["x"][:4] = 1
    first, *others = api.call("coverage", data, "y ~ x + factor(g)", by="g")["groups"]
    assert first["estimate"] is None
    for group in others:
        rows = data["g"] == int(group["level"])
        line = stats.linregress(data["x"][rows], data["y"][rows])
        expected = (line.slope, line.slope + stats.t.ppf(0.975, 2) * line.stderr)
        assert (group["estimate"], group["ci_high"]) == pytest.approx(expected)
