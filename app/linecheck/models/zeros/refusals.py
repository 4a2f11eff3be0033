"""What a two-part model cannot be asked, and what to say when it has no finite estimates."""

from dataclasses import replace

import numpy as np

from linecheck.errors import DataError, ModelError
from linecheck.formula.terms import term_label
from linecheck.models.frame import ModelFrame
from linecheck.models.zeros.estimation import Maximum
from linecheck.models.zeros.likelihood import MAIN, SHAPE
from linecheck.prose import count, listing, quote, shorten
from linecheck.schemas.base import Action
from linecheck.schemas.ways_out import NAME_CLUSTER, SURVEY_WEIGHTS

ONE_PART = Action("Fit the zeros with the other rows", "/model/zeros")
HURDLE = Action("Use a hurdle", "/model/zeros", "hurdle")
CONSTANT_SHARE = Action("Give every row the same zero part", "/model/zero_formula", "~ 1")
# A term is to blame if it makes up this share of the last step along which the estimates ran away.
SHARE_OF_BLAME = 0.2


def check_request(frame: ModelFrame) -> None:
    spec = frame.spec
    if spec.family not in ("poisson", "negative_binomial", "gamma"):
        raise ModelError(
            f"A zero part needs the poisson or negative_binomial family for counts, or gamma for amounts, not "
            f"{spec.family}.",
            "/model/family",
            [Action("Choose the family", "/model/family")],
        )
    if spec.family == "gamma" and spec.zeros == "inflated":
        raise ModelError(
            "A gamma amount has no zeros of its own to inflate. Use a hurdle.",
            "/model/zeros",
            [HURDLE],
            cause="conflicting_settings",
        )
    if spec.family != "gamma" and spec.link not in (None, "log"):
        raise ModelError("Counts with a zero part take the log link.", "/model/link")
    if spec.estimator == "firth":
        raise ModelError("A model with a zero part is fitted by maximum likelihood only.", "/model/estimator")
    if spec.has_error_structure:
        raise ModelError(
            "A model with a zero part takes no variance for each group, nor correlated errors.",
            "/model/zeros",
            cause="conflicting_settings",
        )
    if frame.absorbed:
        raise ModelError(
            "A model with a zero part cannot absorb levels. If what follows | is the zero part's terms, give them as "
            "its own formula; for an intercept in each level, make the column an ordinary term.",
            actions=[Action("Give the zero part's terms", "/model/zero_formula")],
            cause="conflicting_settings",
        )
    if frame.formula.random:
        raise ModelError(
            "A model with a zero part cannot have random terms. Remove them and name the groups as clusters, for "
            "standard errors that allow for them.",
            actions=[NAME_CLUSTER],
            cause="conflicting_settings",
        )
    if spec.weights is not None and spec.weight_type == "precision":
        raise ModelError(
            "A weight cannot be 1/variance in a model with a zero part. Say whether the weights count repeated rows "
            "or come from a survey.",
            "/model/weight_type",
            [Action("They count repeated rows", "/model/weight_type", "frequency"), SURVEY_WEIGHTS],
        )


def check_rows(frame: ModelFrame, main_rank: int) -> None:
    response, above = quote(frame.formula.response.title), int(np.count_nonzero(frame.observed))
    if above == frame.n:
        raise DataError(
            f"The response, {response}, is never zero, so there is no zero part to fit.",
            actions=[ONE_PART],
            cause="no_variation",
        )
    if above <= main_rank + 1:
        raise DataError(
            f"The response, {response}, is above zero in only {count(above, 'row')}, too few for "
            f"{count(main_rank, 'coefficient')}. Remove terms, or model only whether it is zero, with the binomial "
            "family.",
            cause="too_few_rows",
        )


def not_converged(frames: tuple[ModelFrame, ModelFrame], found: Maximum) -> ModelError:
    parts, part = found.fit.parts, found.runaway
    if part == SHAPE:
        other = Action("Use a zero-inflated model", "/model/zeros", "inflated") if parts.is_hurdle else HURDLE
        return ModelError(
            "The fit did not converge: the counts above zero have so long a tail that theta runs to zero. Use the "
            "negative binomial with no zero part, or the other kind of zero part.",
            "/model/zeros",
            [ONE_PART, other],
            cause="not_converged",
        )
    if part is None:
        return ModelError(
            "The fit did not converge, so there are no estimates to report. Give the zero part fewer terms, or look "
            "for values that are many orders of magnitude from the rest.",
            actions=[CONSTANT_SHARE],
            cause="not_converged",
        )
    frame, step = frames[part], found.last_steps[part]
    matrix = frame.design_matrix()
    moves = np.linalg.lstsq(matrix / (scales := np.linalg.norm(matrix, axis=0) + 1e-300), step)[0] / scales
    blamed = [
        block.term
        for block in frame.design.blocks
        if np.ptp(matrix[:, block.columns] @ moves[block.columns]) > SHARE_OF_BLAME * np.abs(step).max()
    ]
    terms = listing([shorten(term_label(term)) for term in blamed]) or "the intercept"
    if part == MAIN:
        return no_counts_to_fit(terms)
    if not parts.is_hurdle and (not blamed or parts.chance.mean() < 1e-4):
        return ModelError(
            "The fit did not converge: the family already gives as many zeros as the data have, so the chance of an "
            "extra one runs to zero. Leave the zero part out, or use a hurdle, which allows for too few zeros too.",
            "/model/zeros",
            [ONE_PART, HURDLE],
            cause="not_converged",
        )
    rest = replace(frame.formula, terms=tuple(t for t in frame.formula.terms if t not in blamed), written=None)
    why = "are always zero, or never" if parts.is_hurdle else "have no extra zeros, or nothing else"
    simpler = Action("Leave that out of the zero part", "/model/zero_formula", f"~ {rest.right_side}")
    return ModelError(
        f"The zero part has no finite estimate for {terms}: some rows that it sets apart {why}. Leave it out of the "
        f"zero part{'' if parts.is_hurdle else ', or use a hurdle'}.",
        "/model/zero_formula",
        [simpler] if parts.is_hurdle else [simpler, HURDLE],
        cause="no_finite_estimate",
    )


def no_counts_to_fit(terms: str) -> ModelError:
    return ModelError(
        f"The main part has no finite estimate for {terms}: some rows that it sets apart are all zero, or are never "
        "above 1. Merge such a level with a similar one, or keep the term for the zero part alone.",
        cause="no_finite_estimate",
    )


def all_alike() -> DataError:
    return DataError(
        "The model fits every amount above zero exactly, so only whether the response is zero is left to explain. "
        "Model that with the binomial family."
    )
