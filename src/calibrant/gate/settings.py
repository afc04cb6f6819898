"""Reading the gate's options."""

import math

from calibrant.errors import InputError


def share(name: str, given: float | str) -> float:
    """From 0.1 or "10%". A bare 10 could be either, so it is refused."""
    written = str(given).strip()
    try:
        value = float(written.removesuffix("%")) / (100 if written.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        raise InputError(f"The {name} is {written}. Give a percentage such as 10%, or 0.1.")
    return round(value, 12)


def within(name: str, value: float, low: float, high: float, unit: str) -> float:
    if not low <= value <= high:
        raise InputError(f"The {name} must be from {low:,} to {high:,} {unit}, not {value}.")
    return value
