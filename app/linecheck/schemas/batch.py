"""The answers of /v1/verdict and /v1/batch."""

from dataclasses import dataclass, field

from linecheck.schemas.base import AnswerPart, CheckName, Meta, Note, Status
from linecheck.schemas.checks import Verdict
from linecheck.schemas.effects import Focus
from linecheck.schemas.fit import Coefficient
from linecheck.schemas.problem import Problem


@dataclass(kw_only=True)
class Brief(AnswerPart):
    """The verdict and the coefficients, the same as in the full report."""

    meta: Meta = field(default_factory=Meta)
    """What produced the answer."""
    verdict: Verdict
    """Whether the model can be trusted."""
    issues: list[CheckName]
    """Every separate problem, in the order in which to repair them."""
    focus: Focus | None
    """With `options.focus`: whether that one effect can be used."""
    n: int
    """Rows used."""
    coefficients: list[Coefficient]
    """In R's order."""
    zero_coefficients: list[Coefficient]
    """With `model.zeros`: those of the zero part."""
    notes: list[Note]
    """Anything else worth knowing."""


@dataclass(kw_only=True)
class BatchCoefficient(Coefficient):
    """A coefficient of one model among many."""

    q_value: float | None = None
    """Benjamini-Hochberg's, of the recommended p-value among all the rows that test this term."""


@dataclass(kw_only=True)
class BatchFocus(Focus):
    """The effect in focus, in one model among many."""

    q_value: float | None = None
    """Benjamini-Hochberg's, of the recommended p-value of the figure to report: `repaired`, or else `effects`. Several
    contrasts are tested together, by `joint_test`."""


@dataclass(kw_only=True)
class BatchRow(AnswerPart):
    """One model's brief answer or, with the rest null, its error."""

    by: dict[str, str] | None
    """The group's level in each column of `by`."""
    response: str | None
    """Which of `responses` this is."""
    error: Problem | None = None
    """Why the model could not be fitted."""
    verdict: Verdict | None = None
    """Whether the model can be trusted."""
    issues: list[CheckName] | None = None
    """Every separate problem, in the order in which to repair them."""
    focus: BatchFocus | None = None
    """With `options.focus`."""
    n: int | None = None
    """Rows used."""
    coefficients: list[BatchCoefficient] | None = None
    """In R's order."""
    zero_coefficients: list[BatchCoefficient] | None = None
    """With `model.zeros`: those of the zero part."""
    references: dict[str, str] | None = None
    """Each category's first level in these rows, which its coefficients are measured from."""
    notes: list[Note] | None = None
    """Anything else worth knowing."""


@dataclass(kw_only=True)
class RecurringFault(AnswerPart):
    """One kind of problem, and the models that have it."""

    check: CheckName
    """The check that finds it."""
    count: int
    """How many models have it."""
    primary: int
    """In how many it is the one to repair first."""
    rows: list[int]
    """Their positions in `rows`, the failed before the warned."""


@dataclass(kw_only=True)
class Discoveries(AnswerPart):
    """How often one term stands out, once the number of models is allowed for."""

    term: str
    """The coefficient."""
    tested: int
    """How many models give it a p-value."""
    positive: int
    """In how many it is above zero, with a q-value of at most 1 − `confidence`."""
    negative: int
    """The same, below zero."""


@dataclass(kw_only=True)
class BatchSummary(AnswerPart):
    """The batch as a whole."""

    text: str
    """In a few sentences."""
    models: int
    """How many were asked for."""
    fitted: int
    """How many have no error."""
    ok: int
    """How many have a verdict that is `ok`. Gate on its equalling `models`."""
    statuses: dict[Status, int]
    """The fitted models, by the `headline` of their verdicts."""
    faults: list[RecurringFault]
    """The commonest first."""
    errors: list[int]
    """The positions in `rows` of the models that could not be fitted."""
    discoveries: list[Discoveries]
    """For each term but the intercept."""


@dataclass(kw_only=True)
class Batch(AnswerPart):
    """One model for each group, for each response, or both."""

    meta: Meta = field(default_factory=Meta)
    """What produced the answer."""
    summary: BatchSummary
    """Which faults recur, and where."""
    rows: list[BatchRow]
    """In the order of the levels, and within a group in that of `responses`."""
    notes: list[Note]
    """What holds for the whole batch."""
