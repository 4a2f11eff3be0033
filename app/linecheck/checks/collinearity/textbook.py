"""Variance inflation factors as `car::vif` gives them."""

from collections.abc import Iterator
from functools import partial

from linecheck.checks.collinearity.probes import generalised_vifs
from linecheck.checks.textbook import ModelAsGiven, TextbookTest, Variant
from linecheck.formula.terms import term_label
from linecheck.models.protocol import Capability
from linecheck.stats.outcome import CannotRun, Outcome


def _vifs(given: ModelAsGiven) -> Iterator[Variant]:
    coefficients = given.context.model.coefficients
    first = int(coefficients.design.intercept)
    terms = {term_label(block.term): [j - first for j in own] for block, own in coefficients.by_term if own}
    if len(terms) < 2:
        raise CannotRun("it needs at least two terms")
    factors = coefficients.triangular_factor(list(range(first, coefficients.rank)), is_centred=False)
    for (term, own), vif in zip(terms.items(), generalised_vifs(*factors, list(terms.values())), strict=True):
        yield term, None, partial(Outcome, vif, None, (len(own),))


TESTS = (TextbookTest("vif", "Generalised variance inflation factor", _vifs, needs=Capability.ANY),)
