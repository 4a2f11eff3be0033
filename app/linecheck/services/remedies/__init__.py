"""Repairs for the problems found, each refitted and checked again."""
