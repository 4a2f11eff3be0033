"""How well each of several models predicts rows that it was not fitted to."""

from linecheck.services.cross_validation.scores import cross_validate

__all__ = ["cross_validate"]
