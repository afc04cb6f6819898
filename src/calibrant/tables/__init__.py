"""Readers, column roles and validation: everything becomes one table of answers."""
