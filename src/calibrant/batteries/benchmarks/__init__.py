"""Benchmarks and their edits."""
