"""Repairs for the problems found, each refitted and checked again."""

from linecheck.services.remedies.answer import remedies

__all__ = ["remedies"]
