"""Fitted models → the rows and footnotes of a regression table."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from linecheck.errors import InputError
from linecheck.prose import count, listing, number, sentence
from linecheck.render import definition, markups
from linecheck.render.figures import both_parts
from linecheck.render.methods import ERRORS
from linecheck.schemas.base import Note, check_title
from linecheck.schemas.checks import Verdict
from linecheck.schemas.fit import Coefficient, FitSummary
from linecheck.schemas.regression_table import RegressionTable, TableRow
from linecheck.schemas.requests import ModelSpec

MOST_LISTED, MOST_DECIMALS = 10, 7
# These have rows or footnotes of their own, or show in the terms' names.
SHOWN_OTHERWISE = {"family", "link", "absorb", "zeros", "standard_errors", "column_types", "reference_levels"}
FIT_FIGURES: dict[str, tuple[str, int]] = {
    "R²": ("r_squared", 3),
    "Adjusted R²": ("adj_r_squared", 3),
    "Within R²": ("within_r_squared", 3),
    "Marginal R²": ("marginal_r_squared", 3),
    "Conditional R²": ("conditional_r_squared", 3),
    "Theta": ("theta", 2),
    "Deviance": ("deviance", 1),
    "AIC": ("aic", 1),
}


@dataclass(frozen=True)
class TabledModel:
    spec: ModelSpec
    fit: FitSummary
    verdict: Verdict
    confidence: float

    @property
    def response(self) -> str:
        return self.fit.formula.partition(" ~ ")[0]


def table_of_models(
    models: Sequence[TabledModel], names: Sequence[str] | None, standardized: bool, digits: int, notes: list[Note]
) -> RegressionTable:
    if names is not None and len(names) != len(models):
        raise InputError(f"There are {count(len(names), 'name')} for {count(len(models), 'model')}.", "/names")
    headings = [f"({place})" for place in range(1, len(models) + 1)] if names is None else list(names)
    table = RegressionTable(
        verdicts=[model.verdict for model in models],
        headings=headings,
        rows=[*_coefficient_rows(models, standardized, digits), *_fit_rows(models, digits)],
        footnotes=list(_footnotes(models, headings, standardized)),
        notes=notes,
    )
    table.markdown, table.latex, table.html = markups.markdown(table), markups.latex(table), markups.html(table)
    return table


def _coefficient_rows(models: Sequence[TabledModel], standardized: bool, digits: int) -> Iterator[TableRow]:
    by_term = [{c.term: c for c in both_parts(model.fit.coefficients, model.fit.zero_coefficients)} for model in models]
    for term in dict.fromkeys(term for coefficients in by_term for term in coefficients):
        pairs = [_cells(coefficients.get(term), standardized, digits) for coefficients in by_term]
        if any(estimate for estimate, _ in pairs):
            yield TableRow(kind="estimate", label=term, cells=[estimate for estimate, _ in pairs])
            yield TableRow(kind="interval", label="", cells=[interval for _, interval in pairs])


def _cells(coefficient: Coefficient | None, standardized: bool, digits: int) -> tuple[str, str]:
    if coefficient is None:
        return "", ""
    if coefficient.estimate is None:
        return "aliased" if coefficient.aliased else "not finite", ""
    scale = 1.0
    if standardized:
        if coefficient.standardized is None:
            return "", ""
        scale = coefficient.standardized / coefficient.estimate if coefficient.estimate else math.nan
    bounds = [
        scale * bound
        for bound in (coefficient.recommended.ci_low, coefficient.recommended.ci_high)
        if bound is not None
    ]
    if len(bounds) < 2 or not all(map(math.isfinite, bounds)):
        return _alike([coefficient.standardized or 0 if standardized else coefficient.estimate], digits)[0], ""
    estimate, low, high = _alike([scale * coefficient.estimate, *bounds], digits)
    return estimate, f"[{low}, {high}]"


def _alike(values: list[float], digits: int) -> list[str]:
    """An estimate and its bounds to one decimal place: enough for `digits`, and to tell the bounds apart."""
    margin = (max(values) - min(values)) / 2
    decimals = digits - 1 - math.floor(math.log10(max(abs(values[0]), margin) or 1))
    if margin:
        decimals = max(decimals, min(-math.floor(math.log10(margin)), decimals + 3))
    if decimals > MOST_DECIMALS or abs(values[0]) >= 1e12:
        return [f"{value:.{digits - 1}e}" for value in values]
    return [f"{value:z.{max(decimals, 0)}f}" for value in values]


def _fit_rows(models: Sequence[TabledModel], digits: int) -> Iterator[TableRow]:
    described = [_description(model, digits) for model in models]
    labels = dict.fromkeys(label for own in described for label in own)
    last = ["Residual SD", *FIT_FIGURES, "Checks"]
    for label in [*(label for label in labels if label not in last), *(label for label in last if label in labels)]:
        cells = [own.get(label, "") for own in described]
        if label != "Family" or set(cells) != {"gaussian (identity)"}:
            yield TableRow(kind="fit", label=label, cells=cells)


def _description(model: TabledModel, digits: int) -> dict[str, str]:
    fit = model.fit
    found = {"Response": model.response, "Family": f"{fit.family.replace('_', ' ')} ({fit.link})", "n": f"{fit.n:,}"}
    if model.spec.zeros:
        found["Zero part"] = (
            "hurdle (odds of being above zero)" if model.spec.zeros == "hurdle" else "odds of an extra zero"
        )
    found |= {f"Fixed effects: {absorbed.name}": f"{absorbed.levels:,}" for absorbed in fit.absorbed}
    for effect in fit.random_effects:
        found[f"Groups: {effect.group}"] = f"{effect.levels:,}"
        found[f"SD of {effect.term} by {effect.group}"] = _alike([effect.sd], digits)[0]
    found |= {f"Residual SD: {own.level}": _alike([own.sd], digits)[0] for own in fit.residual_sds}
    if fit.autocorrelation:
        found["AR(1) correlation"] = f"{fit.autocorrelation.estimate:z.3f}"
    # Under survey weights, R's sigma and AIC depend on the weights' unit.
    is_survey = model.spec.weight_type == "sampling"
    if fit.sigma is not None and not is_survey and not fit.residual_sds:
        found["Residual SD"] = _alike([fit.sigma], digits)[0]
    for label, (field, decimals) in FIT_FIGURES.items():
        if (value := getattr(fit, field)) is not None and math.isfinite(value) and not (is_survey and field == "aic"):
            found[label] = f"{value:z.{decimals}f}"
    return found | {"Checks": model.verdict.status.replace("_", " ")}


def _footnotes(models: Sequence[TabledModel], headings: list[str], standardized: bool) -> Iterator[str]:
    def each(say: Callable[[TabledModel], str]) -> list[str]:
        """What holds for every model is said once, without their names."""
        by_phrase = defaultdict(list)
        for heading, model in zip(headings, models, strict=True):
            by_phrase[say(model)].append(heading)
        if len(by_phrase) == 1:
            return list(filter(None, by_phrase))
        return [f"{phrase} in {listing(named, MOST_LISTED)}" for phrase, named in by_phrase.items() if phrase]

    intervals = each(
        lambda model: f"{number(100 * model.confidence, 6)}% intervals from {ERRORS[model.fit.standard_errors.method]}"
    )
    yield f"In brackets: {'; '.join(intervals)}."
    if standardized:
        scales = each(lambda model: "in SDs of the response" if model.fit.sigma is not None else "on the link's scale")
        yield f"Coefficients are standardized: for one SD of each term, {'; '.join(scales)}."
    elif scales := each(_scale):
        yield f"Coefficients are {'; '.join(scales)}."
    if settings := each(_settings):
        yield f"{sentence('; '.join(settings))}."
    if len({(model.response, model.fit.n) for model in models}) > 1:
        yield "The models differ in their rows or their response, so their fit figures cannot all be compared."
    yield f"Checks by linecheck: {'; '.join(each(lambda model: _findings(model.verdict)))}."


def _scale(model: TabledModel) -> str:
    scale = "" if model.fit.link == "identity" else f"on the {model.fit.link} scale"
    return f"{scale}, and log odds in the zero part" if model.fit.zero_coefficients else scale


def _settings(model: TabledModel) -> str:
    defaults = {name: ModelSpec.model_fields[name].default for name in SHOWN_OTHERWISE}
    phrases = [
        f"{head.lower()} {phrase}" for head, phrase in definition.settings(model.spec.model_copy(update=defaults))
    ]
    if excluded := model.spec.exclude_rows:
        phrases.append(f"{count(len(set(excluded)), 'row')} left out")
    return ", ".join(phrases)


def _findings(verdict: Verdict) -> str:
    if verdict.primary_issue is None:
        return "too little to check" if verdict.status == "not_assessed" else "no problem that matters was found"
    trust, found = verdict.trust, f"a problem of {check_title(verdict.primary_issue)}"
    for status, part in ((trust.estimates, "estimates"), (trust.recommended_intervals, "intervals")):
        if status in ("warn", "fail"):
            return f"{found} {'makes' if status == 'fail' else 'may make'} the {part} unreliable"
    return f"{found} leaves the estimates and these intervals usable"
