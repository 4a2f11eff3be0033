"""Two-part models: hurdle and zero-inflated counts, and amounts that are often zero."""
