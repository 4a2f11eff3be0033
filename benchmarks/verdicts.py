"""How often the verdict is right on simulated data, beside the usual recipe: each textbook test at 5%."""

import argparse
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from benchmarks import glmm_scenarios, held_out, mixed_scenarios, panel_scenarios, structured_scenarios, zero_scenarios
from benchmarks.direct import call
from benchmarks.glm_scenarios import GLM_SCENARIOS
from benchmarks.scenarios import IND, INF, LIN, NORM, SCENARIOS, VAR, Scenario

TUNED = {
    "linear": SCENARIOS,
    "glm": GLM_SCENARIOS,
    "absorbed": [scenario for scenario in panel_scenarios.SCENARIOS if "coordinates" not in scenario.model],
    "mixed": mixed_scenarios.SCENARIOS,
    "structured": structured_scenarios.SCENARIOS,
    "generalized_mixed": glmm_scenarios.SCENARIOS,
    "zeros": zero_scenarios.SCENARIOS,
    "places": [scenario for scenario in panel_scenarios.SCENARIOS if "coordinates" in scenario.model],
}
HEADINGS = ["right", "`fail`", "covers", "recipe right", "recipe covers"]


def causes(report: dict[str, Any]) -> set[str]:
    checks = {name: check for name, check in report["checks"].items() if name not in ("collinearity", "data_quality")}
    return {name for name, check in checks.items() if check["status"] in ("warn", "fail") and not check["explained_by"]}


def is_right(scenario: Scenario, primary: str | None, alarms: set[str]) -> bool:
    """The first issue named is a planted fault, and none is missed."""
    return primary in (scenario.faults or (None,)) and alarms >= set(scenario.faults)


def ours(scenario: Scenario, request: dict[str, Any]) -> tuple[str | None, list[bool]]:
    report = call("diagnose", request | {"options": {"plots": [], "observations": "none"}})
    slope = next(c for c in report["fit"]["coefficients"] if c["term"] == "x")["recommended"]
    primary, has_failed = report["verdict"]["primary_issue"], report["verdict"]["status"] == "fail"
    covers = slope["ci_low"] is not None and slope["ci_low"] <= 1 <= slope["ci_high"]
    return primary, [is_right(scenario, primary, causes(report)), has_failed, covers]


def recipe(scenario: Scenario, request: dict[str, Any]) -> list[bool]:
    """RESET, Breusch-Pagan, Breusch-Godfrey, Shapiro-Wilk and the outlier test; the smallest p takes the blame."""
    import pandas as pd
    import statsmodels.api as sm
    from scipy import stats
    from statsmodels.stats import diagnostic

    data, model = pd.DataFrame(request["data"]), request["model"]
    names = list(data.columns.drop("y")) if model["formula"] == "y ~ ." else model["formula"][4:].split(" + ")
    x = sm.add_constant(pd.get_dummies(data[names], drop_first=True, dtype=float))
    # statsmodels' diagnostics ignore weights, so the rows are scaled first.
    roots = (
        np.sqrt(data.eval(model["weights"].replace("^", "**"))) if "weights" in model else pd.Series(1.0, data.index)
    )
    fit = sm.OLS(data["y"] * roots, x.mul(roots, axis=0)).fit()
    r = fit.get_influence().resid_studentized_internal
    t = np.abs(r).max() * np.sqrt((fit.df_resid - 1) / (fit.df_resid - np.abs(r).max() ** 2))
    with warnings.catch_warnings(action="ignore"):
        p_values = {
            LIN: diagnostic.linear_reset(fit, use_f=True).pvalue,
            VAR: diagnostic.het_breuschpagan(fit.resid, x)[1],
            IND: diagnostic.acorr_breusch_godfrey(fit, nlags=1)[1],
            NORM: stats.shapiro(fit.resid).pvalue,
            INF: 2 * len(r) * stats.t.sf(t, fit.df_resid - 1),
        }
    alarms = {name for name, p in p_values.items() if p < 0.05}
    low, high = fit.conf_int().loc["x"]
    return [is_right(scenario, min(alarms, key=p_values.__getitem__, default=None), alarms), low <= 1 <= high]


def suite_of(arguments: argparse.Namespace) -> list[Scenario]:
    return (held_out.SUITES if arguments.held_out else TUNED)[arguments.suite]


def measure(index: int, arguments: argparse.Namespace) -> tuple[np.ndarray, Counter[str | None]]:
    scenario, rows, blamed = suite_of(arguments)[index], [], Counter[str | None]()
    for trial in range(arguments.trials if scenario.n < 5000 else max(arguments.trials // 5, 10)):
        request = scenario.request(arguments.seed, trial)
        primary, scores = ours(scenario, request)
        blamed[primary] += primary not in (scenario.faults or (None,))
        rows.append(
            scores + ([np.nan] * 2 if arguments.alone or arguments.suite != "linear" else recipe(scenario, request))
        )
    return np.mean(rows, axis=0) * np.where(
        [True, True, scenario.has_slope, True, scenario.has_slope], 1, np.nan
    ), blamed


def line(*cells: object) -> None:
    print("|", " | ".join(("" if np.isnan(c) else f"{c:.1%}") if isinstance(c, float) else str(c) for c in cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500, help="for each scenario; a fifth as many from 5,000 rows")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--suite", choices=TUNED, default="linear", help="the recipe is only for the linear one")
    parser.add_argument("--held-out", action="store_true", help="run the scenarios that are kept apart from tuning")
    parser.add_argument("--alone", action="store_true", help="leave out the recipe")
    parser.add_argument("--only", default="", help="run the scenarios whose group or name holds this text")
    arguments = parser.parse_args()
    scenarios = suite_of(arguments)
    chosen = [i for i, scenario in enumerate(scenarios) if arguments.only in f"{scenario.group} {scenario.name}"]
    by_group: dict[str, list[np.ndarray]] = {}
    line("data", "scenario", "rows", *HEADINGS, "blamed instead")
    with ProcessPoolExecutor() as pool:
        for i, (rates, blamed) in zip(chosen, pool.map(partial(measure, arguments=arguments), chosen), strict=True):
            scenario = scenarios[i]
            by_group.setdefault(scenario.group, []).append(rates)
            others = ", ".join(f"{name or 'nothing'} {times}" for name, times in blamed.most_common(3) if times)
            line(scenario.group, scenario.name, f"{scenario.n:,}", *rates.tolist(), others)
    print()
    line("data", "scenarios", *HEADINGS)
    for group, rates in by_group.items():
        line(group, len(rates), *np.ma.masked_invalid(rates).mean(axis=0).filled(np.nan).tolist())


if __name__ == "__main__":
    main()
