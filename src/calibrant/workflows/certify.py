"""`calibrant.certify`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral

from rich.console import RenderableType

from calibrant.analysis.certify import certify_answers
from calibrant.errors import InputError
from calibrant.policy.policy import Policy
from calibrant.policy.rule import BINDINGS
from calibrant.report.html.certify import certify_page
from calibrant.report.html.page import Page
from calibrant.report.terminal.certify import certify_summary
from calibrant.results.certify import CertifyResult
from calibrant.stats.resample import DEFAULT_RESAMPLES
from calibrant.tables.kept import rereadable
from calibrant.tables.peek import peek, present
from calibrant.tables.read import Data, read_answers
from calibrant.workflows.options import StrPath, as_list, error_limit
from calibrant.workflows.outputs import Outputs


@dataclass(frozen=True, kw_only=True, repr=False)
class Certification(Outputs, CertifyResult):
    """For each model, the score that was chosen and the threshold that is certified."""

    policy: Policy | None
    """None if nothing certifies."""

    def save_policy(self, path: StrPath) -> None:
        """Write the file that `Policy.load` reads."""
        if self.policy is None:
            raise InputError(f"Nothing certifies, so there is no policy to write to {path}.")
        self.policy.save(path, inputs=self._inputs())

    def _page(self) -> Page:
        return certify_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return certify_summary(self, width)


def certify(
    data: Data,
    *,
    max_error: float | str = 0.05,
    signal: str | Sequence[str] | None = None,
    mates: int = 0,
    pooled: bool = False,
    model: str | Sequence[str] | None = None,
    map: Mapping[str, str] | None = None,
    scale: str | Mapping[str, str] | None = None,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
) -> Certification:
    """Choose each model's best score and certify a threshold, under one guarantee.

    Args:
        data: A path, a pandas or Polars frame, or several of them, with a row for each answer.
        max_error: The error to certify among accepted answers: 0.05 or "5%".
        signal: The columns to choose among, in place of the default signals.
        mates: How many other models each may ask, so as to count their agreement.
        pooled: Certify one rule for all rows, whichever model gave them.
        model: Certify only these. The others can still be mates.
        map: The column that fills a role, such as `{"correct": "passed"}`.
        scale: The confidence's scale, such as "1-10"; or a mapping from signals to theirs.
        resamples: Draws behind each bootstrap interval.
        seed: Fixes every random choice. Trying seeds until one certifies voids the guarantee.

    Raises:
        InputError: The data or an option cannot be used; the message says where and why.
    """
    limit = error_limit(max_error)
    if not isinstance(mates, Integral) or mates < 0:
        raise InputError(f"--mates {mates}: give a number of models, such as 2.")
    if pooled and (mates or model):
        raise InputError("--pooled treats all rows alike, so it takes no --mates or --model.")
    data = rereadable(data)
    answers = read_answers(
        data,
        signals=as_list(signal),
        by=present(peek(data, as_list(signal), map), BINDINGS),
        columns=map,
        scale=scale,
        texts=("answer", "question") if mates else (),
    )
    result, policy = certify_answers(
        answers,
        max_error=limit,
        mates=int(mates),
        pooled=pooled,
        models=as_list(model),
        resamples=resamples,
        seed=seed,
    )
    return Certification(**vars(result), policy=policy)
