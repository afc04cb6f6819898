"""What the terminal and the page share: names for the metrics, and the tables."""

from collections.abc import Sequence

from calibrant.report import cells
from calibrant.report.index import Index
from calibrant.results.metacognition import (
    OTHER_SLICES,
    MetacognitionResult,
    Profile,
    Shift,
    ShiftCode,
)
from calibrant.results.result import Measurement, Slice
from calibrant.results.wording import percent

STYLES = {
    "accuracy": cells.METRICS["accuracy"],
    "meta_i": cells.Metric("meta-I₂ᵣ"),
    "meta_i_p": cells.Metric("p", cells.p_text),
    "auroc": cells.Metric("AUROC₂"),
    "z_roc_slope": cells.Metric("z-ROC slope"),
    "d_a": cells.Metric("d_a"),
    "inner_d_a": cells.Metric("Inner d_a"),
    "confidence_criterion": cells.Metric("Confidence criterion"),
    "d_prime": cells.Metric("d′"),
    "criterion": cells.Metric("Criterion"),
    "meta_d": cells.Metric("meta-d′"),
    "m_ratio": cells.Metric("M-ratio"),
}
TYPE_2 = ("accuracy", "meta_i", "meta_i_p", "auroc", "z_roc_slope", "d_a")
FITTED = ("d_prime", "criterion", "meta_d", "m_ratio")
SHIFTS: dict[ShiftCode, str] = {
    "capacity_change": "capacity changes",
    "policy_shift": "policy shifts",
    "no_shift": "no clear shift",
    "shift_unclear": "unclear",
}


class View:
    """A result's profiles and estimates, found by what they are of."""

    def __init__(self, result: MetacognitionResult) -> None:
        self.result = result
        self._lead = (result.dataset,) if result.dataset else ()
        self.whole = [p for p in result.profiles if tuple(p.slice) == self._lead]
        """The headlines: each model's signal, or that within each data set."""
        self.models = list(dict.fromkeys(profile.model for profile in self.whole))
        self.slicings: dict[tuple[str, ...], list[Profile]] = {}
        place = {self.name(profile): at for at, profile in enumerate(self.whole)}
        for profile in sorted(result.profiles, key=lambda p: place.get(self.name(p), 0)):
            if columns := tuple(self.within(profile)):
                self.slicings.setdefault(columns, []).append(profile)
        self._index, self._short = Index(result), cells.short_names(self.models)

    def get(
        self, of: Profile | Shift, metric: str, versus: str | None = None
    ) -> Measurement | None:
        return self._index.get(of.model, of.signal, metric, versus=versus, within=of.slice)

    def title(self) -> str:
        found = [self.get(profile, "meta_i") for profile in self.whole]
        values = sorted(m.value for m in found if m and m.value is not None)
        shares = [percent(max(value, 0)) for value in values]
        if not shares:
            return "There is too little to measure what confidence knows"
        amount = shares[0] if shares[0] == shares[-1] else f"{shares[0]} to {shares[-1]}"
        return f"Confidence removes {amount} of the doubt about being right"

    def model(self, name: str | None, *, short: bool) -> str:
        return self._short.get(str(name), str(name)) if short else str(name)

    def name(self, of: Profile | Shift | Measurement, *, short: bool = False) -> str:
        """The model, with its data set and its signal where there are several."""
        model = self.model(of.model, short=short)
        name = ", ".join([model, *(of.slice[c] for c in self._lead if c in of.slice)])
        return f"{name} ({of.signal})" if len(self.result.signals) > 1 else name

    def within(self, of: Profile | Shift | Measurement) -> Slice:
        """The part of a slice that `name` leaves out."""
        return {column: value for column, value in of.slice.items() if column not in self._lead}

    def label(self, profile: Profile) -> str:
        return " × ".join(self.within(profile).values())

    def leads(self, measurement: Measurement) -> bool:
        return tuple(measurement.slice) == self._lead

    def between_models(self) -> list[dict[str, Measurement]]:
        """The differences of each pair of headlines, by metric."""
        pairs: dict[tuple[str | None, ...], dict[str, Measurement]] = {}
        for m in self.result.estimates:
            if m.versus not in (None, OTHER_SLICES) and self.leads(m):
                pairs.setdefault((self.name(m), m.versus), {})[m.metric] = m
        return list(pairs.values())


def fitted(profiles: Sequence[Profile]) -> list[Profile]:
    return [profile for profile in profiles if profile.design != "open"]


def fit_title(profiles: Sequence[Profile]) -> str:
    if any(profile.design == "median_split" for profile in profiles):
        return "Median split, for replication only"
    return "Two-choice task"
