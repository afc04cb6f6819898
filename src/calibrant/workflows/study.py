"""`calibrant.freeze_study` and `calibrant.verify_study`."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from rich.console import RenderableType

from calibrant.errors import InputError
from calibrant.report.html.page import Page
from calibrant.report.html.run import verification_page
from calibrant.report.terminal.run import verification_summary
from calibrant.results.result import Finding, RowCounts
from calibrant.results.run import RECORD, Checked, VerificationResult
from calibrant.runs.ask.collection import Collection
from calibrant.runs.ask.freeze import Frozen, frozen_path
from calibrant.runs.ask.record import Record
from calibrant.runs.ask.study import Study
from calibrant.store.files import write_atomically
from calibrant.version import __version__
from calibrant.workflows.options import StrPath
from calibrant.workflows.outputs import Outputs
from calibrant.workflows.preflight import check_analyses
from calibrant.workflows.recompute import check_run


class Verification(Outputs, VerificationResult):
    """Each check of a study or a run, and whether all `passed`."""

    def _page(self) -> Page:
        return verification_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return verification_summary(self)


def freeze_study(study: StrPath, *, sign: StrPath | None = None) -> Frozen:
    """Fix a study by its hash, in NAME.frozen.json beside NAME.toml. No model is called.

    Freezing an unchanged study again keeps its time and its `sha256`.

    Args:
        study: The study's TOML file.
        sign: An Ed25519 private key to sign it with.

    Raises:
        InputError: The study cannot be run as it stands, or was frozen and has changed since.
    """
    path = Path(study).expanduser()
    stated = Study.load(path)
    questions = stated.load_questions(path)
    check_analyses(stated, questions)
    Collection.of(stated.design, questions)
    frozen = Frozen.beside(path) or Frozen.of(stated, questions)
    if departures := list(frozen.departures(stated, questions, frozen.version)):
        raise InputError(
            f"{path} is already frozen, and a freeze is never replaced. {' '.join(departures)}"
            " Run it to have the changes listed as deviations, or save it under a new name."
        )
    if sign is not None:
        if frozen.signature and frozen.signed(Path(sign)).signature != frozen.signature:
            raise InputError(f"{frozen_path(path)} is already signed with another key.")
        frozen = frozen.signed(Path(sign))
    write_atomically(frozen_path(path), frozen.model_dump_json(indent=2) + "\n", inputs=[path])
    return frozen


def verify_study(
    target: StrPath,
    *,
    trust: StrPath | Sequence[StrPath] | None = None,
    study_sha256: str | None = None,
    seal: str | None = None,
) -> Verification:
    """Work out a run's table and figures again from its raw replies, offline, and compare.

    Args:
        target: A run's folder; or a study's TOML file, to compare it with its freeze.
        trust: Public keys, one of which must have signed the study.
        study_sha256: The hash that was published when the study was frozen.
        seal: The seal that was published when the run finished.

    Raises:
        InputError: The target is not a run or a frozen study. A change is not an error: it makes
            `passed` false.
    """
    path = Path(target).expanduser()
    keys = [Path(key) for key in ([trust] if isinstance(trust, str | PathLike) else trust or ())]
    if path.is_dir():
        frozen, checks, findings = _of_run(path, seal)
    elif seal is not None:
        raise InputError("A seal belongs to a run. Give the run's folder.")
    else:
        frozen, checks, findings = *_of_study(path), []
    if frozen and frozen.signature and not keys:
        text = "The study is signed, and the signature was not checked. Give --trust KEY.pub."
        findings.append(Finding(model=None, code="signature_unchecked", text=text))
    return Verification(
        rows=RowCounts(read=0, used=0, excluded={}),
        estimates=[],
        findings=findings,
        sources=[],
        seed=0,
        resamples=0,
        checks=[*_freeze_checks(frozen, keys, study_sha256), *checks],
    )


def _of_run(folder: Path, seal: str | None) -> tuple[Frozen | None, list[Checked], list[Finding]]:
    if not (folder / RECORD).exists():
        raise InputError(f"{folder} has no {RECORD}, so it is not a run of calibrant ask.")
    try:
        record = Record.load(folder)
    except InputError as error:
        return None, [Checked(subject="Record", passed=False, detail=str(error))], []
    findings = list(record.derived.findings) if record.derived else []
    if record.setup.version != __version__:
        text = f"The run is Calibrant {record.setup.version}'s, and this is {__version__}."
        findings.append(Finding(model=None, code="other_version", text=text))
    return record.setup.frozen, list(check_run(record, folder, seal)), findings


def _of_study(path: Path) -> tuple[Frozen, list[Checked]]:
    stated = Study.load(path)
    if not frozen_path(path).exists():
        raise InputError(f"{path} is not frozen. Run calibrant study freeze on it.")
    frozen = Frozen.read_json(frozen_path(path))
    departures = " ".join(frozen.departures(stated, stated.load_questions(path), frozen.version))
    detail = departures or "The file and its questions are as frozen."
    return frozen, [Checked(subject="Study", passed=not departures, detail=detail)]


def _freeze_checks(
    frozen: Frozen | None, keys: list[Path], published: str | None
) -> Iterator[Checked]:
    if frozen is None:
        if keys or published is not None:
            yield Checked(subject="Freeze", passed=False, detail="There is no frozen study.")
        return
    passed, detail = True, f"{frozen.sha256}, {frozen.frozen_at:%Y-%m-%d %H:%M} UTC"
    if not frozen.is_intact:
        passed, detail = False, "The frozen study does not match its own hash."
    elif published is not None and published.strip().lower() != frozen.sha256:
        passed, detail = False, f"Its hash is {frozen.sha256}, not the one that was given."
    yield Checked(subject="Freeze", passed=passed, detail=detail)
    if keys:
        signer = frozen.signer(keys)
        detail = f"Signed by {signer}." if signer else "No trusted key signed this study."
        yield Checked(subject="Signature", passed=signer is not None, detail=detail)
