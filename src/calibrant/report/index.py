"""Finding a result's figures by name."""

from calibrant.results.result import Measurement, Result, Slice


class Index:
    def __init__(self, result: Result) -> None:
        self._found = {
            (m.model, m.signal, m.metric, m.variant, m.versus, *m.slice.items()): m
            for m in result.estimates
        }

    def get(
        self,
        model: str | None,
        signal: str | None,
        metric: str,
        variant: str | None = None,
        *,
        versus: str | None = None,
        within: Slice | None = None,
    ) -> Measurement | None:
        return self._found.get((model, signal, metric, variant, versus, *(within or {}).items()))
