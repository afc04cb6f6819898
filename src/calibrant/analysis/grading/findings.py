"""What the grader's audit says in plain words."""

from collections.abc import Iterator, Mapping, Sequence

from calibrant.results.result import Finding, Measurement
from calibrant.results.wording import percent

_MANY_DOUBTFUL = 0.05

_BIASES = {
    "leniency": "Accuracy is {size} {more} by the rules than by {name}.",
    "length_bias": "Measured against {name}, the rules are {size} {kinder} long answers than "
    "short ones, which tilts a comparison between a wordy model and a terse one.",
    "self_leniency": "The judge behind {name} is {size} {kinder} its own answers than other "
    "models'. Use a judge from another family.",
}


def findings(
    estimates: Sequence[Measurement], references: Mapping[str, str | None]
) -> Iterator[Finding]:
    overall = next(each for each in estimates if each.metric == "doubtful_share")
    for each in estimates:
        if each.value is None or each.low is None or each.high is None:
            continue
        if each is overall and each.value > _MANY_DOUBTFUL:
            yield Finding(
                model=None,
                code="many_doubtful",
                text=f"{percent(each.value)} of the grades are doubtful, and a certificate counts "
                "those as wrong. More aliases, or shorter answers, would settle some.",
            )
        if each.metric in _BIASES and not each.low <= 0 <= each.high:
            text = _BIASES[each.metric].format(
                size=f"{abs(each.value) * 100:.1f} points",
                more="higher" if each.value > 0 else "lower",
                kinder="easier on" if each.value > 0 else "harder on",
                name=f"“{each.slice['against']}”",
            )
            yield Finding(model=None, code=each.metric, text=text)
    if not references:
        yield Finding(
            model=None,
            code="grades_unchecked",
            text="No other labels check these grades. --spot-check SHEET.csv writes a sample to "
            "fill in, and `calibrant grade SHEET.csv --against human_correct` then measures them.",
        )
