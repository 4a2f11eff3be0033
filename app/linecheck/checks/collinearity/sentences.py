"""What is said about predictors that overlap."""

from linecheck.checks.check import Case
from linecheck.checks.collinearity.probes import VARIANCE_INFLATION, Overlap
from linecheck.checks.phrases import fold, name
from linecheck.prose import listing, number
from linecheck.schemas.checks import Check


def describe(case: Case) -> Check:
    status, found = case.judgement.status, [f for f in case.judgement.findings if isinstance(f, Overlap)]
    effect = case.standard.effect(VARIANCE_INFLATION, found[0].vif if found else 1.0)
    if not found:
        return Check(
            status=status, summary="The model has no two separate predictors that could overlap.", effect=effect
        )
    top = found[0]
    if status == "pass":
        summary = (
            f"The predictors' effects can be told apart: the largest VIF is {number(top.vif, 2)}, "
            f"for {name(top.variable.name)}."
        )
        return Check(status=status, summary=summary, effect=effect)
    partner = top.partner()
    others = [name(f.variable.name) for f in found[1:] if f.vif >= effect.warn_at and f.variable != partner]
    summary = (
        f"The other predictors, above all {name(partner.name)}, nearly determine {name(top.variable.name)} (VIF "
        f"{number(top.vif, 2)}), which widens its interval {fold(top.vif**0.5)}"
        f"{f'; the same goes for {listing(others)}' if others else ''}. The intervals are honest about this, and "
        "predictions are unharmed, but the separate effects are poorly known."
    )
    advice = [f"If separate effects matter, drop or combine {name(top.variable.name)} and {name(partner.name)}."]
    if partner.is_fixed_effect or top.variable.is_fixed_effect:
        groups, within = (partner, top.variable) if partner.is_fixed_effect else (top.variable, partner)
        advice = [
            f"Keep both: the model compares rows of the same {name(groups.name)}, and {name(within.name)} varies "
            "little among them. Only data in which it varies more would narrow its interval."
        ]
    return Check(status=status, summary=summary, effect=effect, advice=advice)
