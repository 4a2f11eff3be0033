"""The textbook tests of dispersion, which hold only where every row expects several events."""

from linecheck.checks.textbook import ModelAsGiven, TextbookTest
from linecheck.models.glm.working import GlmWorking, distribution_of
from linecheck.models.protocol import Capability
from linecheck.stats.outcome import CannotRun, Outcome, chi_square_test


def _with_fixed_scale(given: ModelAsGiven) -> GlmWorking:
    working = given.working
    working = distribution_of(working)
    if working.family.estimates_dispersion:
        raise CannotRun("this family estimates its dispersion")
    if working.zero_part:
        raise CannotRun("it does not hold for a model with a zero part")
    return working


def _pearson(given: ModelAsGiven) -> Outcome:
    working = _with_fixed_scale(given)
    return chi_square_test(working.pearson_dispersion * working.df, working.df)


def _deviance(given: ModelAsGiven) -> Outcome:
    working = _with_fixed_scale(given)
    return chi_square_test(working.point.deviance, working.df)


TESTS = (
    TextbookTest(
        "pearson_chi_square", "Pearson's chi-square against its df", _pearson, "greater", needs=Capability.DISTRIBUTION
    ),
    TextbookTest(
        "deviance_chi_square",
        "The residual deviance against its df",
        _deviance,
        "greater",
        needs=Capability.DISTRIBUTION,
    ),
)
