"""Generalized mixed models, in which a yes or no or a count has a linear predictor of Xβ + Zb.

The random effects are integrated out by Laplace's approximation, as in glmmTMB. Each of its steps is a weighted linear
mixed model, so the sums and their factorisation are those of `models/mixed`.
"""
