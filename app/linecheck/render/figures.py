"""Numbers and phrases as the text and HTML reports show them."""

import math

from linecheck.prose import number
from linecheck.schemas.base import Status
from linecheck.schemas.checks import Check
from linecheck.schemas.fit import Coefficient
from linecheck.schemas.report import Report
from linecheck.verdict.wording.common import TITLES

STATUS_WORDS: dict[Status, str] = {"pass": "pass", "warn": "warn", "fail": "fail", "not_assessed": "not assessed"}
USES = {
    "estimates": "estimates",
    "confidence_intervals": "classical intervals",
    "recommended_intervals": "recommended intervals",
    "prediction_intervals": "prediction intervals",
}
COEFFICIENT_HEADINGS = ["term", "estimate", "std. error", "p", "rec. error", "rec. p", "recommended interval"]


def figure(value: float | None) -> str:
    return "-" if value is None or not math.isfinite(value) else number(value, 4)


def p_value(value: float | None) -> str:
    return "-" if value is None or math.isnan(value) else "<0.0001" if value < 1e-4 else number(value, 2)


def coefficient_cells(coefficient: Coefficient) -> list[str]:
    best = coefficient.recommended
    if coefficient.aliased:
        return [coefficient.term, "aliased", "", "", "", "", ""]
    return [
        coefficient.term,
        figure(coefficient.estimate),
        figure(coefficient.std_error),
        p_value(coefficient.p_value),
        figure(best.std_error),
        p_value(best.p_value) + " *" * bool(best.conclusion_changes),
        f"{figure(best.ci_low)} to {figure(best.ci_high)}",
    ]


def fit_line(report: Report) -> str:
    fit, data = report.fit, report.data
    rows = f"{data.rows_used:,}{f' of {data.rows_received:,}' * (data.rows_used < data.rows_received)} rows"
    return f"{rows}, R² {number(fit.r_squared or 0, 3)}, residual SD {figure(fit.sigma)} on {fit.df_residual:,} df"


def titled_checks(report: Report) -> list[tuple[str, Check]]:
    """The one to repair first comes first."""
    names = sorted(TITLES, key=lambda name: name != report.verdict.primary_issue)
    return [(TITLES[name], getattr(report.checks, name)) for name in names]


def next_steps(report: Report) -> list[str]:
    primary = report.verdict.primary_issue
    return getattr(report.checks, primary).advice if primary else []


def remarks(report: Report) -> list[str]:
    return [note.message for note in report.notes] + (report.data.file.notes if report.data.file else [])
