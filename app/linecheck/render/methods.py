"""A paragraph for the methods section of a paper. It says what was done and what the checks found, good or bad."""

from linecheck.prose import count, listing, number, sentence
from linecheck.render.definition import error_structure, why_left_out
from linecheck.schemas.base import check_title
from linecheck.schemas.report import Report
from linecheck.schemas.requests import StandardErrorMethod

MOST_LISTED = 20
FAMILIES = {
    "quasibinomial": "quasi-binomial",
    "poisson": "Poisson",
    "quasipoisson": "quasi-Poisson",
    "negative_binomial": "negative binomial",
}
WEIGHTS = {
    "precision": "Rows were weighted by {}, taken as the inverse of their variance.",
    "sampling": "Rows were weighted by the sampling weights {}.",
    "frequency": "Each row was counted as many times as {} says.",
}
ERRORS: dict[StandardErrorMethod, str] = {
    "classical": "the model's own (classical) standard errors",
    "hc0": "heteroskedasticity-consistent (HC0) standard errors",
    "hc1": "heteroskedasticity-consistent (HC1) standard errors",
    "hc2": "heteroskedasticity-consistent (HC2) standard errors",
    "hc3": "heteroskedasticity-consistent (HC3) standard errors",
    "hc2_floored": "heteroskedasticity-consistent (HC2) standard errors with Bell-McCaffrey degrees of freedom, "
    "bounded below by the estimated dispersion",
    "hc2_bm": "heteroskedasticity-consistent (HC2) standard errors with Bell-McCaffrey degrees of freedom",
    "cr1": "cluster-robust (CR1) standard errors",
    "cr2": "cluster-robust (CR2) standard errors with Satterthwaite degrees of freedom",
    "newey_west": "Newey-West standard errors",
    "ar_hac": "standard errors robust to heteroskedasticity and to autoregressive errors",
    "spatial": "standard errors robust to spatial correlation",
    "survey": "design-based standard errors by linearisation",
}


def methods_paragraph(report: Report) -> str:
    sentences = [_fitting(report), _rows(report), _weights(report), _inference(report), *_checking(report)]
    return " ".join(filter(None, sentences))


def _fitting(report: Report) -> str:
    fit = report.fit
    kind, estimator = _kind_and_estimator(report)
    levels = [f"each of the {count(absorbed.levels, 'level')} of {absorbed.name}" for absorbed in fit.absorbed]
    fixed_effects = f", with a fixed effect for {listing(levels, MOST_LISTED)}" if levels else ""
    errors = f", with {structure}" if (structure := error_structure(report.model)) else ""
    return f"We fitted the {kind} {fit.formula} by {estimator}{fixed_effects}{errors}."


def _kind_and_estimator(report: Report) -> tuple[str, str]:
    fit, model = report.fit, report.model
    if fit.random_effects and fit.family != "gaussian":
        kind = f"generalized linear mixed model ({FAMILIES.get(fit.family, fit.family)} family, {fit.link} link)"
        return kind, "maximum likelihood with Laplace's approximation"
    if fit.random_effects:
        return "linear mixed model", "restricted maximum likelihood (REML)"
    if fit.autocorrelation or fit.residual_sds:
        return "generalized least-squares model", "restricted maximum likelihood (REML)"
    if fit.family == "gaussian":
        is_weighted = model.weights is not None and model.weight_type != "frequency"
        return "linear regression", f"{'weighted' if is_weighted else 'ordinary'} least squares"
    kind = f"generalized linear model ({FAMILIES.get(fit.family, fit.family)} family, {fit.link} link)"
    if model.zeros:
        terms = f"on {model.zero_formula.strip('~ ')}" if model.zero_formula else "on the same terms"
        name = "hurdle model" if model.zeros == "hurdle" else "zero-inflated model"
        kind = f"{name} ({FAMILIES.get(fit.family, fit.family)} family, {fit.link} link; logistic zero part {terms})"
    if model.estimator == "firth":
        return kind, "Firth's bias-reduced likelihood"
    return kind, "quasi-likelihood" if fit.family in ("quasibinomial", "quasipoisson") else "maximum likelihood"


def _rows(report: Report) -> str:
    data, subset = report.data, report.model.subset
    if not data.dropped:
        return f"All {count(data.rows_used, 'row')} were used."
    reasons = [
        why_left_out(dropped) + (f" ({subset})" if dropped.reason == "subset" else "") for dropped in data.dropped
    ]
    return (
        f"Of {count(data.rows_received, 'row')}, {data.rows_used:,} were used; "
        f"we left out {listing(reasons, MOST_LISTED)}."
    )


def _weights(report: Report) -> str:
    model = report.model
    return WEIGHTS[model.weight_type].format(model.weights) if model.weights else ""


def _inference(report: Report) -> str:
    model, method = report.model, report.fit.standard_errors.method
    design = []
    if method in ("cr1", "cr2", "survey") and model.cluster_columns:
        design.append(f", clustered by {listing(model.cluster_columns)}")
    if method in ("newey_west", "ar_hac") and model.order_by:
        design.append(f", with rows in order of {model.order_by}")
    level = number(100 * report.options.confidence, 6)
    return f"The {level}% confidence intervals and p-values use {ERRORS[method]}{''.join(design)}."


def _checking(report: Report) -> list[str]:
    def titles(*statuses: str) -> str:
        found = [check_title(name) for name, check in report.checks.items() if check.status in statuses]
        return listing(found, MOST_LISTED)

    if report.verdict.status == "not_assessed":
        return ["The model's assumptions could not be checked."]
    findings = [
        f"{degree} with {titles(status)}"
        for status, degree in (("fail", "a serious problem"), ("warn", "a possible problem"))
        if titles(status)
    ]
    return [
        f"We checked {titles('pass', 'warn', 'fail')} with linecheck {report.meta.version}, "
        f"and found {', and '.join(findings) or 'no problem large enough to matter'}.",
        "The standard errors above allow for this." if _is_allowed_for(report) else "",
        sentence(f"{titles('not_assessed')} could not be checked.") if titles("not_assessed") else "",
    ]


def _is_allowed_for(report: Report) -> bool:
    """Says whether what was found spoils the classical intervals and leaves the reported ones sound."""
    trust = report.verdict.trust
    return trust.confidence_intervals in ("warn", "fail") and trust.recommended_intervals == "pass"
