"""Generalized linear models: yes-or-no outcomes, counts and positive amounts."""
