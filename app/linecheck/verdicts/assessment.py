"""A model's statuses and what to repair first. Remedies run this for every trial, so it words nothing."""

from dataclasses import dataclass

from linecheck.checks.check import Case, Check, Inspection, Judgement, Probing
from linecheck.checks.evidence import Evidence, Finding
from linecheck.checks.grading import Standard, worst
from linecheck.checks.registry import CHECKS
from linecheck.data.table import Table
from linecheck.inference.errors import Inference
from linecheck.memo import cached_property
from linecheck.models.context import Context
from linecheck.models.fitting import fit_model
from linecheck.models.frame import ModelFrame
from linecheck.models.protocol import FittedModel
from linecheck.prose import count
from linecheck.schemas import checks as schema
from linecheck.schemas.base import CheckName, Status
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.verdicts.causes import resolve_causes
from linecheck.verdicts.examiner import Examiner
from linecheck.verdicts.judging import judge
from linecheck.verdicts.priority import urgency
from linecheck.verdicts.resolution import Resolution
from linecheck.verdicts.thresholds import shared_budget

FEWEST_RESIDUAL_DF = 5


@dataclass(frozen=True)
class Assessment:
    context: Context

    @property
    def model(self) -> FittedModel:
        return self.context.model

    @property
    def frame(self) -> ModelFrame:
        return self.context.frame

    @cached_property
    def inference(self) -> Inference:
        return Inference(self.context)

    @cached_property
    def checks(self) -> dict[CheckName, Check]:
        """Those that apply to the model."""
        return {name: check for name, check in CHECKS.items() if check.applies_to(self.model)}

    @cached_property
    def reported(self) -> list[CheckName]:
        """The same checks, in the order of a report."""
        return sorted(self.checks, key=lambda name: CHECKS[name].place)

    @cached_property
    def standards(self) -> dict[CheckName, Standard]:
        """The checks share one budget for false alarms, `alpha`."""
        procedures = {name: check.procedure for name, check in self.checks.items()}
        shares = {
            name: procedure.budget(self.context) if isinstance(procedure, Probing) else 0
            for name, procedure in procedures.items()
        }
        if self._obstacle_to_probes and self._sharp:
            shares = {name: share if name in self._sharp else 0 for name, share in shares.items()}
        return shared_budget(self.context.options, shares)

    @cached_property
    def obstacle(self) -> str | None:
        """Why there can be no verdict, if there cannot."""
        procedures = ((name, check.procedure) for name, check in self.checks.items())
        decisive = (
            name for name, procedure in procedures if isinstance(procedure, Inspection) and procedure.can_fail_alone
        )
        if self._obstacle_to_probes and any(self._inspect(name).status == "fail" for name in decisive):
            return None
        if self._obstacle_to_probes and any(self.judgements[name].status != "not_assessed" for name in self._sharp):
            return None
        return self._obstacle_to_probes

    @cached_property
    def _sharp(self) -> dict[CheckName, Check]:
        """The checks that can probe however few df are left."""
        working, checks = self.model.working, {} if self.model.is_perfect else self.checks
        return {
            n: c
            for n, c in checks.items()
            if isinstance(c.procedure, Probing) and c.procedure.sees_with_one_df(working)
        }

    @cached_property
    def _obstacle_to_probes(self) -> str | None:
        if self.model.is_perfect:
            return "The model fits every row exactly, so the residuals are rounding noise and show nothing."
        if (df := self.model.working.df) < FEWEST_RESIDUAL_DF:
            left = count(df, "residual degree of freedom", "residual degrees of freedom")
            return f"The fit leaves {left}, and it takes {FEWEST_RESIDUAL_DF} to see anything in the residuals."
        return None

    @cached_property
    def judgements(self) -> dict[CheckName, Judgement]:
        """Those of the checks that bear on the verdict."""
        checks = {name: check for name, check in self.checks.items() if check.harm}
        inspected = {
            name: self._inspect(name) for name, check in checks.items() if isinstance(check.procedure, Inspection)
        }
        if obstacle := self._obstacle_to_probes:
            examiner = Examiner(self.context, self._sharp, self.standards)
            found = Resolution({}, {name: examiner.evidence(name) for name in self._sharp})
            for name in self._sharp:
                found = found.with_causes(name, examiner.alarms(name))
            unknown = dict.fromkeys(checks, Judgement("not_assessed", Evidence(obstacle=obstacle)))
            return unknown | judge(examiner, found, {}) | inspected
        known = {name: judgement.causes for name, judgement in inspected.items() if judgement.causes}
        return judge(self.examiner, resolve_causes(self.examiner, known), inspected) | inspected

    @cached_property
    def examiner(self) -> Examiner:
        return Examiner(self.context, {name: c for name, c in self.checks.items() if c.harm}, self.standards)

    @property
    def causes(self) -> list[Finding]:
        """The findings behind every problem."""
        return [finding for name in self.problems for finding in self.judgements[name].causes]

    def described(self, name: CheckName) -> schema.Check:
        if name not in self._described:
            self._described[name] = self.checks[name].describe(self.case(name))
        return self._described[name]

    @cached_property
    def _described(self) -> dict[CheckName, schema.Check]:
        return {}

    def case(self, name: CheckName) -> Case:
        judgement = self.judgements.get(name) or self._inspect(name)
        return Case(self.context, self.inference, self.standards[name], judgement, self.judgements)

    @cached_property
    def status(self) -> Status:
        return "not_assessed" if self.obstacle else worst(judgement.status for judgement in self.judgements.values())

    @cached_property
    def problems(self) -> list[CheckName]:
        """The causes, in the order in which to repair them."""
        causes = [name for name, judgement in self.judgements.items() if judgement.is_cause and not self.obstacle]
        return sorted(causes, key=lambda name: urgency(self.checks[name], self.case(name)))

    def _inspect(self, name: CheckName) -> Judgement:
        procedure = self.checks[name].procedure
        assert isinstance(procedure, Inspection)
        return procedure.judge(self.context, self.standards[name])


def assess(table: Table, model: ModelSpec, options: Options) -> Assessment:
    return Assessment(Context(fit_model(table, model, options.seed), options))
