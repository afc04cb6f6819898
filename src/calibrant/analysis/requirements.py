"""Requirements such as "auroc>=0.7", judged on the cautious end of each model's interval."""

import operator
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from calibrant.errors import InputError
from calibrant.results.result import REQUIREMENT_NOT_MET, Finding, Measurement

_FORM = re.compile(r"(\w+)\s*([<>]=?)\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*(%?)")
# A figure on the rows that happen to have a signal can flatter it, so the others count too.
_JUDGED = {
    None: "",
    "missing_ranked_last": " with missing scores ranked last",
    "all_labelled": " over all labelled rows",
}
_COMPARE = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


@dataclass(frozen=True, slots=True)
class Requirement:
    metric: str
    comparison: str
    bound: float

    @classmethod
    def parse(cls, text: str, metrics: Mapping[str, tuple[float, float]]) -> "Requirement":
        """`metrics` gives the range of each metric that can be required."""
        match = _FORM.fullmatch(text.strip().replace("≥", ">=").replace("≤", "<="))
        if not match:
            raise InputError(
                f'Cannot read the requirement {text!r}. Write it as "auroc>=0.7" or "ece<=5%", '
                "in quotes, so that the shell does not take > for a redirection."
            )
        metric, bound = match[1].lower(), float(match[3]) / (100 if match[4] else 1)
        if metric not in metrics:
            raise InputError(f"Cannot require {metric!r}. Use one of: {', '.join(metrics)}.")
        lowest, highest = metrics[metric]
        if not lowest <= bound <= highest:
            raise InputError(
                f"In {text!r}: {metric} runs from {lowest:g} to {highest:g}. "
                "Write a share, or add a % sign."
            )
        return cls(metric, match[2], bound)

    def __str__(self) -> str:
        return f"{self.metric} {self.comparison} {self.bound:g}"

    def judge(self, estimates: Sequence[Measurement], models: Collection[str]) -> Iterator[Finding]:
        """A finding for each model and signal that fails, or one to say that none does."""
        figures = [
            each
            for each in estimates
            if each.metric == self.metric and each.model is not None
            if not (each.slice or each.versus) and each.variant in _JUDGED
        ]
        unmeasured = sorted(set(models) - {figure.model for figure in figures})
        failures = [(m, "the signal does not give this metric") for m in unmeasured]
        failures += [(str(f.model), why) for f in figures if (why := self._shortfall(f))]
        for model, why in failures:
            yield Finding(model=model, code=REQUIREMENT_NOT_MET, text=f"{self} is not met: {why}.")
        if not failures:
            yield Finding(model=None, code="requirement_met", text=f"{self} is met by every model.")

    def _shortfall(self, figure: Measurement) -> str | None:
        cautious_end = figure.low if self.comparison.startswith(">") else figure.high
        if cautious_end is not None and _COMPARE[self.comparison](cautious_end, self.bound):
            return None
        subject = f"{figure.signal} gives" if figure.signal else "it is"
        return f"{subject} {figure}{_JUDGED[figure.variant]}"
