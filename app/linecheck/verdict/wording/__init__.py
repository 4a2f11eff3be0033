"""Summaries and advice, one file for each check."""
