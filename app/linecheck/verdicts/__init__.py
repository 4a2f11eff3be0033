"""Turns evidence into statuses, causes and trust. Only the tie-breaks know any check by name."""
