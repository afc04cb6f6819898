"""What the terminal and the page share: names for the metrics, and the tables."""

from collections.abc import Sequence

from calibrant.report import cells
from calibrant.results.metacognition import MetacognitionResult, Profile, Shift, ShiftCode
from calibrant.results.result import Measurement, slice_name


def p_text(p: float | None) -> str:
    return "–" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


STYLES = {
    "accuracy": cells.METRICS["accuracy"],
    "meta_i": cells.Metric("meta-I₂ᵣ"),
    "meta_i_p": cells.Metric("p", p_text),
    "auroc": cells.Metric("AUROC₂"),
    "z_roc_slope": cells.Metric("z-ROC slope"),
    "d_a": cells.Metric("d_a"),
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
        self.whole = [profile for profile in result.profiles if not profile.slice]
        self.models = list(dict.fromkeys(profile.model for profile in self.whole))
        self.slicings: dict[tuple[str, ...], list[Profile]] = {}
        place = {model: at for at, model in enumerate(self.models)}
        for profile in sorted(result.profiles, key=lambda profile: place[profile.model]):
            if profile.slice:
                self.slicings.setdefault(tuple(profile.slice), []).append(profile)
        self._found = {
            (m.model, m.signal, slice_name(m.slice), m.metric, m.versus): m
            for m in result.estimates
            if m.variant is None
        }

    def get(
        self, of: Profile | Shift, metric: str, versus: str | None = None
    ) -> Measurement | None:
        return self._found.get((of.model, of.signal, slice_name(of.slice), metric, versus))

    def name(self, of: Profile | Shift | Measurement) -> str:
        """The model, and its signal where there are several."""
        return f"{of.model} ({of.signal})" if len(self.result.signals) > 1 else str(of.model)

    def between_models(self) -> list[dict[str, Measurement]]:
        """The differences of each pair of whole models, by metric."""
        pairs: dict[tuple[str | None, ...], dict[str, Measurement]] = {}
        for m in self.result.estimates:
            if m.versus is not None and not m.slice:
                pairs.setdefault((m.model, m.signal, m.versus), {})[m.metric] = m
        return list(pairs.values())


def fitted(profiles: Sequence[Profile]) -> list[Profile]:
    return [profile for profile in profiles if profile.design != "open"]


def fit_title(profiles: Sequence[Profile]) -> str:
    if any(profile.design == "median_split" for profile in profiles):
        return "Median split, for replication only"
    return "Two-choice task"
