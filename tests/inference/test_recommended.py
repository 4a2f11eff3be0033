import numpy as np
import pytest

from tests.samples import example, seeded
from tests.support import BARE, coefficient, find


def test_conclusion_changes_where_clusters_undo_significance(api):
    report = example(api, "clustered")
    slope = coefficient(report, "class_size")
    assert slope["p_value"] < 0.05 < slope["recommended"]["p_value"]
    assert slope["recommended"]["conclusion_changes"] is True


def test_the_recommended_test_of_a_term_holds_its_level_under_clusters(api):
    classical = recommended = 0
    for rng in seeded(60):
        ids = np.repeat(np.arange(24), 6)
        data = {"id": ids, "g": np.array(list("abcd"))[ids % 4], "x": rng.normal(size=144)}
        data["y"] = rng.normal(size=24)[ids] + rng.normal(size=144)
        report = api.diagnose(data, {"formula": "y ~ g + x", "cluster_by": "id"}, **BARE)
        g, x = (find(report["fit"]["terms"], term=term) for term in "gx")
        assert x["recommended"]["p_value"] == pytest.approx(coefficient(report)["recommended"]["p_value"])
        classical += g["p_value"] < 0.05
        recommended += g["recommended"]["p_value"] < 0.05
    assert recommended <= 6 < 20 <= classical
