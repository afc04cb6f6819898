"""Analyses: a table of answers goes in, a result comes out."""
