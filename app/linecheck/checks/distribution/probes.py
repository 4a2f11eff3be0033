"""Probes the number of zeros, and the shape of the quantile residuals as normality's probes do."""

from dataclasses import dataclass, replace

from linecheck.checks.distribution.zeros import EXCESS_ZEROS, WrongZeros, probe_zeros
from linecheck.checks.evidence import Evidence, Finding
from linecheck.checks.normality import probes as normality
from linecheck.checks.quantile_probes import on_quantile_residuals
from linecheck.models.context import Context
from linecheck.models.glm.working import distribution_of
from linecheck.models.working import WorkingModel

# The zeros get this part of the check's budget, and the shape the rest.
ZEROS_SHARE = 0.6
# Below this dispersion no distribution of counts fits, so there is none to hold the response to.
UNDERDISPERSED = 0.8


@dataclass(frozen=True, kw_only=True, eq=False)
class NoClaim(Finding):
    """The family says nothing of this response's distribution that could be wrong."""


NO_CLAIM = NoClaim(key=("no claim",), p=1.0, sizes={EXCESS_ZEROS: 0.0})


def has_a_shape(working: WorkingModel) -> bool:
    """A yes or no can have no other distribution, and a quasi family names none for fractions."""
    working = distribution_of(working)
    return not working.outcomes.is_binary and (working.outcomes.is_whole or not working.family.is_quasi)


def examine(context: Context, working: WorkingModel) -> Evidence:
    working = distribution_of(working)
    if not has_a_shape(working):
        return Evidence(findings=[NO_CLAIM])
    # A hurdle fits the number of zeros, whatever it is.
    is_count = working.outcomes.is_whole and context.frame.spec.zeros != "hurdle"
    zeros = [probe_zeros(working, ZEROS_SHARE)] if is_count else []
    if is_count and working.family.is_quasi and working.pearson_dispersion < UNDERDISPERSED:
        # Only a complete lack of zeros says more than that the counts vary little.
        zeros, shapes = [found for found in zeros if not found[1].observed], Evidence()
    else:
        shapes = on_quantile_residuals(normality.examine, context, working, 1 - ZEROS_SHARE * is_count)
    findings: list[Finding] = [*(finding for _, finding in zeros), *shapes.findings]
    # Wrong zeros spoil the shape too, and say more about why.
    findings.sort(key=lambda found: 0 if isinstance(found, WrongZeros) and found.p < context.options.alpha else found.p)
    if context.frame.spec.family.startswith("quasi"):
        findings = list(map(_only_warning, findings))
    return Evidence([*(probe for probe, _ in zeros), *shapes.probes], findings or [NO_CLAIM])


def _only_warning(finding: Finding) -> Finding:
    """A quasi family's estimates and their intervals do not rest on any distribution."""
    return replace(finding, sizes={limit._replace(fail_at=None): size for limit, size in finding.sizes.items()})
