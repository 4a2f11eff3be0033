"""What a repair does to each effect, and how much that matters."""

import math
from dataclasses import dataclass

from scipy import special

from linecheck.checks.evidence import Finding
from linecheck.checks.grading import Standard, at_most, is_alarm, worst
from linecheck.inference.effects.difference import chance_sd
from linecheck.inference.errors import MISLEADING_RATIO
from linecheck.schemas.base import Status
from linecheck.schemas.effects import AverageEffect
from linecheck.services.focus.measured import Measured
from linecheck.services.focus.repair import Repaired
from linecheck.verdict.thresholds import EFFECT_SHIFT, overrides

# The share of `alpha` for calling a chance difference a move. Repairs are chosen for their fit, which adds a little.
SHARE_OF_ALPHA = 0.4
# A move below this share of the effect only warns, however sure it is. It is the usual line for confounding.
SLIGHT_SHARE = 0.1


@dataclass(frozen=True)
class Move:
    before: AverageEffect
    after: AverageEffect
    size: float
    """In the smaller of the two standard errors, as the fault may have inflated the other."""
    is_slight: bool
    """Whether it is small beside the effect itself."""
    of_estimate: Status
    of_interval: Status
    """An alarm where a repair for the intervals shows that the interval was too narrow."""

    @property
    def status(self) -> Status:
        return worst([self.of_estimate, self.of_interval])


def conclusion(effect: AverageEffect) -> int:
    """Returns the effect's sign, or 0 if its recommended interval holds zero."""
    return ((effect.recommended.ci_low or 0) > 0) - ((effect.recommended.ci_high or 0) < 0)


def moves(given: Measured, repair: Repaired) -> list[Move]:
    options = given.assessment.context.options
    standard = Standard(options.alpha * SHARE_OF_ALPHA / len(given.usable), overrides(options))
    return [_move(given, repair, i, standard) for i in given.usable]


def _move(given: Measured, repair: Repaired, i: int, standard: Standard) -> Move:
    mended = repair.measured
    before, after = given.effects[i], mended.effects[i]
    old, new = float(given.found.estimates.values[i]), float(mended.found.estimates.values[i])
    old_error, new_error = before.recommended.std_error, after.recommended.std_error
    assert old_error and new_error
    distance = abs(new - old)
    size = distance / min(old_error, new_error)
    sd = chance_sd(
        (given.assessment.model, mended.assessment.model),
        (given.found.estimates.directions[i], mended.found.estimates.directions[i]),
        (old_error, new_error),
    )
    df = after.recommended.df or math.inf
    p = 2 * float(special.stdtr(df, -distance / sd)) if sd and not _has_no_measure_of_chance(given) else 0.0
    status = standard.grade(Finding(key=(), p=p, sizes={EFFECT_SHIFT: size}))
    if is_slight := distance < SLIGHT_SHARE * max(abs(old), abs(new)):
        status = at_most(status, "warn")
    # Where the two tell different stories the effect is in doubt, even if chance could have moved it so far.
    is_lost = conclusion(before) not in (0, conclusion(after))
    if is_lost or (_is_outside(new, before) and _is_outside(old, after)):
        status = worst([status, at_most(standard.size_status(EFFECT_SHIFT, distance / old_error), "warn")])
    is_wider = new_error > MISLEADING_RATIO * old_error
    to_interval = [threat.status for threat in given.threats if is_wider and not threat.biases and not threat.is_hint]
    return Move(before, after, size, is_slight, status, worst(["pass", *to_interval]))


def _is_outside(value: float, effect: AverageEffect) -> bool:
    low, high = effect.recommended.ci_low, effect.recommended.ci_high
    return low is not None and high is not None and not low <= value <= high


def _has_no_measure_of_chance(given: Measured) -> bool:
    """Dependence that spoils the estimates, as in series that drift apart, leaves no valid standard error."""
    unmeasured = [t for t in given.threats if t.biases and is_alarm(t.status) and not t.is_measured]
    return any(finding.is_dependence for threat in unmeasured for finding in threat.findings)
