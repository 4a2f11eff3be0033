import pytest

from tests.support import BARE, REFERENCE, assert_holds, find

DATA = REFERENCE["datasets"]
each_case = pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: case["model"]["formula"])


@each_case
def test_fit_rows_and_every_textbook_test(api, case):
    report = api.diagnose(DATA[case["data"]], case["model"], tests="all", candidates=["b"], plots=["dfbetas"])
    assert_holds(report, case["report"], rel=1e-6)
    second = [c["term"] for c in report["fit"]["coefficients"]][1]
    report = api.diagnose(DATA[case["data"]], case["model"], plots=["dfbetas"], plot_variables=[second])
    assert_holds(find(report["plots"][0]["layers"], mark="points")["y"], case["dfbetas"])


@each_case
def test_robust_standard_errors(api, case):
    for method, expected in case["robust"].items():
        report = api.diagnose(DATA[case["data"]], case["model"] | {"standard_errors": method}, **BARE)
        found = [c["recommended"] for c in report["fit"]["coefficients"] if not c["aliased"]]
        assert_holds({key: [row[key] for row in found] for key in expected}, expected, rel=1e-6, path=method)


@each_case
def test_predictions(api, case):
    ahead = {name: values[:6] for name, values in DATA["small"].items() if name != "y"}
    answer = api.call("predict", DATA[case["data"]], case["model"], new_data=ahead)
    assert_holds(answer["predictions"], case["predictions"])
