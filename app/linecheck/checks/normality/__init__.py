"""Are the residuals bell-shaped?"""

from linecheck.checks.check import Check, Probing
from linecheck.checks.narration import Narrator
from linecheck.checks.normality import harm, probes, remedies, sentences, textbook
from linecheck.models.protocol import Capability
from linecheck.schemas.base import CheckName

CHECK = Check(
    name=CheckName.NORMALITY,
    question="Are the residuals bell-shaped?",
    place=4,
    needs=Capability.ADDED_ERRORS,
    procedure=Probing(probes.examine, budget=lambda _: 20),
    thresholds=(probes.QUANTILE_GAP, probes.SHARE_AT_A_BOUND),
    textbook=textbook.TESTS,
    once_repaired="the residuals' long tail is allowed for",
    describe=Narrator(sentences.alarm, sentences.passing),
    harm=harm.harm,
    priority=5,  # Shape matters least.
    remedies=remedies.propose,
    remedy_weight=9,
)
