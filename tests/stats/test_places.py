"""Neighbours, Moran's I and the correlogram, against spdep and known truth."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import spatial

from linecheck.stats.absorption import Absorption
from linecheck.stats.moran import correlogram, morans_i, site_totals
from linecheck.stats.neighbours import Sites, compact_patches, on_sphere, over_ground

REFERENCE = json.loads((Path(__file__).parents[1] / "reference" / "panels.json").read_text())
MAP = {name: np.array(values) for name, values in REFERENCE["map"].items()}


@pytest.mark.parametrize("case", ["plain", "weighted", "absorbed", "globe"])
def test_morans_i_and_its_moments_equal_spdep(case):
    roots = np.sqrt(MAP["w"]) if case == "weighted" else np.ones(90)
    points = on_sphere(MAP["east"], MAP["north"]) if case == "globe" else np.column_stack([MAP["east"], MAP["north"]])
    levels = Absorption.of([MAP["g"] * (case == "absorbed")], roots)
    x, y = levels.residuals(np.array([MAP["x"], MAP["y"]]) * roots)
    x /= np.linalg.norm(x)
    sites = Sites.of(points)
    totals = site_totals(sites.codes, len(sites), roots)
    found = morans_i(y - x * (x @ y), [levels.leading, x[:, None]], totals, sites.links)
    assert [found.observed, found.expected, found.variance] == pytest.approx(REFERENCE["moran"][case]["moments"])


def test_distances_over_the_ground_cross_the_date_line():
    points = on_sphere(np.array([179.5, -179.5]), np.zeros(2))
    assert over_ground(spatial.distance.pdist(points)) == pytest.approx([111.195], rel=1e-4)


def test_neighbours_are_of_the_same_occasion():
    points = np.tile(np.random.default_rng(0).uniform(size=(5, 2)), (12, 1))
    sites = Sites.of(points, np.arange(60) // 5)
    own, other = sites.links.nonzero()
    assert len(own) == 60 * 4
    assert np.array_equal(sites.points[own, 2], sites.points[other, 2])


def test_patches_are_even_and_compact():
    points = np.random.default_rng(0).uniform(size=(1600, 2))
    patches = compact_patches(points, np.ones(1600), 4)
    assert set(np.bincount(patches)) == {100}
    assert max(np.ptp(points[patches == patch], axis=0).max() for patch in range(16)) < 0.35


@pytest.mark.parametrize("n", [350, 30_000])
def test_the_correlogram_follows_a_known_correlation(n):
    rng = np.random.default_rng(0)
    sites = Sites.of(rng.uniform(size=(n, 2)))
    # Waves of random normal frequency add up to a field whose correlation is exp(-(20 distance)² / 2).
    values = np.cos(sites.points @ rng.normal(0, 20, (2, 200)) + rng.uniform(0, 2 * np.pi, 200)).sum(axis=1)
    found = correlogram(sites, values - values.mean())
    assert found.correlations == pytest.approx(np.exp(-((20 * found.distances) ** 2) / 2), abs=0.2)
    assert found.correlations[0] > 0.75
