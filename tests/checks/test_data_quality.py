import numpy as np
import pytest

from tests.support import statuses


@pytest.mark.parametrize(("column", "code", "rows"), [("y", 9999, [4]), ("x", -99, [4, 9]), ("y", 99.9, [1, 2, 3])])
def test_a_code_for_missing_is_named_under_data_quality(api, rng, column, code, rows):
    data = {"x": rng.uniform(0, 9, 60)}
    data["y"] = data["x"] + rng.normal(size=60)
    data[column][rows] = code
    report = api.diagnose(data)
    assert (report["verdict"]["primary_issue"], report["checks"]["data_quality"]["rows"]) == ("data_quality", rows)
    assert f"{code} in {column}" in report["verdict"]["summary"]
    assert report["checks"]["influence"]["explained_by"] == "data_quality"


def test_a_value_that_only_looks_like_a_code_is_left_alone(api, rng):
    x = np.append(rng.uniform(20, 95, 58), [99, 99])
    assert statuses(api.diagnose({"x": x, "y": x + rng.normal(size=60)}))["data_quality"] == "pass"
