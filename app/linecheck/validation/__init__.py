"""Judges predictions that were made elsewhere. It knows a model only by what it said of each row."""
