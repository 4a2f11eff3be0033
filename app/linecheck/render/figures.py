"""Numbers and phrases as the text and HTML reports show them."""

import math
from collections.abc import Sequence
from dataclasses import replace

from linecheck.prose import count, listing, number, quote, sentence, shorten
from linecheck.render.definition import rows_left_out, why_left_out
from linecheck.schemas.base import Status, check_title
from linecheck.schemas.checks import Check, Verdict
from linecheck.schemas.effects import Effects
from linecheck.schemas.files import FileReading
from linecheck.schemas.fit import Coefficient, Dropped, FitSummary, Ratio
from linecheck.schemas.report import Report
from linecheck.schemas.validate import Validation, ValidationVerdict

STATUS_WORDS: dict[Status, str] = {"pass": "pass", "warn": "warn", "fail": "fail", "not_assessed": "not assessed"}
USES = {
    "estimates": "estimates",
    "confidence_intervals": "classical intervals",
    "recommended_intervals": "recommended intervals",
    "prediction_intervals": "prediction intervals",
}
CHANGED_MARK = "†"
READING_NOTES = frozenset(
    {
        "name_matched",
        "gap_marks",
        "gap_mark_kept",
        "figures_as_text",
        "spellings_merged",
        "value_labels",
        "response_coded",
        "rows_repeated",
        "panel_implied",
    }
)
IN_THE_LEGEND = frozenset({"conclusion_changes"})
MOST_ROWS_NAMED, MOST_SDS, MOST_RATIOS = 5, 12, 30
DIGITS, MOST_RATIO_DIGITS = 4, 12


def figure(value: float | None, digits: int = DIGITS) -> str:
    return "-" if value is None or not math.isfinite(value) else number(value, digits)


def p_value(value: float | None) -> str:
    return "-" if value is None or math.isnan(value) else "<0.0001" if value < 1e-4 else number(value, 2)


def interval_heading(confidence: float) -> str:
    return f"rec. {number(100 * confidence, 6)}% interval"


def coefficient_headings(confidence: float) -> list[str]:
    return ["term", "estimate", "std. error", "p", "rec. error", "rec. p", interval_heading(confidence)]


def mark_legend(coefficients: Sequence[Coefficient]) -> str:
    """The mark is no star, which readers take for significance."""
    if not any(coefficient.recommended.conclusion_changes for coefficient in coefficients):
        return ""
    return f"{CHANGED_MARK} The classical and recommended intervals disagree on whether this could be zero."


def coefficient_cells(coefficient: Coefficient) -> list[str]:
    best = coefficient.recommended
    if coefficient.aliased or coefficient.separated:
        return [coefficient.term, "aliased" if coefficient.aliased else "not finite", "", "", "", "", ""]
    return [
        coefficient.term,
        figure(coefficient.estimate),
        figure(coefficient.std_error),
        p_value(coefficient.p_value),
        figure(best.std_error),
        f"{p_value(best.p_value)} {CHANGED_MARK}" if best.conclusion_changes else p_value(best.p_value),
        f"{figure(best.ci_low)} to {figure(best.ci_high)}",
    ]


def fit_line(report: Report) -> str:
    fit, data = report.fit, report.data
    of_all = f" of {data.rows_received:,}" if data.rows_used < data.rows_received else ""
    parts = [f"{data.rows_used:,}{of_all} rows"]
    if fit.family != "gaussian":
        return "; ".join([", ".join([*parts, *_family_figures(fit)]), *_random_effects(fit)])
    # R² has no value when nothing is left to explain.
    if fit.r_squared is not None and math.isfinite(fit.r_squared):
        parts.append(f"R² {number(fit.r_squared, 3)}")
    if fit.within_r_squared is not None:
        parts.append(f"within R² {number(fit.within_r_squared, 3)}")
    if fit.marginal_r_squared is not None and fit.conditional_r_squared is not None:
        shares = f"R² {number(fit.marginal_r_squared, 3)} ({number(fit.conditional_r_squared, 3)} with the groups)"
        return "; ".join(
            [", ".join([*parts, shares, f"residual SD {figure(fit.sigma)}"]), *_random_effects(fit), *_errors(fit)]
        )
    parts += [f"{count(absorbed.levels, 'level')} of {absorbed.name} absorbed" for absorbed in fit.absorbed]
    if report.model.weight_type == "sampling":
        # R's sigma grows with the weights' scale, so here it is no SD of anything.
        return ", ".join([*parts, f"{fit.df_residual:,} residual df"])
    return "; ".join([", ".join([*parts, f"residual SD {figure(fit.sigma)} on {fit.df_residual:,} df"]), *_errors(fit)])


def _errors(fit: FitSummary) -> list[str]:
    """Gives the SD of each level and the carry-over, as a clause each."""
    sds = [f"{figure(line.sd)} for {quote(line.level)}" for line in fit.residual_sds]
    clauses = [f"SD {listing(sds, MOST_SDS)}"] if sds else []
    if rho := fit.autocorrelation:
        within = f" within each {shorten(rho.within)}" if rho.within else ""
        bounds = f"{rho.ci_low:.2f} to {rho.ci_high:.2f}"
        clauses.append(f"autocorrelation {rho.estimate:.2f} ({bounds}) for a step of {rho.step}{within}")
    return clauses


def _random_effects(fit: FitSummary) -> list[str]:
    """Gives each grouping's SDs as one clause."""
    by_group: dict[str, list[str]] = {}
    for effect in fit.random_effects:
        pairs = [f"{pair.correlation:.2f}" for pair in effect.correlations if pair.correlation is not None]
        bounds = "" if effect.ci_low is None else f" ({figure(effect.ci_low, 3)} to {figure(effect.ci_high, 3)})"
        words = f"{figure(effect.sd)}{bounds} in {'level' if effect.term == '(Intercept)' else shorten(effect.term)}"
        between = f"SD between {count(effect.levels, 'group')} of {shorten(effect.group)}"
        by_group.setdefault(between, []).append(words + (f" (correlation {', '.join(pairs)})" if pairs else ""))
    return [f"{between}: {listing(sds, 6)}" for between, sds in by_group.items()]


def _family_figures(fit: FitSummary) -> list[str]:
    return [
        f"{fit.family.replace('_', ' ')} with the {fit.link} link",
        f"deviance {figure(fit.deviance)} on {fit.df_residual:,} df (null {figure(fit.null_deviance)})"
        if fit.deviance is not None
        else f"log-likelihood {figure(fit.log_likelihood)} on {fit.df_residual:,} df",
        *[f"dispersion {figure(fit.dispersion)}"] * (fit.dispersion != 1),
        *[f"theta {figure(fit.theta)}"] * (fit.theta is not None),
    ]


def ratios(report: Report) -> str:
    """Gives a GLM's coefficients as the factors that they stand for, with their recommended intervals."""
    found = [f"{shorten(c.term)} {_ratio(c.ratio)}" for c in report.fit.coefficients if c.ratio]
    if not found:
        return ""
    level = number(100 * report.options.confidence, 6)
    part = " in the main part" if report.fit.zero_coefficients else ""
    part = " within a group" if report.fit.random_effects else part
    return f"{sentence(str(report.fit.ratio_name))}{part}: {listing(found, MOST_RATIOS)}, with {level}% intervals."


def zero_part_heading(report: Report) -> str:
    what = "being above zero" if report.model.zeros == "hurdle" else "an extra zero"
    return f"Zero part: the log odds of {what}"


def both_parts(main: Sequence[Coefficient], zero: Sequence[Coefficient]) -> list[Coefficient]:
    """For a table that has no room for a heading over the zero part."""
    return [*main, *(replace(coefficient, term=f"zero part: {coefficient.term}") for coefficient in zero)]


def _ratio(ratio: Ratio) -> str:
    """A ratio for one small unit is close to 1, and only its further digits say anything."""
    values = ratio.estimate, ratio.ci_low, ratio.ci_high
    reach = max((abs(value - 1) for value in values if value is not None and math.isfinite(value)), default=0)
    digits = min(max(2 - math.floor(math.log10(reach or 1)), DIGITS), MOST_RATIO_DIGITS)
    estimate, low, high = (figure(value, digits) for value in values)
    return f"{estimate} ({low} to {high})"


def titled_checks(report: Report | Validation) -> list[tuple[str, Check]]:
    """The one to repair first comes first."""
    checks = sorted(report.checks.items(), key=lambda pair: pair[0] != report.verdict.primary_issue)
    return [(check_title(name), check) for name, check in checks]


def headline(verdict: Verdict | ValidationVerdict) -> Status:
    return verdict.headline if isinstance(verdict, Verdict) else verdict.status


def question(report: Report | Effects, formula: str) -> str:
    """What the headline is about."""
    return f"the effect of {shorten(report.focus.variable)} in {formula}" if report.focus else formula


def next_steps(report: Report | Validation) -> list[str]:
    primary = report.verdict.primary_issue
    return report.checks[primary].advice if primary else []


def readings(report: Report | Effects | Validation) -> list[str]:
    """What was guessed or left out, which the reader must see before trusting any number."""
    data = report.data
    lines = [*_file_guesses(data.file), *data.file.notes] if data.file else []
    lines += [note.message for note in report.notes if note.code in READING_NOTES]
    if data.dropped:
        lines.append(f"Left out: {listing(list(map(_dropped_in_words, data.dropped)), 6)}.")
    return list(dict.fromkeys(lines))


def remarks(report: Report | Effects | Validation) -> list[str]:
    return [note.message for note in report.notes if note.code not in READING_NOTES | IN_THE_LEGEND]


def _file_guesses(file: FileReading) -> list[str]:
    """Only those that differ from a plain table."""
    guesses = []
    if file.sheets and len(file.sheets) > 1:
        guesses.append(f"the sheet {quote(file.sheet)}")
    if file.skip_rows:
        guesses.append(f"the header in row {file.skip_rows + 1:,}")
    if file.decimal == ",":
        guesses.append("decimal commas")
    if file.date_order:
        guesses.append(f"the {'day' if file.date_order == 'dmy' else 'month'} first in dates")
    for name, texts in (file.missing_values or {}).items():
        guesses.append(f"{listing(list(map(quote, texts)))} as missing in {quote(name)}")
    return [f"The file was read with {listing(guesses)}."] if guesses else []


def _dropped_in_words(dropped: Dropped) -> str:
    return why_left_out(dropped) + (f" ({rows_left_out(dropped)})" if dropped.count <= MOST_ROWS_NAMED else "")
