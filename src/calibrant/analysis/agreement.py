"""Which models gave equivalent answers to the same item. No label or gold answer is read here."""

import string
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from calibrant.answers.equivalence import equivalent
from calibrant.errors import InputError
from calibrant.results.panel import AGREEMENT
from calibrant.stats.arrays import Booleans, Floats, Integers
from calibrant.tables.answers import NO_REPLY, Answers, Signal, Status

PANEL = Signal(AGREEMENT, is_probability=False)

MAX_COMPARISONS = 5_000_000
"""Of distinct pairs of texts, each of which costs a call to `equivalent`."""

_OPTION_LETTERS = list(string.ascii_uppercase[:10])
_UNPARSED_LETTER = "X"


@dataclass(frozen=True, kw_only=True)
class AnswerMatrix:
    """Each row's answer, set against each model's answer to the same item.

    A claim is one distinct answer to one item, so work grows with the ways in which models
    differ and not with the pairs of models. A model that answered an item several times votes
    with one of those answers, drawn at random, as one call to it would.
    """

    models: Sequence[str]
    """Sorted. These are the columns of `agreements`."""
    votes: Integers
    """The rows that vote: one for each model and item."""
    _rows: Sequence[Integers]
    _item_of_row: Integers
    _claim_of_row: Integers
    _voted: csr_array
    """Items by models: whether the model has a vote on the item."""
    _supports: csr_array
    """Claims by models: whether the model's vote is equivalent to the claim."""

    @classmethod
    def of(
        cls,
        answers: Answers,
        models: Sequence[str] | None = None,
        *,
        mates: Collection[str] | None = None,
        limit: int | None = None,
    ) -> Self:
        """From answers read with their texts. To save work, name the `models`, or the `mates`.

        Then the other models are left out, or have no vote. Raises `InputError` if there are more
        pairs of texts to compare than `limit`, or else `MAX_COMPARISONS`.
        """
        frame, limit = answers.frame, limit or MAX_COMPARISONS
        names = sorted(frame["model"].unique().cast(pl.String) if models is None else models)
        table = pl.DataFrame(
            {
                "model": frame["model"].cast(pl.Enum(names), strict=False).to_physical(),
                "item": item_codes(answers),
                "answer": comparable_answers(answers),
                "asked": ~frame["status"].is_in(NO_REPLY),
            }
        ).with_row_index("row")
        table = table.drop_nulls("model")
        asked = table.filter("asked")
        texts = asked["answer"].unique().sort()
        text = asked["answer"].cast(pl.Enum(texts)).to_physical().to_numpy()
        row, model, item = (asked[name].to_numpy() for name in ("row", "model", "item"))
        item = item.astype(np.int64)
        claims, claim = np.unique(item * len(texts) + text, return_inverse=True)
        votes = _one_vote_each(names, model, item, claim)
        if mates is not None:
            votes = votes[np.array([name in mates for name in names])[model[votes]]]

        # One spare item and claim, on which nobody votes, stand for the rows that have neither.
        items = int(item.max(initial=-1)) + 1
        item_of_row, claim_of_row = np.full(frame.height, items), np.full(frame.height, len(claims))
        item_of_row[row], claim_of_row[row] = item, claim
        gave = _ones(claim[votes], model[votes], (len(claims) + 1, len(names)))
        owners = table["model"].to_numpy()
        ends = np.cumsum(np.bincount(owners, minlength=len(names)))
        return cls(
            models=names,
            votes=row[votes],
            _rows=np.split(table["row"].to_numpy()[np.argsort(owners, kind="stable")], ends[:-1]),
            _item_of_row=item_of_row,
            _claim_of_row=claim_of_row,
            _voted=_ones(item[votes], model[votes], (items + 1, len(names))),
            _supports=_equivalent_claims(claims, claim[votes], texts, answers, limit) @ gave,
        )

    def agreements(self, model: str) -> tuple[Integers, Floats]:
        """The model's rows in the table, and for each a column for each of `models`.

        1 where that mate's answer is equivalent and 0 where it is not. NaN where the mate has no
        row for the item, where either request failed at the provider, and in the model's own
        column.
        """
        own = self.models.index(model)
        rows = self._rows[own]
        agrees: Floats = self._supports[self._claim_of_row[rows]].toarray().astype(np.float32)
        agrees[~self._voted[self._item_of_row[rows]].toarray()] = np.nan
        agrees[:, own] = np.nan
        return rows, agrees

    def counts(self) -> Floats:
        """The `agreement` signal of every row of the table, with all of `models` as the panel.

        That is how many mates agree, or NaN if any has no row for the item.
        """
        complete = self._voted.sum(axis=1) == len(self.models)
        supporters = self._supports.sum(axis=1)
        by_model = self._supports.T.tocsr()
        counts = np.full(len(self._item_of_row), np.nan)
        for own, rows in enumerate(self._rows):
            rows = rows[complete[self._item_of_row[rows]]]
            claims = self._claim_of_row[rows]
            own_claims = by_model.indices[by_model.indptr[own] : by_model.indptr[own + 1]]
            counts[rows] = supporters[claims] - np.isin(claims, own_claims, kind="table")
        return counts


def item_codes(answers: Answers) -> pl.Series:
    """Each row's item. Where no item occurs twice, each row is its own."""
    frame = answers.frame
    if "item_code" in frame:
        return frame["item_code"]
    return pl.int_range(frame.height, dtype=pl.UInt32, eager=True)


def _questions_by_item(answers: Answers) -> dict[int, str | None]:
    """Empty where the input has no questions. Of several wordings, the first in sorted order."""
    if "question" not in answers.frame:
        return {}
    by_item = answers.frame.group_by(item=item_codes(answers)).agg(pl.col("question").min())
    return dict(by_item.iter_rows())


def comparable_answers(answers: Answers) -> pl.Series:
    """Each row's answer; empty, so that it agrees with nothing, if it was refused or unparsed."""
    frame = answers.frame
    if "answer" not in frame:
        return pl.repeat("", frame.height, eager=True)
    void = pl.col("status").is_in([Status.REFUSAL.value, Status.UNPARSED.value])
    if _marks_unparsed_with_a_letter(frame["answer"]):
        void |= pl.col("answer") == _UNPARSED_LETTER
    return frame.select(pl.when(~void).then("answer").fill_null("")).to_series()


def _marks_unparsed_with_a_letter(texts: pl.Series) -> bool:
    """Among option letters that stop well short of it, X stands for "no answer was found"."""
    if not (texts == _UNPARSED_LETTER).any() or (texts == "W").any():
        return False
    return texts.is_in(_OPTION_LETTERS).sum() > (texts != _UNPARSED_LETTER).sum() / 2


def _one_vote_each(
    names: Sequence[str], model: Integers, item: Integers, claim: Integers
) -> Integers:
    """For each model and item one row, by a draw that sees neither labels nor the rows' order."""
    order = np.argsort(model.astype(np.int64) * (claim.max(initial=0) + 1) + claim, kind="stable")
    model, item = model[order], item[order]
    starts = np.flatnonzero(np.diff(item, prepend=-1) | np.diff(model.astype(np.int64), prepend=-1))
    sizes = np.diff(starts, append=len(order))
    repeated = np.flatnonzero(sizes > 1)
    owners, firsts = np.unique(model[starts[repeated]], return_index=True)
    for owner, cells in zip(owners, np.split(repeated, firsts)[1:], strict=True):
        starts[cells] += np.random.default_rng(zlib.crc32(names[owner].encode())).integers(
            sizes[cells]
        )
    votes: Integers = order[starts]
    return votes


def _equivalent_claims(
    claims: Integers, voted: Integers, texts: pl.Series, answers: Answers, limit: int
) -> csr_array:
    """Claims by claims, wherever one has a vote. A claim is item × number of texts + text."""
    item, text = np.divmod(claims, max(len(texts), 1))
    has_vote = np.bincount(voted, minlength=len(claims)) > 0
    (rivals,) = np.nonzero(has_vote)
    starts = np.searchsorted(item[rivals], item, "left")
    sizes = np.searchsorted(item[rivals], item, "right") - starts
    # Listing a pair is cheap, and among option letters most pairs are the same few texts.
    _check_pairs(int(sizes.sum()) // 2, max(2 * limit, len(_OPTION_LETTERS) * len(claims)), limit)
    first = np.repeat(np.arange(len(claims)), sizes)
    second = rivals[np.arange(len(first)) - np.repeat(np.cumsum(sizes) - sizes - starts, sizes)]
    # Each claim meets itself too: a refusal is not equivalent even to the same words.
    once = (first <= second) | ~has_vote[first]
    first, second = first[once], second[once]
    pairs = text[first] * len(texts) + text[second]
    # A sentence may echo its question, so it is compared for each item. Single words need not be.
    wordy = (texts.str.contains(r"\S\s+\S") & ("question" in answers.frame)).to_numpy()
    in_context = np.flatnonzero(wordy[text[first]] | wordy[text[second]])
    pairs[in_context] = -1 - in_context
    keys, examples, pair = np.unique(pairs, return_index=True, return_inverse=True)
    _check_pairs(len(keys), limit, limit)
    questions = _questions_by_item(answers) if len(in_context) else {}
    left, right = (texts.gather(text[side[examples]]) for side in (first, second))
    asked = np.where(keys < 0, item[first[examples]], -1).tolist()
    verdicts = (
        equivalent(a, b, question=questions.get(at))
        for a, b, at in zip(left, right, asked, strict=True)
    )
    same: Booleans = np.fromiter(verdicts, bool, len(keys))[pair]
    one_way = _ones(first[same], second[same], (len(claims) + 1, len(claims) + 1))
    return one_way + one_way.T


def _check_pairs(pairs: int, most: int, limit: int) -> None:
    if pairs > most:
        raise InputError(
            f"These answers differ in {pairs:,} pairs, and the limit for comparing them is "
            f"{limit:,}. Use fewer models or items, or give only the final answers."
        )


def _ones(rows: Integers, columns: Integers, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=shape)
