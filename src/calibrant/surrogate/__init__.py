"""A tool call in, readouts out."""
