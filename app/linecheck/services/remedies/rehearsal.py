"""The search on a large table: rehearsed on a sample, with only what would be offered tried on all the rows."""

from dataclasses import replace

from linecheck.edits.step import Kind, Step
from linecheck.errors import InputError
from linecheck.schemas.base import CheckName
from linecheck.services.remedies.ranking import MOST_REMEDIES, best, score
from linecheck.services.remedies.sample import Sample
from linecheck.services.remedies.search import Search, first_steps, worth_building_on
from linecheck.services.remedies.trial import Alarm, Trial, trial_of
from linecheck.verdicts.assessment import assess

# These are about single rows or their neighbours, which a sample does not have.
NEED_EVERY_ROW: tuple[Kind, ...] = ("exclude_rows", "subset", "standard_errors", "error_structure")
# These are about the few rows or groups that stand out, or are sized in standard errors, which depend on the rows.
UNSEEN = (CheckName.INFLUENCE, CheckName.RANDOM_EFFECTS)
MOST_REPLAYED = MOST_REMEDIES + 3
# A remedy that scores this much worse than the first, about two problems' harm, is not worth the wait for all the rows.
OUT_OF_REACH = 40
# Nor is any but the first, once there are this many to choose from.
ENOUGH_REMEDIES = 4


def rehearsal_of(search: Search, sample: Sample | None) -> Search | None:
    """Returns a search of the sample, if that shows the problems to be repaired."""
    original = search.original
    if sample is None or original.verdict.primary_issue not in _visible(original):
        return None
    try:
        on_sample = trial_of(assess(sample.table, sample.spec, search.options))
    except InputError:
        return None
    if _visible(on_sample).keys() != _visible(original).keys():
        return None
    return Search(sample.table, search.options, _as_seen(on_sample))


def run_rehearsed(search: Search, rehearsal: Search, steps: list[Step], new_columns: list[Step]) -> None:
    """Every step is proposed from all the rows. The sample only says which of them are worth the wait."""

    def extend(start: Trial, on_sample: Trial, steps: list[Step]) -> list[Trial]:
        direct, before = [s for s in steps if s.kind in NEED_EVERY_ROW or s.reweights], len(rehearsal.trials)
        search.extend(start, direct)
        rehearsal.extend(on_sample, [step for step in steps if step not in direct])
        return [_as_seen(trial) for trial in rehearsal.trials[before:]]

    expected = extend(search.original, rehearsal.original, [*first_steps(search.original, steps), *new_columns])
    for trial in worth_building_on(expected, rehearsal.original):
        if (found := search.replay(trial.steps)) and found.alarms:
            expected += extend(found, trial, search.second_steps(found))
    _replay_best(search, expected, rehearsal.original)


def _replay_best(search: Search, expected: list[Trial], original: Trial) -> None:
    """A trial that leaves more problems on all the rows may lose its place, and the next best is then tried."""
    replayed: list[tuple[Step, ...]] = []
    for _ in range(MOST_REPLAYED):
        ranked = best(expected, original)
        in_reach = (t for t in ranked if score(t, original) <= score(ranked[0], original) + OUT_OF_REACH)
        if not (trial := next((t for t in in_reach if t.steps not in replayed), None)):
            break
        offered = sum(not other.has("exclude_rows") for other in best(search.trials, search.original))
        if trial is not ranked[0] and offered >= ENOUGH_REMEDIES:
            break
        replayed.append(trial.steps)
        expected = [other for other in expected if other is not trial]
        if found := search.replay(trial.steps):
            expected.append(replace(trial, alarms={c: trial.alarms.get(c, a) for c, a in _visible(found).items()}))


def _as_seen(trial: Trial) -> Trial:
    return replace(trial, alarms=_visible(trial))


def _visible(trial: Trial) -> dict[CheckName, Alarm]:
    """Returns the alarms that a sample can show. A hint is about neighbouring rows, which it does not keep together."""
    return {check: alarm for check, alarm in trial.alarms.items() if check not in UNSEEN and not alarm.is_hint}
