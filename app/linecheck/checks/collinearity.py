"""Can the predictors' effects be told apart?"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise, permutations

import numpy as np
from scipy.linalg import lapack

from linecheck.arrays import Floats
from linecheck.data.column import Category, Numeric
from linecheck.formula.terms import term_label
from linecheck.models.fit import Fit
from linecheck.models.terms import generalised_vifs


@dataclass(frozen=True)
class Variable:
    name: str
    is_fixed_effect: bool
    """A category of several levels, within which the other predictors are compared."""


@dataclass(frozen=True)
class Inflation:
    variable: Variable
    vif: float
    """For one coefficient: the GVIF to the power 1/df."""
    partner: Callable[[], Variable]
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
    variables: dict[frozenset[str], Variable] = {}
    for block, own in fit.positions:
        if len(block.term) == 1 and own:
            by_source[block.term[0].columns] += own
            value = fit.frame[block.term[0].text]
            is_design = block.term[0].columns <= {fit.spec.cluster_by, fit.spec.order_by}
            is_fixed_effect = isinstance(value, Category) and (len(value.levels) > 2 or is_design)
            variables.setdefault(block.term[0].columns, Variable(block.term[0].title, is_fixed_effect))
    alone = {name for source in by_source if len(source) == 1 for name in source}
    sources = [source for source in by_source if len(source) == 1 or not source <= alone]
    for source, root in _powers(fit, sources):
        by_source[root] += by_source[source]
        sources.remove(source)
    if len(sources) < 2:
        return []
    ends = list(accumulate(len(by_source[source]) for source in sources))
    sets = [list(range(start, end)) for start, end in pairwise([0, *ends])]
    r, r_inverse = _triangle(fit, [j for source in sources for j in by_source[source]])
    vifs = [vif ** (1 / len(own)) for vif, own in zip(generalised_vifs(r, r_inverse, sets), sets, strict=True)]

    def partner(i: int) -> Variable:
        own = np.linalg.qr(r_inverse[sets[i]].T)[0]
        overlaps = [np.linalg.norm(own.T @ np.linalg.qr(r_inverse[other].T)[0], 2) for other in sets]
        return variables[sources[max((j for j in range(len(sets)) if j != i), key=overlaps.__getitem__)]]

    worst_first = sorted(range(len(sources)), key=lambda i: -vifs[i])
    return [Inflation(variables[sources[i]], vifs[i], partial(partner, i)) for i in worst_first]


def _powers(fit: Fit, sources: list[frozenset[str]]) -> list[tuple[frozenset[str], frozenset[str]]]:
    """Columns that came ready squared or cubed, such as `agesq` beside `age`, each with the column it is made from."""
    columns = {source: fit.scope.columns.get(min(source, default="")) for source in sources if len(source) == 1}
    numbers = {source: column.values for source, column in columns.items() if isinstance(column, Numeric)}
    found: dict[frozenset[str], frozenset[str]] = {}
    firsts = {source: values[:2].tolist() for source, values in numbers.items()}
    for (source, (a, b)), (root, (x, z)) in permutations(firsts.items(), 2):
        for power in (2, 3):
            # Two rows rule out nearly every pair, at no cost.
            if root not in found and abs(a * z**power - b * x**power) <= 1e-4 * abs(a * z**power):
                made, raised = (v / (np.abs(v).max() or 1) for v in (numbers[source], numbers[root] ** power))
                if np.allclose(made, raised, atol=1e-4):
                    found[source] = root
    return [(source, root) for source, root in found.items() if root not in found]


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
