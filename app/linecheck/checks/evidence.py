"""What examining one assumption yields."""

from dataclasses import dataclass, field
from typing import NamedTuple

from linecheck.models.view import View
from linecheck.stats.outcome import Outcome


class Probe(NamedTuple):
    """One test that bears on a status."""

    name: str
    method: str
    outcome: Outcome
    variable: str | None = None
    level: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Finding:
    """A possible departure from an assumption, measured."""

    key: tuple[object, ...]
    """Equal for two findings of the same departure."""
    p: float
    """After allowing for the check's other probes."""
    effects: dict[str, float]
    """Sizes, by their names in `verdict.thresholds`."""
    after: tuple["Finding", ...] = ()
    """The repairs that were in place when this was measured."""

    @property
    def story(self) -> tuple[object, ...]:
        """Equal for two findings that would be told in the same words, figures aside."""
        return self.key

    @property
    def allowance(self) -> str:
        """What the repair allows for, as a noun phrase. Empty where it changes nothing."""
        return ""

    def repair(self, view: View) -> View:
        """The residuals as they would be if the model allowed for this."""
        return view


@dataclass(frozen=True)
class Evidence:
    probes: list[Probe] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """The few best supported, best first. Empty if nothing could be probed."""
    obstacle: str = "Too little is left in the residuals to examine."
    """Why there are no findings, if there are none."""
