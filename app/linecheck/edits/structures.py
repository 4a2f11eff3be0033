"""A variance for each level of a category, and errors that carry over in time."""

from collections.abc import Iterator

from linecheck.edits.step import Cost, Step
from linecheck.formula.syntax import Call, Name
from linecheck.models.context import Context
from linecheck.models.predictors import Grouping
from linecheck.models.protocol import Capability
from linecheck.prose import shorten

# Beyond this many levels, or with fewer rows in one, the variances are too unsure to weight by.
MOST_LEVELS, FEWEST_ROWS = 30, 4
CORRELATION = ("correlation",)


def _may_have_structure(context: Context) -> bool:
    frame = context.frame
    has_added_errors = Capability.ADDED_ERRORS in context.model.capabilities and not frame.response_kind.is_lumpy
    return has_added_errors and not frame.absorbed and not frame.weights.are_sampling


def variance_by_level(context: Context, grouping: Grouping) -> Iterator[Step]:
    sizes = grouping.category.sizes
    if not _may_have_structure(context) or context.frame.spec.variance_by is not None:
        return
    match grouping.node:
        case Name(name) | Call("factor" | "as.factor", ((_, Name(name)),)):
            if len(sizes) <= MOST_LEVELS and sizes.min() >= FEWEST_ROWS:
                yield Step(
                    "error_structure",
                    f"give each level of {shorten(name)} its own variance",
                    "The coefficients are read as before. Noisy levels count for less, and each level's intervals "
                    "follow its own spread.",
                    Cost.VARIANCE_BY_LEVEL,
                    {"variance_by": name},
                    ("weights",),
                )


def carried_errors(context: Context, may_drift: bool = False) -> Iterator[Step]:
    """For errors that may never return, it comes after differences, which assume less."""
    frame = context.frame
    if _may_have_structure(context) and frame.has_usable_order and frame.spec.correlation is None:
        yield Step(
            "error_structure",
            "let each error carry over to the next row, as an AR(1)",
            "The coefficients are read as before, but rest more on the changes between neighbouring rows.",
            Cost.CARRIED_DRIFT if may_drift else Cost.CARRIED_ERRORS,
            {"correlation": "ar1"},
            CORRELATION,
        )
