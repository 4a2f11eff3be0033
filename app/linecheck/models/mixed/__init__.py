"""Linear mixed models, y = Xβ + Zb + ε, in which the rows of a group share random intercepts and slopes.

The random effects of a level have covariance σ²ΛΛ′, where Λ is that grouping's relative covariance factor. The rows
then have covariance σ²V, with V = I + ZΛΛ′Z′ (Bates, Mächler, Bolker and Walker 2015).
"""
