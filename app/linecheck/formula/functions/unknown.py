"""What to write in place of functions that people bring from other packages."""

import difflib
from collections.abc import Collection

from linecheck.formula.syntax import Call, FormulaError
from linecheck.prose import quote

# difflib's own 0.6 takes any short name for another.
LIKELY_MISSPELLING = 0.75
INSTEAD = {
    "s te ti lo rcs cr cc pspline smooth.spline spline loess nsk": "For a smooth curve, use a spline: ns(x, df = 4).",
    "lsp lspline": "For a line that bends at a knot, use bs(x, knots = c(10), degree = 1).",
    "pol polym": "For a polynomial, use poly(x, 2).",
    "L l Lag shift": "For an earlier value, use lag(x, 1).",
    "d D delta": "For the change since the step before, use diff(x).",
    "lead f": "Later values cannot be used. Put lag() around the other side of the formula.",
    "fct_relevel Treatment reorder": 'To choose the reference level, use relevel(g, ref = "a").',
    "ordered as.ordered as_factor i Sum Diff Helmert": "For a category, use factor(). Contrasts are treatment ones.",
    "interaction paste paste0": "For a mean in each combination of categories, use a * b or a:b.",
    "center standardize standardise zscore std": "Use scale(x), or scale(x, scale = FALSE) to centre only.",
    "ln": "The natural logarithm is log().",
    "logit": "The log of the odds is qlogis().",
    "pow power square": "For a power, use I(x^2).",
    "if_else case_when": "Use ifelse(test, yes, no), which can be nested.",
    "ntile cut2 qcut": "For groups of equal size, use cut(x, quantile(x), include.lowest = TRUE).",
    "wday weekdays dayofweek": "For the day of the week, use weekday(date).",
    "months season": "For seasons, use month(date), quarter(date) or weekday(date).",
    "as.Date ymd": 'Dates need no conversion: compare one with text, as in date >= "2024-03-01".',
    "Error re": "For groups with levels of their own, add a random term such as (1 | subject).",
    "cluster": "A cluster is declared beside the formula, not in it.",
    "strata fe": "To give each group an intercept that is not reported, write y ~ x | group.",
    "weights": "Weights are declared beside the formula, not in it.",
    "Surv": "Survival models are not supported.",
    "c seq": "A list of values belongs after %in%, or in knots, breaks or levels. Join terms with +.",
}
WAYS_OUT = {name: way_out for names, way_out in INSTEAD.items() for name in names.split()}
COMMONEST = "The commonest are log, sqrt, I, poly, ns, factor, cut, scale, lag, diff and offset."


def unknown_function(call: Call, known: Collection[str]) -> FormulaError:
    near = difflib.get_close_matches(call.function[:80].lower(), known, n=1, cutoff=LIKELY_MISSPELLING)
    way_out = WAYS_OUT.get(call.function) or (f"Did you mean {quote(near[0])}?" if near else COMMONEST)
    problem = f"{call.function}() cannot be used" if call.function in ("c", "seq") else None
    return FormulaError(problem or f"There is no function {quote(call.function)}", call.position, way_out)
