"""The changes to a model that more than one check may propose as a remedy."""
