"""Steps for the groups' effects: compare within the groups, change the scale, or refit without the odd ones."""

from collections.abc import Iterator

from linecheck.checks.check import Case
from linecheck.checks.random_effects.findings import LevelsFollowPredictor, OddGroups
from linecheck.edits import scales
from linecheck.edits.changes import without_rows
from linecheck.edits.random_terms import fixed_in_place_of_random, group_means
from linecheck.edits.step import Cost, Step
from linecheck.prose import listing, quote, shorten

READING = (
    "This shows how much the results lean on the groups left out, and is no reason to drop them. Unless they prove to "
    "be errors, report both fits."
)


def propose(case: Case) -> Iterator[Step]:
    context, frame = case.context, case.context.frame
    for finding in case.judgement.causes:
        if isinstance(finding, LevelsFollowPredictor):
            alarms = case.standard.alarms(case.judgement.evidence)
            following = [f for f in alarms if isinstance(f, LevelsFollowPredictor) and f.grouping is finding.grouping]
            yield from group_means(frame, finding.grouping, [f.predictor for f in following or [finding]])
            yield from fixed_in_place_of_random(context, finding.grouping)
        elif isinstance(finding, OddGroups):
            groups = finding.grouping.groups
            named = listing([quote(groups.levels[code]) for code in finding.codes.tolist()])
            action = f"as a sensitivity check, leave out {shorten(groups.name)} {named}"
            yield Step(
                "exclude_rows", action, READING, Cost.EXCLUSION, without_rows(frame, finding.positions), ("rows",)
            )
    yield from scales.logs(context)
