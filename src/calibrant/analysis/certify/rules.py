"""Writing down what was certified as a policy."""

from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from calibrant.analysis.certify.choice import Candidate
from calibrant.analysis.certify.population import names_models, origins
from calibrant.analysis.groups import Group
from calibrant.errors import InputError
from calibrant.policy.policy import Dataset, Guarantee, Policy
from calibrant.policy.rule import Calibrator, Evidence, Rule, Term, bounds
from calibrant.results.result import Source
from calibrant.stats.certificate import FAILURE_CHANCE, Gate
from calibrant.tables.answers import Answers, Signal
from calibrant.tables.raw import quote, quote_all
from calibrant.tables.roles import spells
from calibrant.version import __version__

_CUTS = 20


def label_source(answers: Answers) -> str:
    files: dict[str, list[str]] = {}
    for source in answers.sources:
        for role, how in {"correct": "", "gold": "Calibrant's grading rules against "}.items():
            if role in source.columns:
                origin = f"{how}the column {quote(source.columns[role])}"
                files.setdefault(origin, []).append(_name(source))
                break
    said = "; ".join(
        f"{origin} of {', '.join(names) if len(names) <= 3 else f'{len(names)} inputs'}"
        for origin, names in files.items()
    )
    if "doubtful" in answers.frame:
        said += ", with the grader's doubtful ones counted as wrong"
    return said or "none"


def single_origin(group: Group) -> dict[str, str]:
    """What produced the group's scores. Scores from two producers do not share a threshold."""
    found = origins(group)
    for name, values in found.items():
        if len(values) > 1:
            raise InputError(
                f"The rows{f' of {quote(group.model)}' if group.model else ''} have more than one "
                f"{name} ({quote_all(values, 3)}), and one threshold cannot serve them all. "
                "Certify each apart."
            )
    return {name: value for name, (value,) in found.items()}


def rule_of(
    answers: Answers, group: Group, candidate: Candidate, gate: Gate, calibrator: Calibrator | None
) -> Rule:
    scores = np.sort(candidate.scores[~np.isnan(candidate.scores)])
    cuts = np.unique(scores[len(scores) * np.arange(_CUTS) // _CUTS])
    ends = np.cumsum([source.rows for source in answers.sources])
    inputs = np.unique(np.searchsorted(ends, group.frame["row"].to_numpy(), "right"))
    sources = [answers.sources[at] for at in inputs]
    return Rule(
        model=group.model if names_models(answers) else None,
        signals=tuple(_term(s, weight, sources) for s, weight in candidate.weights.items()),
        mates=tuple(candidate.mates),
        threshold=gate.threshold,
        calibrator=calibrator,
        evidence=Evidence(
            chosen_on=candidate.chosen_on,
            items=gate.rows,
            accepted=gate.accepted,
            wrong=gate.wrong,
            cuts=tuple(cuts.tolist()),
            reaching=tuple((len(scores) - np.searchsorted(scores, cuts)).tolist()),
        ),
        bound_to=single_origin(group),
    )


def policy_of(
    answers: Answers, rules: Sequence[Rule], uncertified: Sequence[str], max_error: float, seed: int
) -> Policy:
    return Policy(
        made_by=f"calibrant {__version__}",
        seed=int(seed),
        guarantee=Guarantee(
            max_error=max_error, confidence=1 - FAILURE_CHANCE, labels=label_source(answers)
        ),
        data=tuple(Dataset(name=_name(s), sha256=s.sha256, rows=s.rows) for s in answers.sources),
        rules=tuple(rules),
        uncertified=tuple(uncertified),
    )


def _term(signal: Signal, weight: float, sources: Sequence[Source]) -> Term:
    name = signal.name
    columns = {source.columns[name] for source in sources if name in source.columns}
    scales = {bounds(source.scales[name]) for source in sources if name in source.scales}
    columns = {column for column in columns if not spells(column, "reply")}
    return Term(
        name=name,
        column=columns.pop() if len(columns) == 1 else name,
        # Where the inputs differ, the widest: on it a value from a narrower one escalates.
        scale=signal.scale or max(scales, key=lambda scale: scale[1], default=None),
        weight=weight,
    )


def _name(source: Source) -> str:
    """Without its folder, since a policy travels."""
    return PurePath(source.name).name
