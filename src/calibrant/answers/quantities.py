"""Numbers with their units."""

import math
import re
from typing import NamedTuple

from calibrant.answers.words import fold, normalise

_UNITS_BY_DIMENSION = {
    "length": "m meter=1, km kilometer=1e3, cm centimeter=.01, mm millimeter=1e-3, "
    "nm nanometer=1e-9, mi mile=1609.344, ft foot=.3048, inch inches=.0254, yd yard=.9144",
    "mass": "g gram=1, kg kilogram kilo=1e3, mg milligram=1e-3, mcg microgram μg=1e-6, "
    "tonne=1e6, lb lbs pound=453.59237, oz ounce=28.349523125",
    "time": "s sec secs seconds=1, ms millisecond=1e-3, min mins minute=60, h hr hrs hour=3600, "
    "day=86400, week=604800, month=2629800, yr yrs year=31557600, decade=315576000",
    "volume": "l liter=1, ml milliliter=1e-3, gallon=3.785411784",
    "speed": "m/s meters/per/sec meters/per/second=3.6, km/h kph kmh km/per/hour "
    "kilometers/per/hour=1, mph miles/per/hour=1.609344, km/s km/per/second=3600",
    "acceleration": "m/s2=1",
    "area": "m2 square/meter sq/m=1, km2 square/kilometer sq/km square/km=1e6, cm2=1e-4, "
    "square/mile sq/mi=2589988.11, square/foot sq/ft=.09290304, hectare ha=1e4, acre=4046.856",
    "energy": "j joule=1, kj kilojoule=1e3, cal calorie=4.184, kcal=4184, kwh=3.6e6",
    "power": "w watt=1, kw kilowatt=1e3",
    "force": "n newton=1, kn=1e3",
    "pressure": "pa pascal=1, kpa=1e3, atm=101325",
    "frequency": "hz hertz=1, khz=1e3, mhz=1e6, ghz=1e9",
    "voltage": "v volt=1, kv=1e3, mv=1e-3",
    "data": "byte=1, kb kilobyte=1e3, mb megabyte=1e6, gb gigabyte=1e9, tb terabyte=1e12",
    "share": "% per/cent=.01",
    "dollars": "$ dollar usd=1",
    "euros": "€ euro eur=1",
    "sterling": "£ gbp pounds/sterling=1",
    "celsius": "c celsius degrees/c degrees/celsius degrees/centigrade=1",
    "fahrenheit": "f fahrenheit degrees/f degrees/fahrenheit=1",
    "kelvin": "k kelvin=1",
    "before": "bc=1",
    "after": "ad=1",
    "morning": "am=1",
    "evening": "pm=1",
}
_UNITS = {
    normalise(name).strip(): (dimension, float(size))
    for dimension, units in _UNITS_BY_DIMENSION.items()
    for names, size in (unit.split("=") for unit in units.split(", "))
    for name in names.split()
}
_DEGREES = {"celsius": (0, 1), "fahrenheit": (32, 5 / 9), "kelvin": (273.15, 1)}
_IN_PARTS = {(3600, 60), (60, 1), (0.3048, 0.0254), (453.59237, 28.349523125)}
"""The sizes of units that add up, as hours and minutes do."""
_QUANTITY = re.compile(
    r" (?:([$€£]|ad) )?(minus |negative )?(-?\d{1,300}+(?:\.\d++)?+)(?= )"
    rf"(?: ({'|'.join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))})(?= ))?"
)
ROUGHLY = (
    *("about", "around", "approximately", "approx", "roughly", "nearly", "almost", "over"),
    *("circa", "c", "some", "in", "at", "age", "aged", "exactly", "to"),
)
_LEAD_IN = re.compile(rf" (?:(?:{'|'.join(ROUGHLY)}) )+")
_SCIENTIFIC = re.compile(r"(?<=\d) ?[x×*] ?10(\^\{?[-−]?\d\d?\}?|⁻?[⁰¹²³⁴-⁹]{1,2})(?!\d)")
_MONEY = re.compile(r"([$€£]\d[\d.]{0,12}+)([kKmMB])\b")
_MULTIPLES = {"k": " thousand", "m": " million", "b": " billion"}
_ON_THE_HOUR = re.compile(r":00(?= ?[AaPp]\.?[Mm]\b)")
_AFTERNOON = re.compile(r"(1[3-9]|2[0-3])(:[0-5]\d)(?::00)?")


class Quantity(NamedTuple):
    digits: str
    dimension: str | None = None
    size: float = 1.0
    """Of the unit, in its dimension's base unit."""

    @property
    def value(self) -> float:
        return float(self.digits)

    def equals(self, other: "Quantity") -> bool:
        """A unit that only one side gives is taken as understood."""
        if self.dimension in _DEGREES and other.dimension in _DEGREES.keys() - {self.dimension}:
            return abs(self._celsius() - other._celsius()) < 0.3
        if self.dimension and other.dimension:
            return self.dimension == other.dimension and (
                self.digits == other.digits
                if self.size == other.size
                else math.isclose(self.value * self.size, other.value * other.size, rel_tol=1e-9)
            )
        return self.digits == other.digits or (
            "share" in (self.dimension, other.dimension)
            and math.isclose(self.value * self.size, other.value * other.size, rel_tol=1e-9)
        )

    def _celsius(self) -> float:
        freezing, size = _DEGREES[self.dimension or ""]
        return (self.value - freezing) * size

    def may_be_thousands_of(self, other: "Quantity") -> bool:
        """As 5k is of 5,000, though k is read as a unit."""
        is_k = self.dimension == "kelvin" and other.dimension not in _DEGREES
        return is_k and math.isclose(1000 * self.value, other.value, rel_tol=1e-9)

    def rounds_to(self, other: "Quantity") -> bool:
        """Whether they agree to the last digit that the rougher gives, and to 1%."""
        if self.dimension and other.dimension and self.dimension != other.dimension:
            return False
        sizes = (self.size, other.size) if self.dimension and other.dimension else (1, 1)
        if sizes[0] == sizes[1] and "." not in self.digits + other.digits:
            return False
        a, b = self.value * sizes[0], other.value * sizes[1]
        step = max(_last_place(self.digits) * sizes[0], _last_place(other.digits) * sizes[1])
        return abs(a - b) <= min(step * 0.5001, abs(b) * 0.0101)


def _last_place(digits: str) -> float:
    return 10.0 ** -len(digits.partition(".")[2])


def _quantity(currency: str | None, minus: str | None, digits: str, unit: str | None) -> Quantity:
    return Quantity(
        "-" + digits if minus else digits, *_UNITS.get(currency or unit or "", (None, 1.0))
    )


def quantities(spaced: str) -> list[Quantity]:
    """Every number in normalised text, with its unit."""
    return [_quantity(*parts) for parts in _QUANTITY.findall(spaced)]


def lone_quantity(spaced: str) -> Quantity | None:
    """The quantity that normalised text states, if it states nothing else."""
    lead_in = _LEAD_IN.match(spaced)
    found = _QUANTITY.match(spaced, lead_in.end() - 1 if lead_in else 0)
    if not found:
        return None
    first, rest = _quantity(*found.groups()), spaced[found.end() :].removeprefix(" and")
    if found.end() == len(spaced) - 1:
        return first
    if (found := _QUANTITY.match(rest)) and found.end() == len(rest) - 1:
        part = _quantity(*found.groups())
        if first.dimension == part.dimension and (first.size, part.size) in _IN_PARTS:
            return part._replace(digits=f"{first.value * first.size / part.size + part.value:.12g}")
    return None


def spell_out(text: str) -> str:
    """With 3 x 10^8 as 3e8, $5M as $5 million, and 15:00 as 3 pm."""
    text = text.replace("+/-", "±")
    if "10" in text:
        text = _SCIENTIFIC.sub(lambda found: f"e{fold(found[1]).strip('^{}')}", text)
    if "$" in text or not text.isascii():
        text = _MONEY.sub(lambda found: found[1] + _MULTIPLES[found[2].lower()], text)
    if ":" in text:
        if time := _AFTERNOON.fullmatch(text):
            text = f"{int(time[1]) - 12}{time[2]} pm"
        text = _ON_THE_HOUR.sub("", text)
    return text
