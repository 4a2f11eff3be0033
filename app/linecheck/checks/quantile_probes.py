"""Runs the probes of spread or shape on a GLM's quantile residuals."""

from collections.abc import Callable
from dataclasses import replace

from scipy import special

from linecheck.checks.evidence import Evidence, Finding
from linecheck.models.context import Context
from linecheck.models.glm.working import GlmWorking
from linecheck.models.working import WorkingModel


def on_quantile_residuals(
    examine: Callable[[Context, WorkingModel], Evidence], context: Context, working: GlmWorking, share: float = 1
) -> Evidence:
    """The family describes each row with all that it shares, so dependence is not taken out. It weakens the evidence.

    `share` is the part of the check's budget that these probes get.
    """
    rows = working.with_residuals(working.even_residuals) if working.is_linearised else working.on_normal_scale

    def discounted(finding: Finding) -> Finding:
        p = float(special.chdtrc(2, special.chdtri(2, max(finding.p, 1e-300)) / working.design_effect))
        return replace(finding, p=min(p / share, 1.0))

    evidence = Evidence() if rows.is_exhausted else examine(context, rows)
    return replace(evidence, findings=list(map(discounted, evidence.findings)))
