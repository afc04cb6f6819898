"""Finding a result's figures by name."""

from calibrant.results.result import Measurement, Result


class Index:
    def __init__(self, result: Result) -> None:
        self._whole = {
            (m.model, m.signal, m.metric, m.variant): m
            for m in result.estimates
            if not m.slice and m.versus is None
        }

    def get(
        self, model: str | None, signal: str | None, metric: str, variant: str | None = None
    ) -> Measurement | None:
        """The estimate over all of a model's rows."""
        return self._whole.get((model, signal, metric, variant))
