"""Does each row bring its own information?"""

from linecheck.checks.check import Case, Check, Harm, Probing, Repair, Stage
from linecheck.checks.grading import at_most, is_alarm, worst
from linecheck.checks.independence import candidates, clusters, places, probes, remedies, sentences, serial, textbook
from linecheck.checks.independence.lagged_response import LAG_BIAS, LaggedResponse
from linecheck.checks.independence.trend import SHARE_IN_TREND, TREND_SHIFT, SharedTrend
from linecheck.checks.narration import Narrator
from linecheck.checks.parts import in_each_part
from linecheck.schemas.base import CheckName
from linecheck.schemas.checks import IndependenceCheck


def _harm(case: Case) -> Harm:
    status, causes, grade = case.judgement.status, case.judgement.causes, case.standard.grade_of_causes
    biased = grade(
        finding for finding in causes if isinstance(finding, candidates.LeftOut | LaggedResponse | SharedTrend)
    )
    drifting = [f for f in causes if isinstance(f, serial.Autocorrelation) and is_alarm(f.drift)]
    return Harm(
        estimates=worst([biased, *(at_most(status, finding.drift) for finding in drifting)]),
        confidence_intervals=status,
        recommended_intervals=grade(f for f in causes if not f.is_allowed_for(case.inference) and f not in drifting),
        prediction_intervals="warn",
    )


CHECK = Check(
    name=CheckName.INDEPENDENCE,
    question="Does each row bring its own information?",
    place=2,
    answer=IndependenceCheck,
    # Declared clusters or times more often than not bring dependence. Bare row order seldom means anything.
    procedure=Probing(in_each_part(probes.examine), budget=lambda context: 48 if probes.is_declared(context) else 2),
    thresholds=(
        serial.AUTOCORRELATION,
        serial.ROW_ORDER_AUTOCORRELATION,
        clusters.INTRACLASS_CORRELATION,
        clusters.STANDARD_ERROR_INFLATION,
        places.SPATIAL_CORRELATION,
        places.SLOPE_DRIFT,
        LAG_BIAS,
        TREND_SHIFT,
        SHARE_IN_TREND,
        candidates.LEFT_OUT_EFFECT,
    ),
    textbook=textbook.TESTS,
    repair=Repair(Stage.WHITENING, choose=probes.one_of_each_kind),
    once_repaired="the dependence between rows is allowed for",
    describe=Narrator(sentences.alarm, sentences.passing),
    complete=sentences.complete,
    harm=_harm,
    priority=3,
    remedies=remedies.propose,
    remedy_weight=20,
)
