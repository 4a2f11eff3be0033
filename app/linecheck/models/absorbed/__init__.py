"""Models in which each level of some columns has an intercept of its own that is not reported."""
