"""Do the data hold enough to estimate a GLM's coefficients at all?"""

from collections.abc import Iterator

from linecheck.checks.check import Case, Check, Harm, Inspection, Repair, Stage
from linecheck.checks.separation import findings, sentences
from linecheck.edits.step import Cost, Step
from linecheck.models.protocol import Capability
from linecheck.schemas.base import CheckName

READING = (
    "The coefficients are read as before, and are drawn slightly towards zero. Where there was separation, the data "
    "bound an effect on one side only, so trust its sign and not its size."
)


def _remedies(case: Case) -> Iterator[Step]:
    spec = case.context.frame.spec
    if spec.zeros:
        return
    action, changes = "use Firth's penalised fit", {"estimator": "firth"}
    if spec.family == "negative_binomial":
        action, changes = f"{action}, with the quasi-Poisson family", changes | {"family": "quasipoisson"}
    yield Step("estimator", action, READING, Cost.FAMILY, changes, ("estimator",))


CHECK = Check(
    name=CheckName.SEPARATION,
    question="In a GLM: does every coefficient have a finite estimate, from enough events?",
    place=7,
    needs=Capability.DISTRIBUTION,
    procedure=Inspection(findings.judge, can_fail_alone=True),
    thresholds=(findings.COEFFICIENTS_PER_EVENT,),
    repair=Repair(Stage.ROWS),
    once_repaired="the rows that are predicted perfectly are set aside",
    describe=sentences.describe,
    harm=lambda case: Harm(estimates=case.judgement.status),
    priority=0.5,
    remedies=_remedies,
    remedy_weight=30,
)
