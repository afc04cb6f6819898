"""What can be seen to be wrong with a step's calls without a model."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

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
        if "properties" in schema and not _OPEN_SCHEMAS & schema.keys():
            for name in sorted(call.arguments.keys() - properties(schema).keys()):
                yield Problem(f"{path}.{name}", "the tool has no such parameter")
        yield from _violations(schema, _as_meant(call.arguments, schema), path)


def _as_meant(value: Any, schema: Any) -> Any:
    """Without the nulls that agents write for an optional parameter that they mean to leave out."""
    if isinstance(schema, dict) and isinstance(value, list):
        return [_as_meant(each, schema.get("items")) for each in value]
    if not (isinstance(schema, dict) and isinstance(value, dict)):
        return value
    known, required = properties(schema), schema.get("required")
    optional = [name for name in known if not (isinstance(required, list) and name in required)]
    return {
        name: _as_meant(inner, known.get(name))
        for name, inner in value.items()
        if inner is not None or name not in optional
    }


def _violations(schema: Json, arguments: Json, path: str) -> list[Problem]:
    # These come with the local extra, and the base install must be able to import this module.
    from jsonschema import Draft202012Validator, validators  # type: ignore[import-untyped]
    from referencing import Registry

    found = []
    # A broken schema can raise anything, and is not the agent's fault.
    with suppress(Exception):
        dialect = validators.validator_for(schema, Draft202012Validator)
        # With an empty registry, a reference to another document is never fetched.
        for error in _forgiving(dialect)(schema, registry=Registry()).iter_errors(arguments):
            steps = (f"[{at}]" if isinstance(at, int) else f".{at}" for at in error.absolute_path)
            found.append(Problem(path + "".join(steps), error.message[:_LONGEST_REASON]))
    return found


@cache
def _forgiving(dialect: Any) -> Any:
    """A rule that cannot be read, such as the type "dict", is skipped, and the rest still hold."""
    from jsonschema import validators

    def forgive(rule: Callable[..., Any]) -> Callable[..., Any]:
        def errors(*given: Any) -> Iterator[Any]:
            try:
                yield from rule(*given) or ()
            except RecursionError:
                raise  # a circular schema would be walked again from every level
            except Exception:
                return

        return errors

    return validators.extend(dialect, {k: forgive(v) for k, v in dialect.VALIDATORS.items()})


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
