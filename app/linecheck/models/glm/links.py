"""Links: how the mean follows from the linear predictor."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.schemas.requests import LinkName

# As in R, a mean stops this far short of 0 and 1, so that no variance vanishes.
MARGIN = float(np.finfo(float).eps)
# The square of a mean still fits in a float when its log is this large.
LARGEST_LOG = 340.0


@dataclass(frozen=True)
class Link:
    name: LinkName
    scale: str
    """What the linear predictor is, with a place for the response's name."""
    of_mean: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]
    slope: Callable[[Floats, Floats], Floats]
    """The derivative of the mean, given the linear predictor and the mean."""
    bend: Callable[[Floats, Floats], Floats]
    """The second derivative of the mean over the first, given the same."""
    limits: tuple[float, ...] = ()
    """The means that are approached as the linear predictor runs off to an infinity, and so are never reached."""
    must_be_positive: bool = False
    """Whether only a positive linear predictor has a mean."""
    latent_sd: float = math.inf
    """The SD, on this scale, of the unseen quantity that decides whether a rare event happens."""


def _probability(values: Floats) -> Floats:
    return np.clip(values, MARGIN, 1 - MARGIN)


def _exp(values: Floats) -> Floats:
    return np.exp(np.clip(values, -LARGEST_LOG, LARGEST_LOG))


LOGIT = Link(
    "logit",
    scale="the log odds of {}",
    of_mean=special.logit,
    inverse=lambda linear: _probability(1 / (1 + _exp(-linear))),
    slope=lambda _, mean: mean * (1 - mean),
    bend=lambda _, mean: 1 - 2 * mean,
    limits=(0, 1),
    latent_sd=math.pi / math.sqrt(3),
)
PROBIT = Link(
    "probit",
    scale="the probit of {}",
    of_mean=special.ndtri,
    inverse=lambda linear: _probability(special.ndtr(linear)),
    slope=lambda linear, _: np.maximum(_exp(-linear * linear / 2) / math.sqrt(2 * math.pi), MARGIN),
    bend=lambda linear, _: -linear,
    limits=(0, 1),
    latent_sd=1.0,
)
CLOGLOG = Link(
    "cloglog",
    scale="the log hazard of {}",
    of_mean=lambda mean: np.log(-np.log1p(-mean)),
    inverse=lambda linear: _probability(-np.expm1(-_exp(linear))),
    slope=lambda linear, _: np.maximum(_exp(linear - _exp(linear)), MARGIN),
    bend=lambda linear, _: 1 - _exp(linear),
    limits=(0, 1),
    latent_sd=math.pi / math.sqrt(6),
)
LOG = Link(
    "log",
    scale="the log mean of {}",
    of_mean=np.log,
    inverse=_exp,
    slope=lambda _, mean: mean,
    bend=lambda linear, _: np.ones_like(linear),
    limits=(0,),
    latent_sd=math.pi / math.sqrt(6),
)
SQRT = Link(
    "sqrt",
    scale="the square root of the mean of {}",
    of_mean=np.sqrt,
    inverse=np.square,
    slope=lambda linear, _: 2 * linear,
    bend=lambda linear, _: 1 / linear,
    must_be_positive=True,
)
INVERSE = Link(
    "inverse",
    scale="the reciprocal of the mean of {}",
    of_mean=lambda mean: 1 / mean,
    inverse=lambda linear: 1 / linear,
    slope=lambda _, mean: -mean * mean,
    bend=lambda _, mean: -2 * mean,
    must_be_positive=True,
)
IDENTITY = Link(
    "identity",
    scale="{}",
    of_mean=lambda mean: mean,
    inverse=lambda linear: linear,
    slope=lambda linear, _: np.ones_like(linear),
    bend=lambda linear, _: np.zeros_like(linear),
    must_be_positive=True,
)

LINKS: dict[str, Link] = {link.name: link for link in (LOGIT, PROBIT, CLOGLOG, LOG, SQRT, INVERSE, IDENTITY)}
