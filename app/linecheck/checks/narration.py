"""Puts a check's findings together as one paragraph, in the same way for every check."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, Protocol, TypeVar

from linecheck.checks.check import Judgement
from linecheck.checks.evidence import Finding
from linecheck.checks.grading import Standard
from linecheck.prose import listing, sentence, shorten
from linecheck.schemas import checks as schema
from linecheck.schemas.base import Action, check_title


@dataclass(frozen=True)
class Words:
    seen: str
    """What was seen, as one sentence without its full stop."""
    meaning: str = ""
    """What it does to the results, in whole sentences."""
    advice: list[str] = field(default_factory=list)
    """Whole sentences, which name no field or endpoint, so that they read well everywhere."""
    actions: list[Action] = field(default_factory=list)


class Graded(Protocol):
    """A check's judgement, of a fit or of predictions."""

    @property
    def judgement(self) -> Judgement: ...
    @property
    def standard(self) -> Standard: ...


AnyCase = TypeVar("AnyCase", bound=Graded)


@dataclass(frozen=True)
class Narrator(Generic[AnyCase]):
    """A check's `describe`, made from its words for a finding that raises an alarm and for one that does not."""

    alarm: Callable[[AnyCase, Finding], Words]
    passing: Callable[[AnyCase, Finding], Words]

    def __call__(self, case: AnyCase) -> schema.Check:
        return replace(self.paragraph(case), explained_by=case.judgement.explained_by)

    def paragraph(self, case: AnyCase) -> schema.Check:
        judgement = case.judgement
        if judgement.status == "not_assessed":
            return schema.Check(status="not_assessed", summary=judgement.evidence.obstacle)
        is_pass, shown = judgement.status == "pass", judgement.as_reported[0]
        words = (self.passing if is_pass else self.alarm)(case, shown)
        is_of_both_parts = is_pass and shown.p >= case.standard.level
        seen = _seen(replace(shown, in_zero_part=False) if is_of_both_parts else shown, words)
        sentences, advice = [f"{sentence(seen)}.", words.meaning], words.advice
        actions = [] if judgement.explanation else words.actions
        if causes := judgement.explanation:
            once = listing([cause.once_repaired for cause in causes])
            sentences[1] = (
                f"But too little of that is left to alarm once {once}, so it is a symptom, not a second problem."
            )
            advice = [f"Deal with {check_title(causes[0].name)} first, then check again."]
        elif not is_pass:
            for lead, finding in zip(("Also", "Lastly"), judgement.as_reported[1:], strict=False):
                further = self.alarm(case, finding)
                sentences.append(f"{lead}, {_seen(finding, further)}.")
                advice, actions = advice + further.advice[:1], actions + further.actions
        return schema.Check(
            status=judgement.status,
            summary=" ".join(filter(None, sentences)),
            effect=case.standard.deciding_effect(shown),
            advice=list(dict.fromkeys(advice)),
            actions=one_for_each_field(actions),
        )


def further_problems(symptoms: Sequence[str], further: Sequence[str]) -> list[str]:
    """Says which checks the first problem explains, and which have problems of their own."""
    sentences = []
    if symptoms:
        alarms = "alarm" if len(symptoms) == 1 else "alarms"
        sentences.append(f"This also explains the {alarms} on {listing([check_title(name) for name in symptoms])}.")
    if further:
        titles = sentence(listing([check_title(name) for name in further], 5))
        problems = "is a separate problem" if len(further) == 1 else "are separate problems"
        sentences.append(f"{titles} {problems}, to take next.")
    return sentences


def one_for_each_field(actions: list[Action]) -> list[Action]:
    first: dict[str, Action] = {}
    for action in actions:
        first.setdefault(action.field, action)
    return list(first.values())


def _seen(finding: Finding, words: Words) -> str:
    """Says what was allowed for first, wherever the figures are not those of the plotted residuals."""
    clause = words.seen[0].lower() + words.seen[1:]
    clause = f"in the zero part, {clause}" if finding.in_zero_part else clause
    allowed_for = "" if finding.is_measured_as_given else allowances(finding.after)
    return f"after allowing for {allowed_for}, {clause}" if allowed_for else clause


def allowances(repairs: Sequence[Finding]) -> str:
    """What these repairs allow for, as a noun phrase. It is empty if they change nothing."""
    phrases = list(dict.fromkeys(shorten(repair.allowance, 80) for repair in repairs if repair.allowance))
    if not phrases:
        return ""
    return listing(phrases) if len(phrases) < 3 else "the other departures"
