"""What the reader of a panel's figures should know."""

from collections.abc import Iterator, Sequence

import polars as pl

from calibrant.analysis.agreement import comparable_answers
from calibrant.analysis.panel.errors import MAX_PAIRED
from calibrant.analysis.panel.search import FEWEST_ITEMS
from calibrant.results.panel import AGREEMENT, PanelResult
from calibrant.results.result import Finding, Measurement
from calibrant.results.wording import counted, percent
from calibrant.tables.answers import NO_REPLY, Answers

_NOTABLE_IDENTITY = 0.05


def about_input(answers: Answers, is_member: pl.Series, sampled: bool) -> Iterator[Finding]:
    asked = is_member & ~answers.frame["status"].is_in(NO_REPLY)
    void = answers.frame["answer"].filter(asked & (comparable_answers(answers) == ""))
    if len(void):
        yield _note(
            "no_answer",
            f"Refused, blank or unparsed: {counted(len(void), 'answer')}. Each agrees with "
            "nothing." + " Among option letters, X counts as unparsed." * bool((void == "X").any()),
        )
    rows = answers.frame.filter(asked)
    if rows["model"].n_unique() == 1:
        return
    if repeats := rows.height - rows.select("model", "item_code").n_unique():
        yield _note(
            "repeated_items",
            f"Repeated answers by one model to one item: {repeats:,}. Each is scored, but as a "
            "mate a model votes with just one of them, drawn without regard to its label."
            + ("" if sampled else " Too few items repeat for self-consistency."),
        )


def about_figures(result: PanelResult) -> Iterator[Finding]:
    graded = any(each.metric == "accuracy" for each in result.estimates)
    if not graded:
        yield _note(
            "no_labels",
            "No scored answer is labelled right or wrong. -o writes each answer's signals without "
            "labels; to judge them, add a column 'correct' or the gold answers.",
        )
    if result.signal != AGREEMENT:
        return
    if len(result.members) > MAX_PAIRED:
        yield _note(
            "pairs_limited",
            f"Pairs are measured among the {MAX_PAIRED} members with the longest runs. Name others "
            "with --members.",
        )
    if not graded:
        return
    yield from _failures(result.estimates)
    if not result.fifths:
        yield _note(
            "no_difficulty",
            "Lift by difficulty needs labelled answers to these items from a model outside the "
            "panel. Leave at least one out with --members.",
        )
    if result.best is None:
        yield _note("no_search", f"The search for a panel needs {FEWEST_ITEMS} labelled items.")


def leak_warning() -> Finding:
    return _note(
        "label_leaking",
        "Figures marked label-leaking count two answers labelled right as agreeing. They are for "
        "replicating published work: no such signal exists before grading, and none is written.",
    )


def _failures(estimates: Sequence[Measurement]) -> Iterator[Finding]:
    for each in estimates:
        if each.value is None or each.low is None or each.high is None or each.model:
            continue
        fifth = each.slice.get("difficulty")
        if fifth and each.variant == "a_mate_agrees" and each.high < 0.5:
            where = "the hardest fifth of items" if fifth == "1" else f"difficulty fifth {fifth}"
            yield _note(
                "agreement_misleads",
                f"On {where}, an answer that a mate agrees with is right only "
                f"{percent(each.value)} of the time.",
            )
        if each.variant == "model_identity" and max(each.low, -each.high) > _NOTABLE_IDENTITY:
            way = "raises" if each.value > 0 else "lowers"
            yield _note(
                "model_identity",
                f"Which model answered {way} the pooled AUROC of {each.signal} by "
                f"{abs(each.value):.3f}. Go by each member's own figures.",
            )


def _note(code: str, text: str) -> Finding:
    return Finding(model=None, code=code, text=text)
