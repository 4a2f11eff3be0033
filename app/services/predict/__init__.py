"""Estimates and intervals for new rows."""

from app.services.predict.answer import predict

__all__ = ["predict"]
