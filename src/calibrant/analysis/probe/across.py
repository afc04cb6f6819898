"""Figures across subjects: model against model, outside benchmarks, and people's covariate."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from calibrant.analysis.model_names import names_of
from calibrant.analysis.probe.scores import Scored
from calibrant.analysis.probe.sitting import measurement
from calibrant.errors import InputError
from calibrant.results.probe import PEOPLE, Task
from calibrant.results.result import Finding, Measurement
from calibrant.stats.arrays import Floats
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import TAIL, holm, p_value
from calibrant.stats.metrics import difference
from calibrant.stats.ranks import Correlation
from calibrant.tables.raw import quote, quote_all, some

Profiles = Mapping[str, Mapping[Task, Scored]]
"""By subject, then by task."""


def model_differences(models: Profiles) -> list[Measurement]:
    """Each model minus the first. An item that both answered has one weight in each draw."""
    found: list[tuple[Measurement, float | None]] = []
    for name in list(models)[1:]:
        for task, first in next(iter(models.values())).items():
            score, versus = models[name][task].score, first.sitting.subject
            drawn = difference(score, first.score, score.estimate.n)
            if drawn.draws is not None:
                each = measurement(name, task, "score", drawn.estimate, versus=versus)
                found.append((each, p_value(drawn.draws) if each.value else 1.0))
    return _corrected(found)


def means_of_people(people: Profiles) -> Iterator[Measurement]:
    """With Student's interval, since it is people who are sampled here."""
    for task in Task if len(people) > 1 else ():
        scores = np.array(list(_scores(people, task).values()))
        estimate = Estimate(value=None, n=len(scores), reason="needs two people with a score")
        if (n := len(scores)) > 1:
            mean = float(scores.mean())
            half = float(-stdtrit(n - 1, TAIL) * scores.std(ddof=1) / np.sqrt(n))
            estimate = Estimate(
                value=mean, low=max(mean - half, 0), high=min(mean + half, 100), n=n
            )
        yield measurement(None, task, "score", estimate, variant=PEOPLE)


def correlations(
    subjects: Profiles,
    measures: Mapping[str, Mapping[str, float]],
    metric: str,
    correlate: Callable[[Floats, Floats], Correlation],
) -> list[Measurement]:
    """Each task's score with each outside measure, which the `variant` names."""
    found = []
    for name, values in measures.items():
        for task in Task:
            scores = _scores(subjects, task)
            pairs = [(round(scores[each], 9), values[each]) for each in scores if each in values]
            estimate, p = correlate(*np.reshape(sorted(pairs), (-1, 2)).T)
            found.append((measurement(None, task, metric, estimate, variant=name), p))
    return _corrected(found)


def matched(
    models: Sequence[str], benchmarks: Mapping[str, Mapping[str, float]]
) -> tuple[dict[str, dict[str, float]], list[Finding]]:
    """The benchmarks under the probe's names. A table may leave off the provider or the owner."""
    listed = {name.lower(): name for scores in benchmarks.values() for name in scores}
    model_of: dict[str, str] = {}
    for model in models:
        name = next((listed[each] for each in names_of(model.lower()) if each in listed), None)
        if name and model_of.setdefault(name, model) != model:
            both = quote_all([model_of[name], model])
            raise InputError(f"The benchmark's {quote(name)} could be {both}. Name it in full.")
    missing = [model for model in models if model not in model_of.values()]
    text = f"The benchmark table has no row for {some(missing)}."
    return {
        benchmark: {model_of[name]: score for name, score in scores.items() if name in model_of}
        for benchmark, scores in benchmarks.items()
    }, [Finding(model=None, code="benchmark_missing", text=text)] if missing else []


def _scores(subjects: Profiles, task: Task) -> dict[str, float]:
    values = {name: tasks[task].value("score") for name, tasks in subjects.items()}
    return {name: value for name, value in values.items() if value is not None}


def _corrected(tests: Sequence[tuple[Measurement, float | None]]) -> list[Measurement]:
    adjusted = iter(holm([p for _, p in tests if p is not None]).tolist())
    return [each if p is None else replace(each, p_holm=next(adjusted)) for each, p in tests]
