"""Kept apart from the runner, so that the command line can catch it and still start quickly."""


class Incomplete(RuntimeError):
    """A run stopped early and the same call resumes it. The command line exits 3."""
