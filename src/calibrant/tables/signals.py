"""Which columns are signals, and which of those are probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from calibrant.errors import InputError
from calibrant.policy.rule import BINDINGS
from calibrant.results.score import READOUTS, SCORE
from calibrant.tables.answers import Signal
from calibrant.tables.raw import name_key, quote, quote_all
from calibrant.tables.roles import (
    DEFAULT_SIGNALS,
    PROBABILITIES,
    PRODUCT_SIGNALS,
    Roles,
    no_such_column,
    spells,
)
from calibrant.tables.scales import Scale, parse_scale

CONFIDENCE = "confidence"


@dataclass(frozen=True, slots=True)
class SignalRequest:
    name: str
    scale: Scale | None
    """As declared. Only what is known to be a probability has one inferred."""
    from_log: bool = False
    """One harness's name for a signal may be another's for a label, as `exact_match` is."""
    from_scoring: bool = False
    """In any file that `calibrant score` did not write, a `score` is more likely the label."""

    @property
    def signal(self) -> Signal:
        return Signal(
            self.name, self.name in (CONFIDENCE, *PROBABILITIES) or self.scale is not None
        )

    def find(self, roles: Roles) -> int | None:
        if self.from_log and not (roles.table.log and self.name in roles.table.log.signals):
            return None
        if self.from_scoring and not _is_scored(roles):
            return None
        position = roles.named(self.name)
        if position is not None and roles.leaks_label(position):
            raise InputError(
                f"{roles.table.name}: {quote(roles.table.header[position])} is the label or the "
                "gold answer, so as a signal it would only predict itself. "
                "Choose a column that is known before grading."
            )
        return position


def choose_signals(
    inputs: Sequence[Roles],
    asked: Sequence[str],
    scale: str | Mapping[str, str] | None,
    made: Sequence[str],
) -> list[SignalRequest]:
    """`made` names the signals that no column holds, but that can be worked out."""
    scored: list[str] = []
    if asked:
        names = [_resolve(name, inputs, made) for name in asked]
    else:
        names = [
            name
            for name in DEFAULT_SIGNALS
            if name in made or any(roles.named(name) is not None for roles in inputs)
        ]
        names += [name for each in inputs if each.table.log for name in each.table.log.signals]
        scored = [n for n in (SCORE, *READOUTS) if any(_is_scored(r) and r.has(n) for r in inputs)]
        names += scored
    names = list({name_key(name): name for name in names}.values())

    scales: dict[str, Scale] = {}
    if isinstance(scale, Mapping):
        for name, text in scale.items():
            key = name_key(_resolve(name, inputs, made, option="--scale "))
            if key not in map(name_key, names):
                raise InputError(
                    f"--scale {name}={text}: {quote(name)} is not among the signals "
                    f"({quote_all(names) or 'there are none'}). Name one of those or, in a command "
                    f"that takes it, add --signal {name}."
                )
            scales[key] = parse_scale(text)
    elif scale is not None:
        scaled = [CONFIDENCE] if CONFIDENCE in names else names
        scales = dict.fromkeys(map(name_key, scaled), parse_scale(scale))
    return [
        SignalRequest(
            name,
            scales.get(name_key(name)),
            from_log=not asked and name not in (*DEFAULT_SIGNALS, *scored),
            from_scoring=name in scored,
        )
        for name in names
    ]


def _is_scored(roles: Roles) -> bool:
    return all(map(roles.has, BINDINGS))


def _resolve(
    name: str, inputs: Sequence[Roles], made: Sequence[str], option: str = "--signal "
) -> str:
    """The signal's name: "confidence" for any spelling of that role, otherwise as it was asked."""
    key = name_key(name)
    if own := next((each for each in made if name_key(each) == key), None):
        return own
    found = [(roles, at) for roles in inputs if (at := roles.table.find(name)) is not None]
    if found and key != CONFIDENCE:
        if all(roles.candidates(CONFIDENCE) == [at] for roles, at in found):
            return CONFIDENCE
        return next((own for own in PRODUCT_SIGNALS if name_key(own) == key), name.strip())
    if spells(name, CONFIDENCE) and any(roles.candidates(CONFIDENCE) for roles in inputs):
        return CONFIDENCE
    # A command with no --signal may ask for one of the product's own.
    typed = "" if name in DEFAULT_SIGNALS else option
    raise no_such_column(name, typed, [roles.table for roles in inputs])
