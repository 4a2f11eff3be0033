"""What examining one assumption yields."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Self

from linecheck.arrays import Ints
from linecheck.inference.errors import Inference
from linecheck.models.context import Context
from linecheck.models.frame import ModelFrame
from linecheck.models.predictors import Grouping, Predictor
from linecheck.models.working import WorkingModel
from linecheck.stats.outcome import Outcome


class Threshold(NamedTuple):
    """A measure of size, and the sizes from which a departure matters."""

    name: str
    warn_at: float
    fail_at: float | None


class Probe(NamedTuple):
    """One test that bears on a status."""

    name: str
    method: str
    outcome: Outcome
    variables: tuple[str, ...] = ()
    level: str | None = None

    @property
    def label(self) -> str | None:
        return ":".join(self.variables) or None


@dataclass(frozen=True, kw_only=True, eq=False)
class Finding:
    """A possible departure from an assumption, measured."""

    is_measured_as_given: ClassVar[bool] = False
    """Whether its figures are those of the model as given, whatever repairs were in place when it was found."""
    is_dependence: ClassVar[bool] = False
    """Whether its repair changes how certain the other findings are, but not how large."""
    plot_kinds: ClassVar[tuple[str, ...]] = ()
    """The plots that show it best. With an alarm they come first, and are drawn even if usually left out."""

    key: tuple[object, ...]
    """Equal for two findings of the same departure."""
    p: float
    """After allowing for the check's other probes."""
    sizes: dict[Threshold, float]
    after: tuple["Finding", ...] = ()
    """The repairs that were in place when this was measured."""
    in_zero_part: bool = False
    """Whether it was found in that part of a two-part model."""

    @property
    def subject(self) -> tuple[object, ...]:
        """Equal for two findings of one kind along the same variables, however flexible their repairs."""
        return self.key[:2]

    @property
    def pattern(self) -> tuple[object, ...]:
        """Equal for two findings that would be described in the same words, figures aside."""
        return self.key

    @property
    def allowance(self) -> str:
        """What the repair allows for, as a noun phrase. It is empty where the repair changes nothing."""
        return ""

    @property
    def along(self) -> tuple[Predictor | Grouping, ...]:
        """The variables that its sentence names, and that the plots must therefore show."""
        return ()

    @property
    def within(self) -> tuple[str, Ints] | None:
        """The name and the codes of the groups, for something that differs from one group to the next."""
        return None

    @property
    def is_hint(self) -> bool:
        """Whether something harmless, such as sorting the rows, could have caused it."""
        return False

    def aside(self, frame: ModelFrame) -> str | None:
        """Returns a sentence that the verdict should hold even when another problem comes first."""
        return None

    def repair(self, working: WorkingModel) -> WorkingModel:
        """Returns the working model as it would be if it allowed for this."""
        return working

    @classmethod
    def repair_all(cls, findings: Sequence[Self], working: WorkingModel) -> WorkingModel:
        """Makes several repairs of this kind. A kind whose repairs add up can do so in one refit."""
        for finding in findings:
            working = working if working.is_exhausted else finding.repair(working)
        return working

    @property
    def repair_key(self) -> Hashable:
        """Equal for two findings whose repairs are the same. One that rests on an estimate is like no other."""
        return self

    def is_allowed_for(self, inference: Inference) -> bool:
        """Whether the recommended standard errors allow for this."""
        return False

    def with_details(self, context: Context, before: Callable[[], WorkingModel]) -> Self:
        """Adds the figures that only its sentence needs. `before()` has the repairs that change its size."""
        return self


@dataclass(frozen=True)
class Evidence:
    probes: list[Probe] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """The few best supported, best first. It is empty if nothing could be probed."""
    obstacle: str = "Too little is left in the residuals to examine."
    """Why there are no findings, if there are none."""
