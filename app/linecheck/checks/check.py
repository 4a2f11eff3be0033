"""The one interface through which the verdict, the services and the remedies know a check."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Protocol

from linecheck.checks.evidence import Evidence, Finding, Threshold
from linecheck.checks.grading import Standard, is_alarm
from linecheck.checks.textbook import TextbookTest
from linecheck.edits.step import Step
from linecheck.inference.errors import Inference
from linecheck.models.context import Context
from linecheck.models.protocol import Capability, FittedModel
from linecheck.models.working import WorkingModel
from linecheck.schemas import checks as schema
from linecheck.schemas.base import CheckName, Status


class Cause(Protocol):
    """A check, as far as the sentences on its symptoms know it."""

    @property
    def name(self) -> str: ...
    @property
    def once_repaired(self) -> str: ...


@dataclass(frozen=True)
class Judgement:
    """One check's status, and what it rests on."""

    status: Status
    evidence: Evidence = field(default_factory=Evidence)
    findings: list[Finding] = field(default_factory=list)
    """Those that raise the alarm, worst first; for a pass, those that came nearest."""
    as_reported: list[Finding] = field(default_factory=list)
    """The same, but as measured on the model as given wherever that shows the same pattern."""
    explanation: tuple[Cause, ...] = ()
    """The checks whose repairs, together, end this alarm."""
    is_after_repairs: bool = False
    """Whether the evidence was taken with other checks' repairs in place."""

    @property
    def explained_by(self) -> CheckName | None:
        return CheckName(self.explanation[0].name) if self.explanation else None

    @property
    def is_cause(self) -> bool:
        """Whether this is an alarm of its own. A symptom costs nothing beyond what its cause does."""
        return is_alarm(self.status) and not self.explanation

    @property
    def causes(self) -> list[Finding]:
        return self.findings if self.is_cause else []


@dataclass(frozen=True)
class Case:
    """One check's judgement on a model, with all that is needed to word it, weigh it and repair it."""

    context: Context
    inference: Inference
    standard: Standard
    judgement: Judgement
    judgements: Mapping[CheckName, Judgement]
    """Those of all the checks that bear on the verdict."""

    @property
    def runners_up(self) -> list[Finding]:
        """The findings that are beyond chance without being causes, best supported first."""
        findings, causes = self.judgement.evidence.findings, self.judgement.causes
        return [finding for finding in findings if finding not in causes and finding.p < self.context.options.alpha]


@dataclass(frozen=True)
class Harm:
    """What a problem costs each use of the model. Harm to the estimates reaches every interval too."""

    estimates: Status = "pass"
    confidence_intervals: Status = "pass"
    recommended_intervals: Status = "pass"
    prediction_intervals: Status = "pass"


class Stage(IntEnum):
    """The order in which repairs can be applied to a working model."""

    ROWS = auto()
    COLUMNS = auto()
    WEIGHTS = auto()
    WHITENING = auto()


@dataclass(frozen=True)
class Repair:
    """How a check's findings are allowed for while the other checks look again."""

    stage: Stage
    choose: Callable[[list[Finding]], list[Finding]] = lambda alarms: alarms[:1]
    """Picks the alarms to repair."""
    most: int = 1
    """Up to this many are found one after another, each with the earlier ones repaired."""


@dataclass(frozen=True)
class Probing:
    """Tests the residuals, and so can raise a false alarm or see another's symptom."""

    examine: Callable[[Context, WorkingModel], Evidence]
    budget: Callable[[Context], float]
    """Its part of the false-alarm budget, in proportion to the other checks'."""
    sees_with_one_df: Callable[[WorkingModel], bool] = lambda _: False
    """Whether it holds the residuals to a known variance, and so needs no spread of their own."""


@dataclass(frozen=True)
class Inspection:
    """Reads a fact off the model as given. Its findings are repaired before any probe runs."""

    judge: Callable[[Context, Standard], Judgement]
    can_fail_alone: bool = False
    """Whether its `fail` is the verdict even when the residuals are too few to examine."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Check:
    name: CheckName
    question: str
    place: float
    """Reports list the checks from the lowest place up."""
    answer: type[schema.Check] = schema.Check
    """The type that `complete` returns."""
    needs: Capability = Capability.ANY
    is_idle: Callable[[FittedModel], bool] = lambda _: False
    """Whether a model that has what it needs still leaves it nothing to ask."""
    procedure: Probing | Inspection
    thresholds: tuple[Threshold, ...]
    textbook: tuple[TextbookTest, ...] = ()
    repair: Repair | None = None
    once_repaired: str = ""
    """Ends the sentence "Too little of that is left to alarm once…", which is said of its symptoms."""
    describe: Callable[[Case], schema.Check]
    """Gives the status and the words, which every trial of a remedy needs too."""
    complete: Callable[[Case, schema.Check], schema.Check] = lambda _, answer: answer
    """Adds what only a full report needs."""
    harm: Callable[[Case], Harm] | None
    """Is asked only about a cause. It is None for a check that is no assumption, and stays out of the verdict."""
    priority: float = 0
    """Among causes of one status, the lowest is repaired first."""
    remedies: Callable[[Case], Iterable[Step]] = lambda _: ()
    """Yields changes to try, most promising first, and refits nothing."""
    quick_remedies: Callable[[Case], Iterable[Step]] | None = None
    """The same in another order, for a report that wants only one, if the first is slow to work out."""
    remedy_weight: float = 0
    """How much it counts against a remedy to leave this problem, when it is just large enough to warn."""

    def applies_to(self, model: FittedModel) -> bool:
        return self.needs in model.capabilities and not self.is_idle(model)
