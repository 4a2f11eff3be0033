"""The answer of /v1/examples."""

from dataclasses import dataclass

from linecheck.schemas.base import AnswerPart


@dataclass(kw_only=True)
class Example(AnswerPart):
    """A data set and model that teach one thing."""

    name: str
    """The last part of `url`."""
    title: str
    """A heading."""
    teaches: str
    """What to look for."""
    source: str
    """Who collected the data, or how they were simulated."""
    simulated: bool
    """True for made-up data."""
    url: str
    """Where to get the request, ready to post."""
    endpoint: str = "/v1/diagnose"
    """Where to post it."""


@dataclass(kw_only=True)
class Examples(AnswerPart):
    """The examples that ship with the service."""

    examples: list[Example]
    """In teaching order."""
