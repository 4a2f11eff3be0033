"""Estimates and intervals for new rows."""

from linecheck.services.predict.answer import predict

__all__ = ["predict"]
