"""Measures how far each predictor is determined by the others."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise, permutations

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.check import Judgement
from linecheck.checks.evidence import Finding, Threshold
from linecheck.checks.grading import Standard
from linecheck.data.column import Category, Numeric
from linecheck.models.coefficients import Coefficients
from linecheck.models.context import Context
from linecheck.models.frame import ModelFrame

# For one coefficient: the generalised VIF to the power 1/df.
VARIANCE_INFLATION = Threshold("variance_inflation", 5, 10)


@dataclass(frozen=True)
class Variable:
    name: str
    is_fixed_effect: bool
    """A category of several levels, within which the other predictors are compared."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Overlap(Finding):
    variable: Variable
    partner: Callable[[], Variable]
    """Finds the variable that overlaps with it most."""

    @property
    def vif(self) -> float:
        return self.sizes[VARIANCE_INFLATION]


def judge(context: Context, standard: Standard) -> Judgement:
    found = _overlaps(context.frame, context.model.coefficients)
    return Judgement(standard.size_status(VARIANCE_INFLATION, found[0].vif if found else 1.0), findings=[*found])


def _overlaps(frame: ModelFrame, coefficients: Coefficients) -> list[Overlap]:
    """Returns those between different variables, worst first. x overlaps with its own square by construction."""
    by_source: dict[frozenset[str], list[int]] = defaultdict(list)
    variables: dict[frozenset[str], Variable] = {}
    for block, own in coefficients.by_term:
        if len(block.term) == 1 and own:
            by_source[block.term[0].columns] += own
            value = frame.variables[block.term[0].text]
            is_design = block.term[0].columns <= {*frame.spec.cluster_columns, frame.spec.order_by}
            is_fixed_effect = isinstance(value, Category) and (len(value.levels) > 2 or is_design)
            variables.setdefault(block.term[0].columns, Variable(block.term[0].title, is_fixed_effect))
    alone = {name for source in by_source if len(source) == 1 for name in source}
    sources = [source for source in by_source if len(source) == 1 or not source <= alone]
    for source, root in _powers(frame, sources):
        by_source[root] += by_source[source]
        sources.remove(source)
    if len(sources) < 2:
        return []
    ends = list(accumulate(len(by_source[source]) for source in sources))
    sets = [list(range(start, end)) for start, end in pairwise([0, *ends])]
    r, r_inverse = coefficients.triangular_factor([j for source in sources for j in by_source[source]])
    vifs = [vif ** (1 / len(own)) for vif, own in zip(generalised_vifs(r, r_inverse, sets), sets, strict=True)]

    def partner(i: int) -> Variable:
        own = np.linalg.qr(r_inverse[sets[i]].T)[0]
        overlaps = [np.linalg.norm(own.T @ np.linalg.qr(r_inverse[other].T)[0], 2) for other in sets]
        return variables[sources[max((j for j in range(len(sets)) if j != i), key=overlaps.__getitem__)]]

    worst_first = sorted(range(len(sources)), key=lambda i: -float(f"{vifs[i]:.9g}"))  # Rounding must break no tie.
    return [
        Overlap(
            key=(sources[i],),
            p=0.0,
            sizes={VARIANCE_INFLATION: vifs[i]},
            variable=variables[sources[i]],
            partner=partial(partner, i),
        )
        for i in worst_first
    ]


def _powers(frame: ModelFrame, sources: list[frozenset[str]]) -> list[tuple[frozenset[str], frozenset[str]]]:
    """Columns that came ready squared or cubed, such as `agesq` beside `age`, each with the column it is made from."""
    columns = {source: frame.scope.columns.get(min(source, default="")) for source in sources if len(source) == 1}
    numbers = {source: column.values for source, column in columns.items() if isinstance(column, Numeric)}
    found: dict[frozenset[str], frozenset[str]] = {}
    firsts = {source: values[:2].tolist() for source, values in numbers.items()}
    few = slice(None, None, frame.n // 100 + 1)
    for (source, (a, b)), (root, (x, z)) in permutations(firsts.items(), 2):
        for power in (2, 3):
            # Two rows rule out nearly every pair, at no cost.
            if root not in found and abs(a * z**power - b * x**power) <= 1e-4 * abs(a * z**power):
                made, plain = (numbers[each] for each in (source, root))
                if all(_is_power(made[rows], plain[rows], power) for rows in (few, slice(None))):
                    found[source] = root
    return [(source, root) for source, root in found.items() if root not in found]


def _is_power(made: Floats, plain: Floats, power: int) -> bool:
    made, raised = (values / (np.abs(values).max() or 1) for values in (made, plain**power))
    return bool(np.abs(made - raised).max() <= 1e-4)


def generalised_vifs(r: Floats, r_inverse: Floats, sets: list[list[int]]) -> list[float]:
    """Fox and Monette's (1992) GVIF for each set of columns of a triangular factor."""
    single = np.einsum("ij,ij->j", r, r) * np.vecdot(r_inverse, r_inverse)
    return [
        float(
            single[own[0]]
            if len(own) == 1
            else np.exp(min(_log_volume(r[:, own]) + _log_volume(r_inverse[own].T), 700))
        )
        for own in sets
    ]


def _log_volume(columns: Floats) -> float:
    return float(2 * np.log(np.abs(np.diagonal(np.linalg.qr(columns, mode="r")))).sum())
