"""A table and a model specification → a fit, and the views of it that checks and plots work on."""
