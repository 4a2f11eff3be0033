"""Errors with a structure of their own: a variance for each level of a category, and AR(1) carry-over in time.

The errors have covariance σ²DCD, where D holds each row's relative SD and C is the correlation. The inverse root of C
is bidiagonal, so one pass over the rows makes them independent and alike. What is left is least squares, or a mixed
model (Pinheiro and Bates 2000, chapter 5).
"""
