"""Panels: whether agreement between models tells right answers from wrong ones."""
