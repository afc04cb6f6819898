"""What can be seen to be wrong with a step's calls without a model."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from jsonschema import Draft202012Validator  # type: ignore[import-untyped]
from jsonschema.validators import validator_for  # type: ignore[import-untyped]
from referencing import Registry

from calibrant.models.protocol import Json
from calibrant.surrogate.step import Step
from calibrant.surrogate.writing import Value, Written, properties

_LONGEST_REASON = 200
_QUOTED = re.compile(r"""(?<!\w)['"]([^'"\n]{2,40})['"](?!\w)""")
_SEPARATORS = set(",:/@")
_OPEN_SCHEMAS = {"additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref"}


class Problem(NamedTuple):
    path: str
    """Of the value or call at fault."""
    text: str

    def __str__(self) -> str:
        return f"{self.path}: {self.text}"


def malformed(step: Step, written: Written) -> Problem | None:
    """Why a call could not run at all."""
    for call, path in zip(step.calls, written.paths, strict=True):
        if call.name not in step.schemas:
            return Problem(path, "no such tool was offered")
        if not isinstance(call.arguments, dict):
            return Problem(path, "the arguments are not a JSON object")
    return None


def schema_problems(step: Step, written: Written) -> Iterator[Problem]:
    for call, path in zip(step.calls, written.paths, strict=True):
        schema = step.schemas[call.name]
        known, required = properties(schema), schema.get("required")
        if "properties" in schema and not _OPEN_SCHEMAS & schema.keys():
            for name in sorted(call.arguments.keys() - known.keys()):
                yield Problem(f"{path}.{name}", "the tool has no such parameter")
        # Agents write null for an optional parameter that they mean to leave out.
        given = {
            name: value
            for name, value in call.arguments.items()
            if value is not None or (isinstance(required, list) and name in required)
        }
        yield from _violations(schema, given, path)


def _violations(schema: Json, arguments: Json, path: str) -> list[Problem]:
    found = []
    # A broken schema can raise anything, and is not the agent's fault.
    with suppress(Exception):
        # With an empty registry, a reference to another document is never fetched.
        validator = validator_for(schema, Draft202012Validator)(schema, registry=Registry())
        for error in validator.iter_errors(arguments):
            steps = (f"[{at}]" if isinstance(at, int) else f".{at}" for at in error.absolute_path)
            found.append(Problem(path + "".join(steps), error.message[:_LONGEST_REASON]))
    return found


def slips(step: Step, written: Written) -> Iterator[Problem]:
    """What is allowed, but is seldom meant."""
    seen = Counter[str]()
    for (start, _), end, path in zip(written.names, written.ends, written.paths, strict=True):
        seen[written.text[start:end]] += 1
        if seen[written.text[start:end]] == 2:
            yield Problem(path, "the same call is made twice")
    for value in written.values:
        if example := _unlike_examples(value):
            yield Problem(value.path, f"it is not in the form of the tool's example {example!r}")


def _unlike_examples(value: Value) -> str | None:
    """An example from the description, if all of them have a separator that the value lacks."""
    schema, default = value.schema, value.schema.get("default")
    if not isinstance(value.value, str) or "enum" in schema or value.value == default:
        return None
    examples: list[str] = [
        e for e in _QUOTED.findall(str(schema.get("description"))) if e != default
    ]
    if examples and _SEPARATORS.intersection(*examples) - set(value.value):
        return examples[0]
    return None
