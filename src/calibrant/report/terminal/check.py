"""A policy's check on one screen."""

from collections.abc import Iterator

from rich.console import RenderableType

from calibrant.report.cells import short_names
from calibrant.report.index import Index
from calibrant.report.policy_words import HOLDING, MOVED, share
from calibrant.report.terminal.screen import colour, notes, reading, table, text, with_interval
from calibrant.results.certify import POOLED, CheckResult
from calibrant.results.wording import exact_percent

_PLAIN_FROM_THE_TABLE = ("holding", "unlabelled", "no_rule")


def check_summary(result: CheckResult) -> Iterator[RenderableType]:
    index, several = Index(result), len(result.checks) > 1
    names = short_names([each.model or POOLED for each in result.checks])
    rows = []
    for name, each in zip(names, result.checks, strict=True):
        (holding, tone), (moved, shift_tone) = HOLDING[each.guarantee], MOVED[each.moved]
        now, then = (
            share(index.get(each.model, each.signal, "coverage", variant)).text
            for variant in (None, "when_certified")
        )
        rows.append(
            [
                text(name),
                text(holding, colour(tone)),
                with_interval(share(index.get(each.model, each.signal, "accepted_error"))),
                text(moved, colour(shift_tone)),
                text(now) + text(f" (was {then})" * bool(each.signal), "dim"),
            ]
        )
    yield from reading(result)
    yield ""
    guarantee = f"{exact_percent(result.max_error)} guarantee"
    yield table(["Model", guarantee, "Wrong if accepted", "Scores", "Kept"], rows)
    hidden = _PLAIN_FROM_THE_TABLE if several else ()
    if findings := [finding for finding in result.findings if finding.code not in hidden]:
        yield ""
        yield from notes(findings, name_models=several)
