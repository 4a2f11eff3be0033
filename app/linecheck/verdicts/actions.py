"""What a program can do about an alarm whose own advice sets no field."""

from linecheck.edits.step import Premise
from linecheck.prose import sentence
from linecheck.schemas.base import Action, CheckName
from linecheck.verdicts.assessment import Assessment

CHANGE_THE_MODEL = Action("Change the model", "/model/formula")


def actions_for(assessment: Assessment, name: CheckName) -> list[Action]:
    """A symptom gets its cause's. A cause gets the first change that its check would try, which no refit has tested."""
    case = assessment.case(name)
    if cause := case.judgement.explained_by:
        name, case = cause, assessment.case(cause)
        if actions := assessment.described(name).actions:
            return actions[:1]
    spec, check = assessment.frame.spec, assessment.checks[name]
    for step in (check.quick_remedies or check.remedies)(case):
        changes = {field: value for field, value in step.changes.items() if value != getattr(spec, field)}
        if len(changes) == 1 and None not in changes.values() and step.premise is Premise.NONE:
            return [Action(sentence(step.action), f"/model/{field}", value) for field, value in changes.items()]
    return [CHANGE_THE_MODEL]
