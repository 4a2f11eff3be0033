"""A fit's statuses and what to repair first. Remedies run this for every candidate, so it words nothing."""

import math
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Ints
from linecheck.checks.evidence import Evidence, Finding
from linecheck.checks.influence import Outliers, SoleSupport
from linecheck.checks.missing_codes import MissingCodes, missing_codes
from linecheck.checks.normality import LumpyResponse
from linecheck.memo import cached_property
from linecheck.models import inference
from linecheck.models.context import Context
from linecheck.models.fit import Fit
from linecheck.prose import count
from linecheck.schemas.base import CheckName, Status
from linecheck.schemas.requests import StandardErrorMethod
from linecheck.stats.sandwich import Covariance
from linecheck.verdict import grading
from linecheck.verdict.judgement import Judgement, judge
from linecheck.verdict.peeling import EXAMINERS, Peeling
from linecheck.verdict.thresholds import EFFECTS, FEWEST_RESIDUAL_DF, OVERWHELMING_SD_INFLATION, STRONG_EVIDENCE

# Among causes of one status: a wrong mean spoils every later check, and normality matters least.
REPAIR_ORDER: tuple[CheckName, ...] = (
    "data_quality",
    "linearity",
    "influence",
    "independence",
    "equal_variance",
    "normality",
)


@dataclass(frozen=True)
class Assessment:
    context: Context

    @property
    def fit(self) -> Fit:
        return self.context.fit

    @cached_property
    def obstacle(self) -> str | None:
        """Why no assumption can be checked, if none can."""
        if self.fit.is_perfect:
            return "The model fits every row exactly, so the residuals are rounding noise and show nothing."
        if self.fit.df < FEWEST_RESIDUAL_DF:
            left = count(self.fit.df, "residual degree of freedom", "residual degrees of freedom")
            return f"The fit leaves {left}, and it takes {FEWEST_RESIDUAL_DF} to see anything in the residuals."
        return None

    @cached_property
    def peeling(self) -> Peeling:
        return Peeling(self.context, self.codes)

    @cached_property
    def codes(self) -> MissingCodes | None:
        return missing_codes(self.fit)

    @cached_property
    def judgements(self) -> dict[CheckName, Judgement]:
        quality = Judgement(self._data_quality(), Evidence())
        if self.obstacle:
            return dict.fromkeys(EXAMINERS, Judgement("not_assessed", Evidence(obstacle=self.obstacle))) | {
                "data_quality": quality
            }
        return judge(self.peeling, quality)

    @cached_property
    def status(self) -> Status:
        return "not_assessed" if self.obstacle else grading.worst(j.status for j in self.judgements.values())

    @cached_property
    def problems(self) -> list[CheckName]:
        """The causes, in the order in which to repair them."""
        causes = [check for check in REPAIR_ORDER if grading.is_alarm(self.judgements[check].own_status)]
        return [] if self.obstacle else sorted(causes, key=self._urgency)

    def _urgency(self, check: CheckName) -> tuple[float, ...]:
        """By status; then doubtful findings last, the more doubtful the later; otherwise as in REPAIR_ORDER."""
        severity, finding = grading.SEVERITY[self.judgements[check].status], next(iter(self.causes(check)), None)
        if finding is None:
            return -severity, -math.inf if self.judgements[check].status == "fail" else math.inf
        if isinstance(finding, Outliers) and finding.effects["sd_inflation"] >= OVERWHELMING_SD_INFLATION:
            return -severity, 0
        is_certain = check == "influence" and len(self.peeling.steering)
        doubt = 1 if is_certain else max(finding.p / self.peeling.levels[check] * STRONG_EVIDENCE, 1)
        # Rows with no gap to set them off, and a pattern in bare row order, may well go with the other problem.
        is_vague = (
            isinstance(finding, Outliers) and not finding.is_apart
        ) or "row_order_autocorrelation" in finding.effects
        # The kind of response is also why its spread is unequal.
        place = (
            REPAIR_ORDER.index("equal_variance") - 0.5
            if isinstance(finding, LumpyResponse)
            else REPAIR_ORDER.index(check)
        )
        return -severity, doubt + 100 * is_vague, place

    def causes(self, check: CheckName) -> list[Finding]:
        judgement = self.judgements[check]
        return judgement.findings if grading.is_alarm(judgement.own_status) else []

    @cached_property
    def outliers(self) -> Outliers | SoleSupport | None:
        """Rows that stand out beyond chance, whether or not they matter."""
        judgement = self.judgements["influence"]
        for finding in judgement.findings:
            if isinstance(finding, Outliers | SoleSupport) and (
                grading.is_alarm(judgement.status) or finding.p < self.context.options.alpha
            ):
                return finding
        return None

    @cached_property
    def flagged(self) -> Ints:
        """Positions among the fit's rows, worst first: outliers, then every row of leverage 1."""
        rows = [] if self.outliers is None else self.outliers.positions.tolist()
        return np.array(list(dict.fromkeys(rows + (~self.fit.is_free).nonzero()[0].tolist())), dtype=np.intp)

    @cached_property
    def missing_share(self) -> float:
        missing = sum(len(drop.rows) for drop in self.fit.selection.dropped if drop.reason == "missing")
        thinned = sum(len(d.rows) for d in self.fit.selection.dropped if d.reason in ("one_per", "every_nth"))
        return missing / (missing + thinned + self.fit.n)

    @cached_property
    def method(self) -> tuple[StandardErrorMethod, str]:
        return inference.choose_method(self.fit)

    @cached_property
    def covariance(self) -> Covariance:
        return inference.covariance(self.fit, self.method[0])

    @cached_property
    def recommended(self) -> inference.Intervals:
        contrasts, covariance = self.fit.solution.contrasts, self.covariance
        return inference.t_intervals(
            self.fit.solution.coefficients,
            covariance.standard_errors(contrasts),
            covariance.df(contrasts),
            self.context.options.confidence,
        )

    @cached_property
    def spread_proof(self) -> Covariance:
        """Allows for unequal variance alone, whatever `recommended` allows for."""
        return self.covariance if self.method[0] == "hc2_bm" else inference.covariance(self.fit, "hc2")

    def _data_quality(self) -> Status:
        warn_at, fail_at = EFFECTS["share_of_rows_missing"]
        if self.codes or (fail_at and self.missing_share > fail_at):
            return "fail"
        return "warn" if self.missing_share > warn_at or self.fit.rank < len(self.fit.design.names) else "pass"
