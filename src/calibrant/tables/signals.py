"""Which columns are signals, and which of those are probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from calibrant.errors import InputError
from calibrant.tables.answers import Signal
from calibrant.tables.raw import name_key, quote, quote_all
from calibrant.tables.roles import PRODUCT_SIGNALS, Roles, no_such_column, spells
from calibrant.tables.scales import Scale, parse_scale

CONFIDENCE = "confidence"


@dataclass(frozen=True, slots=True)
class SignalRequest:
    name: str
    scale: Scale | None
    """As declared. Only the confidence role has one inferred."""

    @property
    def signal(self) -> Signal:
        return Signal(self.name, self.name == CONFIDENCE or self.scale is not None)

    def find(self, roles: Roles) -> int | None:
        position = roles.named(self.name)
        if position is not None and roles.leaks_label(position):
            raise InputError(
                f"{roles.table.name}: {quote(roles.table.header[position])} is the label or the "
                "gold answer, so as a signal it would only predict itself. "
                "Give --signal a column that is known before grading."
            )
        return position


def choose_signals(
    inputs: Sequence[Roles], asked: Sequence[str], scale: str | Mapping[str, str] | None
) -> list[SignalRequest]:
    if asked:
        names = list({name_key(n): n for n in (_resolve(name, inputs) for name in asked)}.values())
    else:
        defaults = (CONFIDENCE, *PRODUCT_SIGNALS)
        names = [n for n in defaults if any(roles.named(n) is not None for roles in inputs)]

    scales: dict[str, Scale] = {}
    if isinstance(scale, Mapping):
        for name, text in scale.items():
            key = name_key(_resolve(name, inputs, option="--scale "))
            if key not in map(name_key, names):
                raise InputError(
                    f"--scale {name}={text}: {quote(name)} is not among the signals "
                    f"({quote_all(names) or 'there are none'}). Add --signal {name}."
                )
            scales[key] = parse_scale(text)
    elif scale is not None:
        scaled = [CONFIDENCE] if CONFIDENCE in names else names
        scales = dict.fromkeys(map(name_key, scaled), parse_scale(scale))
    return [SignalRequest(name, scales.get(name_key(name))) for name in names]


def _resolve(name: str, inputs: Sequence[Roles], option: str = "--signal ") -> str:
    """The signal's name: "confidence" for any spelling of that role, otherwise as it was asked."""
    key = name_key(name)
    found = [(roles, at) for roles in inputs if (at := roles.table.find(name)) is not None]
    if found and key != CONFIDENCE:
        if all(roles.candidates(CONFIDENCE) == [at] for roles, at in found):
            return CONFIDENCE
        return next((made for made in PRODUCT_SIGNALS if name_key(made) == key), name.strip())
    if spells(name, CONFIDENCE) and any(roles.candidates(CONFIDENCE) for roles in inputs):
        return CONFIDENCE
    raise no_such_column(name, option, [roles.table for roles in inputs])
