"""A policy's check on one screen."""

from collections.abc import Iterator

from rich.console import RenderableType

from calibrant.report.cells import short_names
from calibrant.report.index import Index
from calibrant.report.policy_words import HOLDING, MOVED, check_title, share
from calibrant.report.terminal import screen
from calibrant.report.terminal.screen import colour, table, text, with_interval
from calibrant.results.certify import POOLED, CheckResult
from calibrant.results.wording import exact_percent

_PLAIN_FROM_THE_TABLE = ("holding", "unlabelled", "no_rule")


def check_summary(result: CheckResult) -> Iterator[RenderableType]:
    index, several = Index(result), len(result.checks) > 1
    names = short_names(each.model or POOLED for each in result.checks)
    rows = []
    for each in result.checks:
        (holding, tone), (moved, shift_tone) = HOLDING[each.guarantee], MOVED[each.moved]
        now, then = (
            share(index.get(each.model, each.signal, "coverage", variant)).text
            for variant in (None, "when_certified")
        )
        rows.append(
            [
                text(names[each.model or POOLED]),
                text(holding, colour(tone)),
                with_interval(share(index.get(each.model, each.signal, "accepted_error"))),
                text(moved, colour(shift_tone)),
                text(now),
                text(then, "dim"),
            ]
        )
    title, tone = check_title(result)
    headers = ["Model", f"{exact_percent(result.max_error)} guarantee", "Wrong if accepted"]
    hidden = _PLAIN_FROM_THE_TABLE if several else ()
    return screen.spaced(
        screen.reading(result),
        screen.heading(title, tone=tone),
        [table([*headers, "Scores", "Kept", "Before"], rows, numeric=(2, 4, 5))],
        screen.notes((f for f in result.findings if f.code not in hidden), name_models=several),
    )
