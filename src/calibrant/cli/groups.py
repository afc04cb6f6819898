"""Groups of options, which Typer lacks: declared once, and received by a command as one value."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any


@dataclass(frozen=True)
class Group:
    """In an `Annotated` parameter: `make`'s own parameters are options, and it makes the value."""

    make: Callable[..., object]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer must see it, with each group's options in the group's place."""
    flat: list[Parameter] = []
    groups: dict[str, tuple[Group, list[str]]] = {}
    for name, parameter in signature(command).parameters.items():
        marker = parameter.annotation.__metadata__[-1]
        if isinstance(marker, Group):
            members = signature(marker.make).parameters
            groups[name] = marker, list(members)
            flat += members.values()
        else:
            flat.append(parameter)

    @wraps(command)
    def run(**given: Any) -> None:
        for name, (group, members) in groups.items():
            given[name] = group.make(**{member: given.pop(member) for member in members})
        command(**given)

    run.__annotations__ = {each.name: each.annotation for each in flat}
    vars(run)["__signature__"] = Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])
    return run
