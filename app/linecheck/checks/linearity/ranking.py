"""Ranks the probes of linearity, and refits to confirm those on which the verdict depends."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from linecheck.arrays import Floats
from linecheck.checks.evidence import Probe
from linecheck.checks.grading import Standard
from linecheck.checks.linearity.findings import MISSED_CURVE, Kind, LackOfFit, Part
from linecheck.models.context import Context
from linecheck.models.working import WorkingModel

# A named term goes before a bend along the fitted values from this share of its size.
NEARLY_AS_LARGE = 0.7
MOST_FINDINGS = 4
# No refit makes an alarm of a finding that has less than this share of the size that matters.
SLIGHT_SHARE = 0.7
# From this many rows, a refit that keeps this share of the size, with a p-value below this share of `alpha`, bears the
# probes out.
MANY_ROWS, BORNE_OUT, PLAINLY_SHARE = 2000, 0.75, 1e-3


@dataclass
class Tried:
    probe: Probe
    p: float
    size: float
    kind: Kind
    parts: tuple[Part, ...]
    columns: Callable[[], Floats]
    bend: int = 0
    is_confirmed: bool = False

    def confirm(self, working: WorkingModel) -> None:
        """Where the probe only approximates a refit, the refit must agree, and gives the size."""
        if self.is_confirmed:
            return
        if test := working.refit_test(self.columns):
            self.p, self.size = max(self.p, test.p), working.size_of(test)
        if test := working.solver.cluster_test(self.columns):
            self.p = max(self.p, test.p)
        self.is_confirmed = True

    def finding(self, share: float) -> LackOfFit:
        return LackOfFit(
            key=(self.kind, frozenset(part.name for part in self.parts), self.probe.outcome.df[0]),
            p=min(self.p / share, 1.0),
            sizes={MISSED_CURVE: self.size},
            kind=self.kind,
            parts=self.parts,
            columns=self.columns,
            bend=self.bend,
            is_confirmed=self.is_confirmed,
        )


Ranked = list[tuple[Tried, float]]
"""Each with its share of the check's budget."""


def best_first(context: Context, working: WorkingModel, tried: Ranked) -> Ranked:
    ranked = sorted(tried, key=_support)
    best = _named_first(context, ranked[:MOST_FINDINGS])
    if not _first_vouches_for_all(context, working, best):
        best = _named_first(context, confirmed(context, working, ranked[:MOST_FINDINGS]))
    return best + ranked[MOST_FINDINGS:]


def _named_first(context: Context, ranked: Ranked) -> Ranked:
    """A bend along the fitted values names no term to add, so one that fits nearly as much goes first."""
    if not ranked or ranked[0][0].parts != (context.fitted,):
        return ranked
    named = [item for item in ranked[1:] if item[0].size >= NEARLY_AS_LARGE * ranked[0][0].size]
    return named[:1] + [item for item in ranked if not named or item is not named[0]]


def _first_vouches_for_all(context: Context, working: WorkingModel, ranked: Ranked) -> bool:
    """In many rows a probe is close to its refit. If it proves so for a clear leader, the others need no refit yet."""
    plainly = context.options.alpha * PLAINLY_SHARE
    if working.n < MANY_ROWS or context.options.thresholds or not ranked or _support(ranked[0])[0] >= plainly:
        return False
    (first, _), *rest = ranked
    promised, standard = first.size, Standard(context.options.alpha)
    first.confirm(working)
    if first.size < max(BORNE_OUT * promised, MISSED_CURVE.warn_at) or _support(ranked[0])[0] >= plainly:
        return False
    sizes = [found.size * first.size / promised for found, _ in rest]
    if standard.size_status(MISSED_CURVE, max([first.size, *sizes])) != standard.size_status(MISSED_CURVE, first.size):
        return False
    for (found, _), size in zip(rest, sizes, strict=True):
        found.size = size
    return True


def confirmed(context: Context, working: WorkingModel, ranked: Ranked) -> Ranked:
    """Refits for each finding that is beyond chance, and that leads or comes near the size that matters.

    One that is weaker and smaller than a confirmed term decides nothing, so it waits until it is to be reported.
    """
    slight = 0 if context.options.thresholds else SLIGHT_SHARE * MISSED_CURVE.warn_at
    best, terms = math.inf, list[tuple[float, float]]()
    for found, share in ranked:
        p = found.p / share
        is_behind = any(other_p <= p and other_size >= found.size for other_p, other_size in terms)
        if p < context.options.alpha and (p < best or found.size >= slight) and not is_behind:
            found.confirm(working)
            terms += [] if found.parts == (context.fitted,) else [(found.p / share, found.size)]
        best = min(best, found.p / share)
    return sorted(ranked, key=_support)


def _support(item: tuple[Tried, float]) -> tuple[float, float]:
    found, share = item
    return found.p / share, -found.size
