"""The HTML report: one frame, which each command fills with sections of its own."""
