import numpy as np
import pytest

from tests.samples import example
from tests.support import statuses


@pytest.mark.parametrize(
    ("name", "issue", "trust"),
    [
        ("sound", None, "pass pass pass pass"),
        ("curved", "linearity", "fail fail fail fail"),
        ("funnel", "equal_variance", "pass fail pass fail"),
        ("clustered", "independence", "pass fail pass warn"),
        ("autocorrelated", "independence", "pass fail pass warn"),
        ("panel", "independence", "pass fail pass warn"),
        ("places", "independence", "pass fail pass warn"),
        ("skewed", "normality", "pass pass pass fail"),
        ("influential", "influence", "fail fail fail fail"),
        ("masked", "linearity", "fail fail fail fail"),
        ("left_out", "independence", "fail fail fail fail"),
    ],
)
def test_each_example_teaches_its_lesson(api, name, issue, trust):
    verdict = example(api, name)["verdict"]
    assert (verdict["primary_issue"], verdict["ok"]) == (issue, issue is None)
    assert " ".join(verdict["trust"].values()) == trust


def test_robust_errors_change_trust_and_never_a_status(api):
    robust, classical = example(api, "funnel"), example(api, "funnel", {"standard_errors": "classical"})
    assert statuses(robust) == statuses(classical)
    assert [r["verdict"]["trust"]["recommended_intervals"] for r in (robust, classical)] == ["pass", "fail"]


def test_a_pass_on_little_data_says_how_little_could_be_seen(api, rng):
    small, large = (api.diagnose({"x": rng.normal(size=n), "y": rng.normal(size=n)}) for n in (14, 2000))
    for name in ("linearity", "equal_variance", "normality"):
        assert "could have gone unseen" in small["checks"][name]["summary"]
        assert "could have gone unseen" not in large["checks"][name]["summary"]


def test_alpha_sets_how_much_evidence_an_alarm_takes(api, rng):
    x = np.linspace(-1, 1, 40)
    e = rng.normal(size=40)
    data = {"x": x, "y": 1.3 * x**2 + e - np.polyval(np.polyfit(x, e, 6), x)}
    found = [api.diagnose(data, alpha=alpha)["checks"]["linearity"]["status"] for alpha in (0.001, 0.05, 0.4)]
    assert found == ["pass", "warn", "fail"]


def test_one_check_equals_its_part_of_the_report(api):
    request, whole = api.example("funnel"), example(api, "funnel")
    for name, check in whole["checks"].items():
        part = api.send_json(f"/v1/checks/{name}", request).json()
        assert part["check"] == check
        assert [plot["id"] for plot in part["plots"]] == check["plots"]
