"""A certified policy: load it, apply it. Nothing here imports NumPy, SciPy or Polars."""
