"""What the caller wants a model for, and so which of its uses the verdict follows."""

from dataclasses import dataclass

from linecheck.checks.grading import worst
from linecheck.schemas.base import Status
from linecheck.schemas.checks import Trust
from linecheck.schemas.requests import Purpose


@dataclass(frozen=True)
class Need:
    """Every purpose needs the estimates, and one kind of interval."""

    task: str
    intervals: str
    """The field of `Trust` that grades them."""
    intervals_title: str

    def status(self, trust: Trust) -> Status:
        return worst([trust.estimates, getattr(trust, self.intervals)])

    def use(self, trust: Trust) -> str:
        """Returns what follows "The model"."""
        status = self.status(trust)
        if status == "pass":
            return f"can be used for {self.task}"
        weakest = "estimates" if trust.estimates == status else self.intervals_title
        if status == "warn":
            return f"can be used for {self.task}, with some caution about its {weakest}"
        return f"should not be used for {self.task}, as its {weakest} would mislead"


NEEDS: dict[Purpose, Need] = {
    "explain": Need("explanation", "recommended_intervals", "recommended intervals"),
    "predict": Need("prediction", "prediction_intervals", "prediction intervals"),
}
