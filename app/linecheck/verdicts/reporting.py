"""Each check as a report gives it."""

import numpy as np

from linecheck.checks.grading import is_alarm
from linecheck.checks.textbook import ModelAsGiven, as_result, run_tests
from linecheck.schemas import checks as schema
from linecheck.schemas.base import CheckName
from linecheck.verdicts.actions import actions_for
from linecheck.verdicts.assessment import Assessment

MOST_PROBES = 50


def reported(assessment: Assessment, name: CheckName, given: ModelAsGiven) -> schema.Check:
    check, case = assessment.checks[name], assessment.case(name)
    answer = check.complete(case, check.describe(case))
    if is_alarm(answer.status) and not answer.actions:
        answer.actions = actions_for(assessment, name)
    answer.source_rows = assessment.context.source_rows(np.array(answer.rows, np.intp))
    answer.tests, answer.skipped = run_tests(check.textbook, given)
    after = ", after the other checks' repairs" if case.judgement.is_after_repairs else ""
    answer.tests += [
        as_result(probe.name, probe.method + after, probe.outcome, probe.label, probe.level, decisive=True)
        for probe in case.judgement.evidence.probes[:MOST_PROBES]
    ]
    return answer
