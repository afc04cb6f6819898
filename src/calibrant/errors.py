"""The one error that users are meant to see."""


class InputError(ValueError):
    """Bad input or usage. The message names the place and the fix; the command line exits 2."""
