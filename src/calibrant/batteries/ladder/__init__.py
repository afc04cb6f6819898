"""What a ladder puts before a model: its two sets of items, and its false profiles."""
