"""Whether a score that goes back to the agent changes how many tasks it solves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy.special import bdtr

from calibrant.errors import InputError
from calibrant.results.feedback import ARMS, CONTRASTS, TRUE_SCORE, Episode, FeedbackResult
from calibrant.results.result import Finding, Measurement, RowCounts
from calibrant.stats.api import auroc
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import holm, wilson

_LEVEL = 0.05


def analyse(
    episodes: Sequence[Episode], agent: str, surrogate: str, turns: int, resamples: int, seed: int
) -> FeedbackResult:
    """A task counts only if the agent replied in every arm, so that the arms stay paired."""
    failed = {each.task: each.error for each in episodes if each.error}
    arms = {a: [e for e in episodes if e.arm == a and e.task not in failed] for a in ARMS}
    used = len(arms[TRUE_SCORE])
    if not used:
        raise InputError(f"{agent} replied to no task: {next(iter(failed.values()))}")

    def measured(found: Estimate, metric: str, arm: str | None, **more: Any) -> Measurement:
        named: dict[str, Any] = {"signal": None, "slice": {"arm": arm} if arm else {}} | more
        return Measurement(**asdict(found), model=agent, metric=metric, **named)

    solved = {arm: [each.solved for each in own] for arm, own in arms.items()}
    estimates = [measured(_share(solved[arm]), "accuracy", arm) for arm in ARMS]
    for arm, own in arms.items():
        revised = [len(set(each.queries)) > 1 for each in own]
        estimates.append(measured(_share(revised), "revised", arm))
    differences = [paired_difference(solved[a], solved[b]) for a, b in CONTRASTS]
    corrected = dict(zip(CONTRASTS, holm([p for _, p in differences]).tolist(), strict=True))
    for (a, b), (found, _) in zip(CONTRASTS, differences, strict=True):
        estimates.append(measured(found, "accuracy", a, versus=f"arm={b}", p_holm=corrected[a, b]))
    first = _share([each.first_solved for each in arms[TRUE_SCORE]])
    estimates.append(measured(first, "accuracy", None, variant="first_query"))
    if scored := [each for each in arms[TRUE_SCORE] if each.shown and each.shown[0] is not None]:
        labels, scores = [e.first_solved for e in scored], [e.shown[0] or 0.0 for e in scored]
        ranking = auroc(labels, scores, resamples=resamples, seed=seed)
        estimates.append(measured(ranking, "auroc", None, signal="score", variant="first_query"))
    return FeedbackResult(
        rows=RowCounts(
            read=used + len(failed),
            used=used,
            excluded={"the agent gave no reply": len(failed)} if failed else {},
        ),
        estimates=estimates,
        findings=[
            Finding(model=agent, code=code, text=text) for code, text in _findings(arms, corrected)
        ],
        sources=[],
        seed=seed,
        resamples=resamples,
        agent=agent,
        surrogate=surrogate,
        turns=turns,
        episodes=episodes,
    )


def paired_difference(first: Sequence[bool], second: Sequence[bool]) -> tuple[Estimate, float]:
    """Bonett and Price's interval, which stays wide when few pairs differ, and exact McNemar p."""
    gaps = np.array(first, dtype=int) - np.array(second, dtype=int)
    n, gained, lost = len(gaps), int((gaps > 0).sum()), int((gaps < 0).sum())
    up, down = (gained + 1) / (n + 2), (lost + 1) / (n + 2)
    margin = 1.959964 * ((up + down - (up - down) ** 2) / (n + 2)) ** 0.5
    low, high = max(up - down - margin, -1.0), min(up - down + margin, 1.0)
    p = min(2 * float(bdtr(min(gained, lost), gained + lost, 0.5)), 1.0)
    return Estimate(value=(gained - lost) / n, low=low, high=high, n=n), p


def _share(hits: Sequence[bool]) -> Estimate:
    low, high = wilson(sum(hits), len(hits))
    return Estimate(value=sum(hits) / len(hits), low=float(low), high=float(high), n=len(hits))


def _findings(
    arms: Mapping[str, Sequence[Episode]], p: Mapping[tuple[str, str], float]
) -> Iterator[tuple[str, str]]:
    """The verdict comes first."""
    solved = {arm: sum(each.solved for each in own) for arm, own in arms.items()}
    over_none, over_random, _ = (
        np.sign(solved[a] - solved[b]) * (p[a, b] < _LEVEL) for a, b in CONTRASTS
    )
    if not any(each.queries for each in arms[TRUE_SCORE]):
        yield "no_calls", "The agent never called the tool, so feedback was not tested."
    elif over_none > 0 and over_random > 0:
        yield "feedback_helps", "The true score helps, and more than a random one does."
    elif over_none > 0:
        yield "note_helps", "A note helps, but the true score is not shown to beat a random one."
    elif over_none < 0:
        yield "feedback_harms", "The agent solves fewer tasks when it sees the score."
    else:
        yield "no_effect_shown", "No effect of the score was shown."
    if unscored := sum(None in each.shown for each in arms[TRUE_SCORE]):
        text = f"In {unscored:,} of the tasks, a call could not be scored and so had no note."
        yield "unscored", text
