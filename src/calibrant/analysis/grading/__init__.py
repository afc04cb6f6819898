"""Grading a table of answers, and auditing the grades."""
