"""Whom an average over a model's rows is of, which must not depend on how the rows were written down or fitted."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import NO_ROWS, Floats, Ints
from linecheck.models.frame import ModelFrame


@dataclass(frozen=True)
class Population:
    """Counts say how many cases each row stands for, up to a common factor."""

    counts: Floats
    """For each fitted row."""
    zero_rows: Ints
    """The rows, as sent, that absorbed levels fit as zero whatever the predictors are. The fit leaves them out."""
    zero_counts: Floats

    @classmethod
    def of(cls, frame: ModelFrame) -> "Population":
        if (whole := frame.with_zeros) is None:
            return cls(cases_in_rows(frame), NO_ROWS, np.zeros(0))
        counts, is_fitted = cases_in_rows(whole), np.isin(whole.rows, frame.rows)
        return cls(counts[is_fitted], whole.rows[~is_fitted], counts[~is_fitted])


def cases_in_rows(frame: ModelFrame) -> Floats:
    """Trials and survey weights count cases, and a binomial weight is a number of trials. Other weights do not."""
    weights, counts = frame.weights, np.ones(frame.n) if frame.trials is None else frame.trials
    if weights.roots is not None and (weights.are_sampling or frame.spec.family in ("binomial", "quasibinomial")):
        return counts * weights.roots**2
    return counts
