"""The public Python functions: each reads, analyses and displays."""
