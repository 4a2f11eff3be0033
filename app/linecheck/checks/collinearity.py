"""Can the predictors' effects be told apart?"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
from scipy.linalg import lapack

from linecheck.arrays import Floats
from linecheck.formula.terms import term_label
from linecheck.models.fit import Fit
from linecheck.models.terms import generalised_vifs


@dataclass(frozen=True)
class Inflation:
    name: str
    vif: float
    """For one coefficient: the GVIF to the power 1/df."""
    partner: Callable[[], str]
    """The variable that overlaps with it most."""


def term_vifs(fit: Fit) -> dict[str, tuple[float, int]]:
    """car::vif: each term's GVIF and df."""
    first = int(fit.formula.intercept)
    terms = {term_label(block.term): [j - first for j in own] for block, own in fit.positions if own}
    if len(terms) < 2:
        return {}
    r, r_inverse = fit.solution.r[first:, first:], fit.solution.r_inverse[first:, first:]
    vifs = generalised_vifs(r, r_inverse, list(terms.values()))
    return {term: (vif, len(own)) for (term, own), vif in zip(terms.items(), vifs, strict=True)}


def inflations(fit: Fit) -> list[Inflation]:
    """Between different variables, worst first. x overlaps with its own square and products by construction."""
    by_source: dict[frozenset[str], list[int]] = defaultdict(list)
    titles: dict[frozenset[str], str] = {}
    for block, own in fit.positions:
        if len(block.term) == 1 and own:
            by_source[block.term[0].columns] += own
            titles.setdefault(block.term[0].columns, block.term[0].title)
    alone = {name for source in by_source if len(source) == 1 for name in source}
    sources = [source for source in by_source if len(source) == 1 or not source <= alone]
    if len(sources) < 2:
        return []
    ends = list(accumulate(len(by_source[source]) for source in sources))
    sets = [list(range(start, end)) for start, end in pairwise([0, *ends])]
    r, r_inverse = _triangle(fit, [j for source in sources for j in by_source[source]])
    vifs = [vif ** (1 / len(own)) for vif, own in zip(generalised_vifs(r, r_inverse, sets), sets, strict=True)]

    def partner(i: int) -> str:
        unit = r_inverse / np.sqrt(np.vecdot(r_inverse, r_inverse))[:, None]
        partial_correlations = np.abs(unit[sets[i]] @ unit.T).max(axis=0)
        partial_correlations[sets[i]] = -1
        return titles[sources[bisect(ends, partial_correlations.argmax())]]

    worst_first = sorted(range(len(sources)), key=lambda i: -vifs[i])
    return [Inflation(titles[sources[i]], vifs[i], partial(partner, i)) for i in worst_first]


def _triangle(fit: Fit, columns: list[int]) -> tuple[Floats, Floats]:
    """The triangular factor of these columns once centred, and its inverse."""
    if fit.formula.intercept and columns == list(range(1, fit.rank)):
        return fit.solution.r[1:, 1:], fit.solution.r_inverse[1:, 1:]
    r = fit.solution.r[:, columns]
    if not fit.formula.intercept and fit.spans_constant:
        # Cell means stand in for the intercept: take it out, as centring would.
        constant = fit.weighted(np.ones(fit.n)) @ fit.solution.q / fit.n**0.5
        r = r - np.outer(constant, constant @ r) * (1 - 1e-6)
    r = np.triu(lapack.dgeqrf(r)[0][: len(columns)])
    return r, lapack.dtrtri(r)[0]
