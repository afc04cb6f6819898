"""`calibrant.build_profile` and `calibrant.verify_profile`."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from os import PathLike
from pathlib import Path

import polars as pl

from calibrant.analysis.ladder.rows import arm_called, column_for, trap_column, traps
from calibrant.analysis.profile import accuracy_by_domain, rows_of, versions_in
from calibrant.batteries.profile import Profile, ProfileRefused, verified
from calibrant.errors import InputError
from calibrant.results.ladder import HELD_OUT, OFF
from calibrant.results.result import Finding
from calibrant.results.wording import counted
from calibrant.tables.answers import slice_column
from calibrant.tables.formats.values import as_text
from calibrant.tables.kept import rereadable
from calibrant.tables.load import Data, load
from calibrant.tables.peek import peek, present
from calibrant.tables.raw import RawTable, quote_all
from calibrant.tables.read import read_answers
from calibrant.tables.sweeps import ARMS, TEMPERATURE
from calibrant.workflows.options import StrPath

Keys = StrPath | Sequence[StrPath]

USUAL_DAYS = 90
_VERSION = "exact_model"
_NAME_ONLY = (
    "The results do not say which version answered, so the profile holds for any model of this"
    " name. To bind the version, give it as --exact-model."
)


class BuiltProfile(Profile):
    """A signed profile, and what there is to know about the rows behind it."""

    _findings: Sequence[Finding] = ()

    @property
    def findings(self) -> Sequence[Finding]:
        return self._findings


def build_profile(
    data: Data,
    *,
    sign: StrPath,
    output: StrPath | None = None,
    model: str | None = None,
    exact_model: str | None = None,
    by: str | None = None,
    expires: str | datetime | None = None,
    map: Mapping[str, str] | None = None,
    scale: str | Mapping[str, str] | None = None,
) -> BuiltProfile:
    """Measure a model's accuracy by domain, and sign it.

    Args:
        data: A path, a run's folder or a frame, or several of them, with a row for each answer.
        sign: The private key, as `calibrant profile keygen` writes it.
        output: Where to write the profile.
        model: Whose rows to use, and the name to bind: "provider/name", as `ask` will be given.
        exact_model: What the server or the weights called themselves, if the data does not say.
        by: The column of domains, if it is not `domain`, `topic` or `category`.
        expires: A number of days such as "30d", or a date. By default 90 days from now.
        map: The column that fills a role, such as `{"correct": "passed"}`.
        scale: The confidence's scale, such as "1-10", where the results have an unclear one.

    Raises:
        InputError: The data, the key or an option cannot be used.
    """
    data = rereadable(data)
    now, key = datetime.now(UTC).replace(microsecond=0), Path(sign).expanduser()
    ends, tables = _expiry(expires, now), peek(data, (), map)
    by = (by or column_for("domain", {}, tables) or "domain").strip()
    trap, known = trap_column({}, tables), present(tables, [ARMS.name, _VERSION, *TEMPERATURE])
    slices = [by, *filter(None, [trap]), *known]
    answers = read_answers(data, by=slices, columns=map, scale=scale, texts=["gold"])
    name, rows, dated = rows_of(answers, model)
    kept, left_out = _measurable(rows, trap, has_arms=ARMS.name in known)
    domains, ungraded = accuracy_by_domain(kept, by)
    left_out += ungraded
    recorded = versions_in(kept, _VERSION) if _VERSION in known else None
    versions = _versions(recorded or ((dated,) if dated else None), exact_model)
    profile = BuiltProfile(
        model=name,
        versions=versions,
        domains=domains,
        data_sha256=_checksum(data),
        issued=now,
        expires=ends,
    ).signed(key)
    excluded = Finding(model=name, code="left_out", text=f"Left out: {'; '.join(left_out)}.")
    noticed = (each for each in answers.findings if each.code != ARMS.pooled_code)
    unbound = Finding(model=name, code="name_only", text=_NAME_ONLY)
    profile._findings = [*[excluded] * bool(left_out), *[unbound] * (not versions), *noticed]
    if output is not None:
        inputs = [key, key.with_name(f"{key.name}.pub"), *(s.path for s in answers.sources)]
        profile.save(Path(output).expanduser(), inputs=filter(None, inputs))
    return profile


def verify_profile(
    profile: StrPath, *, trust: Keys, model: str | None = None, data: Data | None = None
) -> Profile:
    """The profile in a file, if one of the trusted keys signed it and it has not expired.

    Args:
        profile: The profile's file.
        trust: One or more public keys.
        model: The model that the profile must be of.
        data: The results that it must have been built from.

    Raises:
        ProfileRefused: It is forged, edited, expired, or of another model or other data. This is
            an `InputError`, and its `why` says which.
        InputError: A file cannot be read, or is not what it should be.
    """
    keys = [trust] if isinstance(trust, str | PathLike) else trust
    found = verified(Path(profile).expanduser(), (Path(key).expanduser() for key in keys))
    if model is not None:
        found.check_model(model)
    if data is not None and _checksum(data) != found.data_sha256:
        raise ProfileRefused("other_data", "The profile was not built from these results.")
    return found


def _versions(recorded: tuple[str, ...] | None, given: str | None) -> tuple[str, ...] | None:
    if not (given := (given or "").strip()):
        return recorded
    if recorded not in (None, (given,)):
        raise InputError(
            f"The results are of {quote_all(recorded or ())}. Leave out --exact-model."
        )
    return (given,)


def _measurable(
    rows: pl.DataFrame, trap: str | None, *, has_arms: bool
) -> tuple[pl.DataFrame, list[str]]:
    """Without traps, and without a ladder's rows that were answered under a profile."""
    drops = {"on a trap": traps(rows, trap)}
    if has_arms:
        arms = rows[slice_column(ARMS.name)].cast(pl.String).fill_null("")
        injected = [each for each in arms.unique() if arm_called(each) not in (None, OFF, HELD_OUT)]
        drops["with a profile in the prompt"] = arms.is_in(injected)
    kept, left_out = pl.repeat(True, rows.height, eager=True), []
    for why, dropped in drops.items():
        if count := int((kept & dropped).sum()):
            left_out.append(f"{counted(count, 'row')} {why}")
        kept &= ~dropped
    return rows.filter(kept), left_out


def _checksum(data: Data) -> str:
    """One file's is what `sha256sum` prints. That of several does not depend on their order."""
    sums = sorted(each.sha256 or _of_cells(each.table) for each in load(data))
    return sums[0] if len(sums) == 1 else hashlib.sha256("\n".join(sums).encode()).hexdigest()


def _of_cells(table: RawTable) -> str:
    cells = [as_text(table.fetch(at)).to_list() for at in range(len(table.header))]
    return hashlib.sha256(json.dumps([list(table.header), cells], default=str).encode()).hexdigest()


def _expiry(given: str | datetime | None, now: datetime) -> datetime:
    """A date with no time zone is in UTC."""
    written, ends = f"{USUAL_DAYS}d" if given is None else str(given).strip(), None
    with suppress(ValueError, OverflowError):
        if written.lower().endswith("d"):
            ends = now + timedelta(days=float(written[:-1]))
        else:
            ends = datetime.fromisoformat(written)
            ends = ends.astimezone(UTC) if ends.tzinfo else ends.replace(tzinfo=UTC)
    if ends is None or ends <= now:
        raise InputError(f"--expires {written}: give days, such as 30d, or a date still to come.")
    return ends
